#pragma once

// Decays the particles of finished events, with spin correlations and Breit-Wigner masses.
//
// Each parent gets a mass from its Breit-Wigner, and an unpolarised decay in a random orientation. The try has the
// weight
//
//   w = J |M_whole|^2 prod |m^2 - M^2 + i M Gamma|^2 / (|M_production|^2 prod |M_decay|^2),
//
// where J is the change in phase space from the new masses. On the mass shell, w has the mean 1 and is at most the
// product of the parents' numbers of helicities. Tries are made until rejection sampling keeps one. Off the shell
// there is no strict bound, so a try above the one in use makes an overweight event.
//
// Source: Artoisenet, Frederix, Mattelaer and Rietkerk's MadSpin, after Frixione, Laenen, Motylinski and Webber.

#include "kaon/events/decays/decay_plan.hpp"

namespace kaon::detail::events {

/// Nothing here communicates.
class SpinDecays {
 public:
  /// As DecayPlan's.
  SpinDecays(Context& context, RunSetup& setup, const GeneratorOptions& options, const ParamCard& parameters);

  int most_legs_of(int group) const { return setup_.groups[group].process.legs() + plan_.most_added_legs(group); }

  /// An event for each point that has particles to decay, and an empty one for each other. Its weight is 1, or more for
  /// a try above the bound.
  std::vector<Event> decay(std::span<const KeptPoint> points);

 private:
  Context& context_;
  const RunSetup& setup_;
  DecayPlan plan_;
  /// The run's, but with no peak so narrow that rounding would show in w.
  std::shared_ptr<const Model> model_;
};

}  // namespace kaon::detail::events
