#pragma once

#include <memory>
#include <string>

#include "kaon/core/halo.hpp"

namespace kaon {

/// A distributed array on the device: this rank's entries, then any ghosts. It knows whether the ghosts are stale.
/// Copies are handles to the same array, as with a Kokkos view.
class Field {
 public:
  Field() = default;
  /// Contents are not yet set.
  Field(const std::string& label, const Partition& partition);
  Field(Context& context, const std::string& label, const std::shared_ptr<const Halo>& halo);
  /// Uses the caller's array, one value for each owned index, without a copy.
  Field(const Partition& partition, DeviceView<double> values);

  const Partition& partition() const { return partition_; }
  LocalIndex local_size() const { return partition_.local_size(); }
  const Halo* halo() const { return ghosts_ ? ghosts_->halo.get() : nullptr; }

  /// For a kernel whose launch declares its access to this field.
  double* data() const { return values_.data(); }

  DeviceView<const double> owned() const { return part_of(values_, 0, local_size()); }
  /// For writing outside a declared launch; the ghosts become stale.
  DeviceView<double> owned_to_write() const;

  /// Every rank must mark a field alike, since a stale halo makes the next reader communicate.
  void mark_written() const;
  /// The exchange that brings the ghosts up to date, which the caller must run; null if none is due.
  HaloExchange* claim_exchange() const;

 private:
  struct Ghosts {
    std::shared_ptr<const Halo> halo;
    HaloExchange exchange;
    bool stale = true;
  };

  Partition partition_;
  DeviceView<double> values_;
  std::shared_ptr<Ghosts> ghosts_;
};

}  // namespace kaon
