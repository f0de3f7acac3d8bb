#pragma once

#include "kaon/pde/cases/case_run.hpp"

namespace kaon::detail {

/// Where formulas use t, a step is at most this share of the time, unless the case says otherwise.
inline constexpr double longest_share_of_time = 0.01;

/// TimeOptions::stops for a diffusion: a time within each pulse of its formulas, so that no step passes over one.
/// Collective.
std::vector<double> stops_for_pulses(const CaseRun& run);

}  // namespace kaon::detail
