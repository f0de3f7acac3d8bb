#pragma once

// What a run's cards add to its events once they are unweighted: further weights, decays and lifetimes.

#include "kaon/events/decays/spin_decays.hpp"
#include "kaon/events/weights/reweighting.hpp"
#include "kaon/events/weights/systematics.hpp"

namespace kaon::detail::events {

class EventFinisher {
 public:
  /// Gives `setup` the decays' branching ratios, and any notices. It must stay where it is. Collective.
  EventFinisher(Context& context, RunSetup& setup, const GeneratorOptions& options, const ParamCard& parameters);

  const std::vector<WeightLabel>& labels() const { return labels_; }
  /// No event has more, with its resonances.
  int most_particles() const;
  /// Whether a round has fixed costs, for matrix elements that are compiled anew, and so should be long.
  bool prefers_long_rounds() const { return reweighting_ || decays_; }

  /// Works on this rank's points of a round. They are in their final order, and so are their histories if there are
  /// any. A decay may make a point overweight.
  void start_round(std::span<KeptPoint> points, std::vector<ScaleHistory> histories);
  /// That round's event with decays, or null if it has none. It lacks what finish() adds.
  const Event* decayed(std::size_t index) const;
  /// `event` must have its weight.
  void finish(std::size_t index, const KeptPoint& point, Event& event) const;

 private:
  void draw_lifetimes(const KeptPoint& point, Event& event) const;

  const RunSetup& setup_;
  /// The run card's time_of_flight.
  double least_lifetime_;
  std::optional<Systematics> systematics_;
  std::optional<Reweighting> reweighting_;
  std::optional<SpinDecays> decays_;
  std::vector<WeightLabel> labels_;

  std::size_t round_size_ = 0;
  std::vector<ScaleHistory> histories_;
  /// On the weights, as [event][variation] and as [parameter point][event].
  std::vector<double> varied_, reweighted_;
  std::vector<Event> decayed_;
};

}  // namespace kaon::detail::events
