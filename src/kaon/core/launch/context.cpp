#include "kaon/core/context.hpp"

#include <algorithm>

#include "kaon/core/startup/placement.hpp"

namespace kaon {

using namespace detail;

namespace {

/// A launcher may show each rank a GPU of its own. Then all see just one, and only its address tells them apart.
int ranks_on_device(const Communicator& node, const Device& device) {
  const std::uint64_t own = std::hash<std::string>()(backend::device_name(device));
  const std::vector<std::uint64_t> names = node.all_gather(own);
  const auto namesakes = static_cast<int>(std::count(names.begin(), names.end(), own));
  return std::min(namesakes, divide_up(node.size(), backend::visible_devices()));
}

}  // namespace

Context::Context(MPI_Comm ranks, const Device& device)
    : communicator_(ranks),
      device_(device),
      halo_device_(backend::concurrent_instance(device)),
      mpi_reads_device_memory_(backend::mpi_reads_device_memory()),
      partial_sums_("kaon::context::partial_sums", std::size_t{most_sums} * (2 + (on_gpu ? most_teams : 0))) {
  const Communicator node = communicator_.node();
  const double host = std::min(node_memory_bytes() / node.size(), address_space_bytes());
  const auto gpu_bytes = backend::device_memory_bytes(device_);
  double least[] = {host, gpu_bytes ? *gpu_bytes / ranks_on_device(node, device_) : host};
  communicator_.reduce_in_place(std::span<double>(least), MPI_MIN);
  host_bytes_ = least[0];
  device_bytes_ = least[1];
}

double Context::wall_seconds(const Stopwatch& since) const {
  device_.fence();
  return communicator_.max(since.seconds());
}

void Context::require_memory(std::string_view what, double host_bytes_on_rank, double device_bytes_on_rank) const {
  const auto require = [&](double needed, double available, std::string_view kind) {
    if (needed <= available) return;
    fail("{} needs about {:.4g} GB of {} on each of {} rank{}, and a rank has {:.4g} GB; use more nodes", what,
         needed / 1e9, kind, communicator_.size(), communicator_.size() == 1 ? "" : "s", available / 1e9);
  };
  require(host_bytes_on_rank, host_bytes_, "memory");
  require(device_bytes_on_rank, device_bytes_, on_gpu ? "GPU memory" : "memory");
}

}  // namespace kaon
