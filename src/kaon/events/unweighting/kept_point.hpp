#pragma once

#include "kaon/amplitude/table/table.hpp"
#include "kaon/core/index.hpp"
#include "kaon/events/event.hpp"
#include "kaon/events/kinematics/four_momentum.hpp"
#include "kaon/events/setup/run_setup.hpp"
#include "kaon/events/unweighting/resonances.hpp"

namespace kaon::detail::events {

/// A point that unweighting kept, with all that was drawn for it.
struct KeptPoint {
  GlobalIndex number;
  int group, subprocess, helicity, flow;
  /// 1, or more for an overweight event; negative where a parton density is.
  double weight;
  double scale, renormalisation, alpha_s;
  /// For ResonanceDrawer::draw.
  double diagram_random;
  /// In the laboratory, by leg.
  FourMomentum momenta[most_legs];
  /// With matching, as ClusteredPoint's but by leg.
  float jet_scales[most_legs];
};

using LegMomenta = std::array<FourMomentum, most_legs>;

/// A point's momenta as they were drawn: in the partons' rest frame, with the first leg along z.
LegMomenta in_collision_frame(const RunSetup& setup, const KeptPoint& point);
/// The same as its matrix element had them.
LegMomenta in_helicity_frame(const RunSetup& setup, const KeptPoint& point);
/// Other `momenta`, from that point's collision frame.
LegMomenta in_laboratory(const RunSetup& setup, const KeptPoint& point, LegMomenta momenta);

/// Names a point's particles, and adds the resonances that are near their mass shells. `flow` has each leg's lines.
void fill_event(const RunSetup& setup, const SubprocessGroup& group, const Subprocess& subprocess,
                const KeptPoint& point, const std::vector<amplitude::ColourLines>& flow, const ResonanceDrawer& drawer,
                Event& event);

}  // namespace kaon::detail::events
