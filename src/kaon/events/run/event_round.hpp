#pragma once

#include <memory>

#include "kaon/events/unweighting/kept_point.hpp"

namespace kaon::detail::events {

/// One rank's events of a round, in their final order. Once made it does not change, so that other threads can read it
/// while the next is made.
struct EventRound {
  /// Leaves the points unset, since clearing so much memory takes as long as filling it.
  explicit EventRound(std::size_t size)
      : storage(std::make_unique_for_overwrite<KeptPoint[]>(size)), points(storage.get(), size) {}

  std::unique_ptr<KeptPoint[]> storage;
  std::span<KeptPoint> points;
  /// These are empty unless the cards ask for them.
  std::vector<ScaleHistory> histories;
  /// Factors on the weights, as [event][variation] and as [parameter point][event].
  std::vector<double> varied, reweighted;
  /// An event without decays has no particles here.
  std::vector<Event> decayed;

  bool has_decayed(std::size_t index) const { return !decayed.empty() && !decayed[index].particles.empty(); }
};

}  // namespace kaon::detail::events
