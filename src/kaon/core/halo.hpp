#pragma once

#include <memory>
#include <vector>

#include "kaon/core/comm/addresses.hpp"

namespace kaon {

namespace detail {

/// Ghosts whose owners are known, as a Halo takes them from the library's own kernels.
struct AddressedGhosts {
  /// In ascending order.
  Addresses addresses;
  /// Replaced by their totals over the ranks, at no further cost.
  std::span<GlobalIndex> sums;
};

}  // namespace detail

/// Who sends what to whom, so that each rank has copies (ghosts) of some entries that others own.
class Halo {
 public:
  /// A rank that this one sends entries to, or receives ghosts from.
  struct Neighbour {
    int rank = 0;
    /// Its part of the ghosts, or of the entries to send.
    LocalIndex begin = 0;
    LocalIndex size = 0;
  };

  /// `ghosts` are global indices in ascending order. Collective, but only neighbours exchange lists.
  Halo(Context& context, const Partition& partition, std::vector<GlobalIndex> ghosts);
  /// The same in one collective call, with the lists staying on the device.
  Halo(const detail::AddressedGhosts& ghosts, Context& context, const Partition& partition);

  const Partition& partition() const { return partition_; }
  LocalIndex ghost_count() const { return static_cast<LocalIndex>(addresses_.size()); }
  /// Their global indices, on the host.
  const std::vector<GlobalIndex>& ghosts() const;
  /// The ghosts on the device.
  const detail::Addresses& addresses() const { return addresses_; }
  bool has_neighbours() const { return !sources_.empty() || !destinations_.empty(); }
  /// The ranks that own this rank's ghosts.
  const std::vector<Neighbour>& sources() const { return sources_; }
  /// The ranks that have ghosts of this rank's entries.
  const std::vector<Neighbour>& destinations() const { return destinations_; }
  /// Their local indices, for one destination after another.
  const DeviceView<LocalIndex>& entries_to_send() const { return entries_to_send_; }

 private:
  Context* context_;
  Partition partition_;
  detail::Addresses addresses_;
  /// Copied from the device when first asked for.
  mutable std::vector<GlobalIndex> ghosts_;
  std::vector<Neighbour> sources_;
  std::vector<Neighbour> destinations_;
  DeviceView<LocalIndex> entries_to_send_;
};

/// The steps in which one array's ghosts are updated: pack(), send(), any poll(), finish().
class GhostUpdate {
 public:
  virtual ~GhostUpdate() = default;

  virtual bool has_neighbours() const = 0;
  virtual void pack() = 0;
  virtual void send() = 0;
  /// Lets MPI make progress, which most libraries do only inside a call.
  virtual void poll() = 0;
  virtual void finish() = 0;
};

/// The buffers and requests for those steps. `Real` is double or float.
template <class Real>
class HaloExchange final : public GhostUpdate {
 public:
  /// `values` holds the owned entries and then the ghosts.
  HaloExchange(Context& context, std::shared_ptr<const Halo> halo, DeviceView<Real> values);

  bool has_neighbours() const override { return !requests_.empty(); }
  void pack() override;
  void send() override;
  void poll() override;
  void finish() override;

 private:
  Context& context_;
  std::shared_ptr<const Halo> halo_;
  DeviceView<Real> values_;
  DeviceView<Real> ghosts_;
  DeviceView<Real> packed_;
  PinnedView<Real> staged_out_;
  PinnedView<Real> staged_in_;
  std::vector<MPI_Request> requests_;
};

}  // namespace kaon
