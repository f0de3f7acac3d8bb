#pragma once

// What a run's cards add to its events once they are unweighted: further weights, decays and lifetimes.

#include "kaon/events/decays/spin_decays.hpp"
#include "kaon/events/run/event_round.hpp"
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

  /// Adds the further weights and the decays to a round that has its points and histories. A decay may make a point
  /// overweight.
  void complete(EventRound& round);
  /// Gives them to one of its events, which must have its particles and its weight. Any thread may call it.
  void finish(const EventRound& round, std::size_t index, Event& event) const;

 private:
  void draw_lifetimes(const KeptPoint& point, Event& event) const;

  const RunSetup& setup_;
  /// The run card's time_of_flight.
  double least_lifetime_;
  std::optional<Systematics> systematics_;
  std::optional<Reweighting> reweighting_;
  std::optional<SpinDecays> decays_;
  std::vector<WeightLabel> labels_;
};

}  // namespace kaon::detail::events
