#pragma once

// What adaptation and integration found, as JSON, so that other runs of the same cards can go straight to their events.

#include <string>

#include "kaon/events/guess/element_guess.hpp"
#include "kaon/events/integrator.hpp"
#include "kaon/events/phase_space/channels.hpp"
#include "kaon/events/sampling/weight_totals.hpp"
#include "kaon/events/setup/run_setup.hpp"

namespace kaon::detail::events {

struct SavedGrid {
  /// Throws Error, with `name`, if the text is no grid, is damaged, or belongs to another run than `setup`.
  static SavedGrid parse(const std::string& text, const std::string& name, const RunSetup& setup);
  std::string text(const RunSetup& setup) const;

  /// Without its time, and with only those warnings that the integration added.
  Integral integral;
  /// These are by group.
  std::vector<WeightTotals> totals;
  std::vector<std::vector<Probability>> probabilities;
  std::vector<ElementGuess> guesses;
};

}  // namespace kaon::detail::events
