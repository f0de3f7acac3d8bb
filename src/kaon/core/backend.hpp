#pragma once

// What differs between back ends, and between Kokkos 3.4 and current versions.

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <optional>
#include <string>
#include <type_traits>

#include "kaon/core/config.hpp"

namespace kaon {

#if defined(KAON_BACKEND_OPENMP)
using Device = Kokkos::OpenMP;
#elif defined(KAON_BACKEND_SERIAL)
using Device = Kokkos::Serial;
#else
#define KAON_GPU
using Device = Kokkos::DefaultExecutionSpace;
#endif

#ifdef KAON_GPU
inline constexpr bool on_gpu = true;
using PinnedMemory = Kokkos::SharedHostPinnedSpace;
#else
inline constexpr bool on_gpu = false;
using PinnedMemory = Kokkos::HostSpace;
#endif

using DeviceMemory = Device::memory_space;

namespace detail::backend {

/// The threads of a GPU that run each instruction together: a warp, or on AMD's cards a wavefront. Only speed depends
/// on it. SYCL's sub-group size is chosen kernel by kernel, and 32 is a multiple of each that Intel's GPUs have.
#if defined(KAON_BACKEND_CUDA)
inline constexpr int warp_threads = Kokkos::Impl::CudaTraits::WarpSize;
#elif defined(KAON_BACKEND_HIP)
inline constexpr int warp_threads = Kokkos::Impl::HIPTraits::WarpSize;
#elif defined(KAON_BACKEND_SYCL)
inline constexpr int warp_threads = 32;
#else
inline constexpr int warp_threads = 1;
#endif

/// The operand of a reduction's join().
template <class T>
using Joined = std::conditional_t<(KOKKOS_VERSION < 30700), volatile T, T>;

struct Settings {
  int threads = 1;
  int device = 0;
};

void initialize_kokkos(const Settings& settings);
std::string kokkos_version();

/// The devices that this process can run kernels on; none in a CPU build. Works before Kokkos is initialised.
int visible_devices();
std::string device_name(const Device& device);
std::optional<double> device_memory_bytes(const Device& device);

/// GPU multiprocessors, or CPU threads: how many teams run at once when each fills one.
int processors(const Device& device);
int host_threads();
/// The threads for work that is no kernel: those of the kernels, or beside a GPU those that Kokkos was started with.
int task_threads();

/// An instance whose work may overlap with that of `device`.
Device concurrent_instance(const Device& device);

/// Whether MPI may be handed pointers to device memory.
bool mpi_reads_device_memory();

}  // namespace detail::backend
}  // namespace kaon
