#pragma once

// What a Les Houches event file has before its first event.

#include <span>
#include <string>
#include <string_view>

#include "kaon/events/integrator.hpp"
#include "kaon/events/setup/run_setup.hpp"
#include "kaon/events/weight_label.hpp"

namespace kaon::detail::events {

/// What an event file says of its run. The texts may hold any bytes.
struct LheHeader {
  const RunSetup& setup;
  const Integral& integral;
  std::span<const WeightLabel> labels;
  std::string_view command;
  /// No event has more, with its resonances.
  int most_particles = 0;

  /// The cross section of each process number.
  std::map<int, PartialIntegral> processes() const;
  /// The numbers of the first line of <init>.
  std::vector<double> beam_line() const;
};

std::string lhe_opening(const LheHeader& header, double usual_weight);

}  // namespace kaon::detail::events
