#pragma once

#include <memory>
#include <vector>

#include "kaon/core/partition.hpp"
#include "kaon/core/views.hpp"

namespace kaon {

/// Who sends what to whom, so that each rank has copies (ghosts) of some entries that others own.
class Halo {
 public:
  struct Neighbour {
    int rank = 0;
    /// Its part of the ghosts, or of the entries to send.
    LocalIndex begin = 0;
    LocalIndex size = 0;
  };

  /// `ghosts` are global indices in ascending order. Collective, but only neighbours exchange lists.
  Halo(Context& context, const Partition& partition, std::vector<GlobalIndex> ghosts);

  const Partition& partition() const { return partition_; }
  const std::vector<GlobalIndex>& ghosts() const { return ghosts_; }
  const std::vector<Neighbour>& sources() const { return sources_; }
  const std::vector<Neighbour>& destinations() const { return destinations_; }
  const DeviceView<LocalIndex>& entries_to_send() const { return entries_to_send_; }

 private:
  Partition partition_;
  std::vector<GlobalIndex> ghosts_;
  std::vector<Neighbour> sources_;
  std::vector<Neighbour> destinations_;
  DeviceView<LocalIndex> entries_to_send_;
};

/// The buffers and requests with which one array's ghosts are updated: pack(), send(), any poll(), finish().
class HaloExchange {
 public:
  /// `values` holds the owned entries and then the ghosts.
  HaloExchange(Context& context, std::shared_ptr<const Halo> halo, DeviceView<double> values);

  bool has_neighbours() const { return !requests_.empty(); }

  void pack();
  void send();
  /// Lets MPI make progress, which most libraries do only inside a call.
  void poll();
  void finish();

 private:
  Context& context_;
  std::shared_ptr<const Halo> halo_;
  DeviceView<double> values_;
  DeviceView<double> ghosts_;
  DeviceView<double> packed_;
  PinnedView<double> staged_out_;
  PinnedView<double> staged_in_;
  std::vector<MPI_Request> requests_;
};

}  // namespace kaon
