#include "kaon/events/processes/poles.hpp"

#include <algorithm>
#include <map>
#include <tuple>

namespace kaon::detail::events {
namespace {

/// For each current: whether some diagram has only massless lines among its legs, and whether some has among the
/// others. Its own propagator belongs to both sides.
std::pair<std::vector<bool>, std::vector<bool>> massless_sides(const Process& process,
                                                               const amplitude::Diagrams& diagrams) {
  const auto is_massless = [&](const amplitude::Current& current) {
    return current.amputated || process.model().particles[current.particle].mass == 0;
  };
  std::vector<bool> inside;
  const auto operands_are_massless = [&](const amplitude::Fusion& fusion, int but = -1) {
    return std::ranges::all_of(fusion.currents, [&](int other) { return other < 0 || other == but || inside[other]; });
  };
  for (const amplitude::Current& current : diagrams.currents) {
    inside.push_back(is_massless(current) &&
                     (current.fusions.empty() || std::ranges::any_of(current.fusions, operands_are_massless)));
  }
  std::vector<bool> outside(inside.size(), false);
  for (const auto& cut : diagrams.cuts) {
    if (inside[cut.rest]) outside[cut.branch] = true;
    if (inside[cut.branch]) outside[cut.rest] = true;
  }
  for (std::size_t index = inside.size(); index-- > 0;) {
    outside[index] = outside[index] && is_massless(diagrams.currents[index]);
    if (!outside[index]) continue;
    for (const amplitude::Fusion& fusion : diagrams.currents[index].fusions) {
      for (const int operand : fusion.currents) {
        if (operand >= 0 && operands_are_massless(fusion, operand)) outside[operand] = true;
      }
    }
  }
  return {inside, outside};
}

}  // namespace

std::vector<Pole> poles_of(const Process& process, const amplitude::Diagrams& diagrams) {
  const auto [inside, outside] = massless_sides(process, diagrams);
  std::map<std::tuple<OutgoingSet, bool, int>, Pole> poles;
  for (std::size_t index = 0; index < diagrams.currents.size(); ++index) {
    const amplitude::Current& current = diagrams.currents[index];
    const Particle& particle = process.model().particles[current.particle];
    if (!current.has_propagator() || particle.is_colour_trace) continue;
    const bool has_first = amplitude::has_leg(current.legs, 0);
    const amplitude::LegSet legs = amplitude::without_first_leg(process, current.legs);
    const Pole found{legs >> process.incoming(), process.incoming() == 2 && amplitude::has_leg(legs, 1),
                     has_first ? current.particle : particle.antiparticle};
    Pole& pole = poles.try_emplace({found.particles, found.is_spacelike, found.particle}, found).first->second;
    pole.is_massless_with_particles |= (has_first ? outside : inside)[index];
    pole.is_massless_with_rest |= (has_first ? inside : outside)[index];
  }
  std::vector<Pole> listed;
  listed.reserve(poles.size());
  for (const auto& entry : poles) listed.push_back(entry.second);
  return listed;
}

}  // namespace kaon::detail::events
