#pragma once

#include <optional>

namespace kaon {

/// Starts MPI and Kokkos, unless the host program has, and ends what it started. Ranks on one node share out its
/// cores and GPUs. Everything else of Kaon's must be destroyed first.
class Runtime {
 public:
  /// Without `threads`, a rank takes OMP_NUM_THREADS, or else its share of the cores it may run on.
  explicit Runtime(std::optional<int> threads = std::nullopt);
  Runtime(const Runtime&) = delete;
  Runtime& operator=(const Runtime&) = delete;
  ~Runtime();

 private:
  bool owns_mpi_ = false;
  bool owns_kokkos_ = false;
};

/// Starts MPI unless it is running, and tells whether it did; then the caller must call MPI_Finalize.
bool start_mpi();

}  // namespace kaon
