#pragma once

// MadEvent leaves a combination of helicities out of its diagrams' squares if the diagrams' sum vanishes for it.

#include <numeric>
#include <span>
#include <vector>

namespace kaon::detail::amplitude {

/// So many points of no special kinematics show which combinations vanish.
inline constexpr int helicity_probes = 8;

/// The combinations that stay below MadEvent's share of the mean in all `values`, which are [probe][combination].
inline std::vector<int> vanishing_helicities(std::span<const double> values) {
  constexpr double least_share = 1e-8;
  const std::size_t combinations = values.size() / helicity_probes;
  std::vector<bool> contributes(combinations);
  for (int probe = 0; probe < helicity_probes; ++probe) {
    const std::span own = values.subspan(probe * combinations, combinations);
    const double least = least_share * std::reduce(own.begin(), own.end()) / static_cast<double>(combinations);
    for (std::size_t combination = 0; combination < combinations; ++combination)
      contributes[combination] = contributes[combination] || own[combination] > least;
  }
  std::vector<int> vanishing;
  for (int combination = 0; combination < std::ssize(contributes); ++combination) {
    if (!contributes[combination]) vanishing.push_back(combination);
  }
  return vanishing;
}

}  // namespace kaon::detail::amplitude
