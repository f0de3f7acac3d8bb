#pragma once

// Merges the events of all groups into one sequence, and shares it out among rounds and ranks.
//
// Unweighting keeps a point of group k with the probability |w| / W_k. For the events to have equal weights, the groups
// must therefore draw points in the ratio of their maximum weights W_k. So point number n of group k gets the position
//
//   u = (n + 1/2) / r_k,  with  r_k = W_k / sigma,
//
// where sigma is the part of the cross section below the maxima. A unit interval of u then yields one event on average.
// The events are the kept points in the order of u. A round is an interval of u, and each rank takes a piece of it.
// Neither changes the sequence, so both are free to follow the measured speed of the ranks.

#include "kaon/core/profile.hpp"
#include "kaon/events/run/event_finisher.hpp"
#include "kaon/events/sampling/integration.hpp"
#include "kaon/events/unweighting/event_stream.hpp"
#include "kaon/events/unweighting/unweighter.hpp"

namespace kaon::detail::events {

/// What an EventStream forwards to; that class describes the members.
class EventRounds {
 public:
  EventRounds(Context& context, const RunSetup& setup, const std::vector<Integrand>& integrands, PointBatch& batch,
              const Integration& integration, EventFinisher& finisher);

  bool next(const GeneratorMonitor& monitor);
  const std::shared_ptr<EventRound>& round() const { return round_; }
  /// Any thread may call it, also while a later round is made.
  void get(const EventRound& round, std::size_t index, Event& event) const;
  double usual_weight() const { return usual_weight_; }
  const StreamTotals& totals() const { return totals_; }

 private:
  double position_of(const KeptPoint& point) const;
  GlobalIndex points_before(std::size_t group, double position) const;
  /// Unweights the points between two positions. False if the monitor stopped it.
  bool fill(double begin, double end, const GeneratorMonitor& monitor);
  /// Makes the round of the kept points, but for those beyond the last event that was asked for.
  void put_in_order();
  void add_to_totals(double end);
  void balance(double busy_seconds);

  Context& context_;
  const RunSetup& setup_;
  const std::vector<Integrand>& integrands_;
  PointBatch& batch_;
  EventFinisher& finisher_;
  const std::vector<KnownPoints>& known_;
  std::vector<Unweighter> unweighters_;
  /// r_k: each group's points for one event.
  std::vector<double> rates_;
  double usual_weight_ = 1;
  /// The next round's interval of u.
  double round_start_ = 0;
  double round_length_ = 0;
  /// This rank's part of a round, relative to the others'. Whole numbers give neighbours the very same edge.
  GlobalIndex share_;
  GlobalIndex shares_before_;
  GlobalIndex all_shares_;
  Stopwatch since_last_round_;
  double longest_round_ = 0;
  std::shared_ptr<EventRound> round_ = std::make_shared<EventRound>(0);
  /// Of the round that is being made, by group.
  std::vector<KeptPoint> kept_;
  std::vector<ScaleHistory> histories_;
  StreamTotals totals_;
  GeneratorStatus status_;
  Stopwatch stopwatch_;
};

}  // namespace kaon::detail::events
