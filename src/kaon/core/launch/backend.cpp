#include "kaon/core/backend.hpp"

#include <fmt/core.h>
#include <mpi.h>

#include <cstdlib>
#include <string_view>

#ifdef OPEN_MPI
#include <mpi-ext.h>
#endif

namespace kaon::detail::backend {

#if KOKKOS_VERSION >= 30700
namespace {

/// Like Kokkos's own state, it is set once in a process.
int started_threads = 1;

}  // namespace

void initialize_kokkos(const Settings& settings) {
  started_threads = settings.threads;
  auto kokkos = Kokkos::InitializationSettings().set_num_threads(settings.threads).set_disable_warnings(true);
  if (on_gpu) kokkos.set_device_id(settings.device);
  Kokkos::initialize(kokkos);
}
#else
void initialize_kokkos(const Settings& settings) {
  Kokkos::InitArguments kokkos;
  kokkos.num_threads = settings.threads;
  kokkos.disable_warnings = true;
  Kokkos::initialize(kokkos);
}
#endif

std::string kokkos_version() {
  return fmt::format("{}.{}.{}", KOKKOS_VERSION / 10000, KOKKOS_VERSION / 100 % 100, KOKKOS_VERSION % 100);
}

#if defined(KAON_BACKEND_CUDA)
int visible_devices() {
  int count = 0;
  return cudaGetDeviceCount(&count) == cudaSuccess ? count : 0;
}
std::string device_name(const Device& device) {
  const auto& card = device.cuda_device_prop();
  return fmt::format("{} (GPU {}, PCI {:04x}:{:02x}:{:02x})", card.name, device.cuda_device(), card.pciDomainID,
                     card.pciBusID, card.pciDeviceID);
}
std::optional<double> device_memory_bytes(const Device& device) {
  return static_cast<double>(device.cuda_device_prop().totalGlobalMem);
}
int processors(const Device& device) { return device.cuda_device_prop().multiProcessorCount; }
#elif defined(KAON_BACKEND_HIP)
int visible_devices() {
  int count = 0;
  return hipGetDeviceCount(&count) == hipSuccess ? count : 0;
}
std::string device_name(const Device& device) {
  const auto& card = device.hip_device_prop();
  return fmt::format("{} (GPU {}, PCI {:04x}:{:02x}:{:02x})", card.name, device.hip_device(), card.pciDomainID,
                     card.pciBusID, card.pciDeviceID);
}
std::optional<double> device_memory_bytes(const Device& device) {
  return static_cast<double>(device.hip_device_prop().totalGlobalMem);
}
int processors(const Device& device) { return device.hip_device_prop().multiProcessorCount; }
#elif defined(KAON_BACKEND_SYCL)
// A Kokkos that was built for no particular GPU takes any device, a CPU too, and a device's number is its place there.
int visible_devices() { return static_cast<int>(Kokkos::Impl::get_sycl_devices().size()); }
std::string device_name(const Device& device) {
  return device.sycl_queue().get_device().get_info<sycl::info::device::name>();
}
std::optional<double> device_memory_bytes(const Device& device) {
  return static_cast<double>(device.sycl_queue().get_device().get_info<sycl::info::device::global_mem_size>());
}
int processors(const Device& device) {
  return static_cast<int>(device.sycl_queue().get_device().get_info<sycl::info::device::max_compute_units>());
}
#else
int visible_devices() { return 0; }
std::string device_name(const Device&) { return "CPU"; }
std::optional<double> device_memory_bytes(const Device&) { return std::nullopt; }
int processors(const Device& device) { return device.concurrency(); }
#endif

#ifdef KAON_GPU
int host_threads() { return 1; }
int task_threads() { return started_threads; }
Device concurrent_instance(const Device& device) { return Kokkos::Experimental::partition_space(device, 1, 1)[1]; }
#else
int host_threads() { return Device().concurrency(); }
int task_threads() { return host_threads(); }
Device concurrent_instance(const Device& device) { return device; }
#endif

bool mpi_reads_device_memory() {
  // MPI has no portable way to ask, so the user has the last word.
  if (const char* setting = std::getenv("KAON_GPU_AWARE_MPI")) return std::string_view(setting) == "1";
#if defined(KAON_BACKEND_CUDA) && defined(MPIX_CUDA_AWARE_SUPPORT) && MPIX_CUDA_AWARE_SUPPORT
  return MPIX_Query_cuda_support() == 1;
#elif defined(KAON_BACKEND_HIP) && defined(MPIX_ROCM_AWARE_SUPPORT) && MPIX_ROCM_AWARE_SUPPORT
  return MPIX_Query_rocm_support() == 1;
#else
  return !on_gpu;
#endif
}

}  // namespace kaon::detail::backend
