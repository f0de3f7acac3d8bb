#pragma once

#include "kaon/events/kinematics/stored_momenta.hpp"
#include "kaon/events/phase_space/phase_space.hpp"
#include "kaon/events/scales/clustered_point.hpp"

namespace kaon::detail::events {

/// To a launch, a point is as much work as this many elements of an array.
inline constexpr int point_weight = 32;

/// Some of a batch's slots: those in a list in device memory, or without one the first `size`.
struct SlotList {
  LocalIndex size = 0;
  const LocalIndex* list = nullptr;

  KAON_INLINE LocalIndex operator[](LocalIndex index) const { return list != nullptr ? list[index] : index; }
  /// For the lanes of a last pack, which may not be full.
  KAON_INLINE LocalIndex at_or_last(LocalIndex index) const { return (*this)[index < size ? index : size - 1]; }
};

/// The points of a batch that pass the cuts, in device memory. Threads claim their slots in any order, and no result
/// depends on that order. Copies share the memory.
struct PointBatch {
  PointBatch(int legs, LocalIndex room, bool has_clustering = false, bool has_helicity_frame = false);

  KAON_INLINE FourMomentum momentum(LocalIndex slot, int leg) const { return load_momentum(momenta, slot, leg); }

  KAON_INLINE PhaseSpacePoint point(const PhaseSpace& space, LocalIndex slot) const {
    PhaseSpacePoint found;
    for (int index = 0; index < space.outgoing; ++index) found.momenta[index] = momentum(slot, space.incoming + index);
    found.s = s(slot);
    found.rapidity = rapidities(slot);
    return found;
  }

  /// Null unless the run clusters its points.
  KAON_INLINE const ClusteredPoint* clustering_of(LocalIndex slot) const {
    return clustered.size() > 0 ? &clustered(slot) : nullptr;
  }

  /// The alternatives that a point took, ended by -1.
  KAON_INLINE int& alternative(LocalIndex slot, int choice) const {
    return alternatives(on_gpu ? std::size_t{1} * choice * capacity + slot
                               : std::size_t{1} * slot * most_choices + choice);
  }

  /// Takes the next free slot of a list whose length is `counter`.
  KAON_INLINE LocalIndex claim() const { return Kokkos::atomic_fetch_add(counter.data(), 1); }
  /// Waits for the kernels, returns the number of slots that they claimed, and starts the count anew.
  LocalIndex claimed(Context& context) const;

  LocalIndex capacity;
  LocalIndex size = 0;
  DeviceView<LocalIndex> counter;
  /// Each point's place in its random stream.
  DeviceView<GlobalIndex> numbers;
  DeviceView<int> alternatives;
  /// In the partons' centre-of-mass frame.
  Momenta momenta;
  /// In the frame in which helicities are taken. Unless that is another, they are the same memory.
  Momenta helicity_momenta;
  /// The memory of both, for the most particles that any group has.
  Momenta room_for_momenta, room_for_helicity_momenta;
  DeviceView<ClusteredPoint> clustered;
  DeviceView<double> s, rapidities, alpha_s, matrix_elements, densities;
  /// The probability with which each was to survive the first stage. The weights are divided by it.
  DeviceView<double> survivals;
  /// Room for a list of slots, and for the matrix elements' arguments and values in its order.
  DeviceView<LocalIndex> listed;
  Momenta room_for_listed_momenta;
  DeviceView<double> listed_alpha_s, listed_elements;
  /// In pb or GeV. A magnitude is the weight with each subprocess taken positive, and a square is the weight's.
  DeviceView<double> weights, magnitudes, squares;
};

}  // namespace kaon::detail::events
