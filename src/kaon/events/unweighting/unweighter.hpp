#pragma once

// Unweighting by rejection sampling, as Sherstnev describes it in "An Iterative Rejection Sampling Method",
// arXiv:0807.2823. A point of weight w is kept if |w| > r W, where r is uniform in [0, 1) and W is the group's maximum
// weight. Its event has the weight max(1, |w| / W), so a point above the maximum causes no bias. Only the kept points
// need a subprocess, helicities and a colour flow, each of which is drawn in proportion to its part of the weight.

#include <optional>

#include "kaon/amplitude/event_details.hpp"
#include "kaon/events/sampling/integrand.hpp"
#include "kaon/events/unweighting/kept_point.hpp"

namespace kaon::detail::events {

/// Turns one group's weighted points into events. Nothing here communicates.
class Unweighter {
 public:
  /// A point is kept with the probability of its weight over `maximum`.
  Unweighter(Context& context, const RunSetup& setup, int group, const Integrand& integrand, double maximum);

  /// Compiles what these need for their first event, on all host threads. Any other does so when it has one.
  static void prepare(std::span<Unweighter* const> unweighters);

  /// Appends those of the points with these numbers that are kept, with their flavours, helicities and colours drawn.
  /// With use_syst, it appends their histories too. A few may have the weight zero, and are no events.
  void add_events(const PointNumbers& points, PointBatch& batch, std::vector<KeptPoint>& kept,
                  std::vector<ScaleHistory>& histories);

  /// Fills in all of `event` but its weight, from one of this group's kept points.
  void describe(const KeptPoint& point, Event& event) const;

 private:
  DeviceView<double> strong_powers(const Momenta& momenta, const DeviceView<double>& alpha_s) const;

  Context& context_;
  const RunSetup& setup_;
  int group_;
  const Integrand& integrand_;
  double maximum_;
  /// Made for the first event, which a small group may never have.
  std::optional<DetailedMatrixElement> element_;
  std::optional<ResonanceDrawer> resonances_;
};

}  // namespace kaon::detail::events
