#include "kaon/amplitude/recursion/helicity_plan.hpp"

#include <algorithm>
#include <limits>

#include "kaon/amplitude/model/lorentz_structure.hpp"

namespace kaon::detail::amplitude {
namespace {

/// All amplitudes that a rotation mixes must be in memory together.
constexpr std::size_t most_rotated_amplitudes = 1 << 16;

/// Whether a vertex is real and makes no difference between left and right.
bool is_mirror_symmetric(const Vertex& vertex) {
  if (vertex.lorentz == Lorentz::general) {
    return std::ranges::all_of(vertex.structure->terms, [](const auto& term) {
      return term.second.imag() == 0 && term.first.epsilons.empty() && term.first.chains.empty();
    });
  }
  const bool has_fermions = vertex.lorentz == Lorentz::ffv || vertex.lorentz == Lorentz::ffs;
  const auto is_even = [](const Vertex::Part& part) { return part.couplings[left] == part.couplings[right]; };
  return vertex.phase == 1.0 && (!has_fermions || std::ranges::all_of(vertex.parts, is_even));
}

/// Parity together with time reversal flips all helicities, unless a width, a coupling or a polarisation breaks it.
bool has_mirror_symmetry(const Process& process, const Diagrams& diagrams, const Widths& widths) {
  if (std::ranges::any_of(process.parts(), &ProcessPart::parent_states)) return false;
  return std::ranges::all_of(diagrams.currents, [&](const Current& current) {
    const Particle& particle = process.model().particles[current.particle];
    if (particle.has_high_spin()) return false;
    if (current.fusions.empty()) return !process.is_polarised(std::countr_zero(current.legs));
    if (current.has_propagator() && (particle.propagator || widths.of(current) != 0)) return false;
    return std::ranges::all_of(current.fusions,
                               [](const Fusion& fusion) { return is_mirror_symmetric(*fusion.vertex); });
  });
}

/// The leg that keeps only one of its helicities. It is a fermion if there is one, since a boson with one helicity has
/// complex currents.
int choose_mirror_leg(const Process& process) {
  int best = -1;
  const auto merit = [&](int leg) {
    return is_chiral(process.particle(leg)) ? 2 : process.particle(leg).spin == Spin::fermion ? 1 : 0;
  };
  for (int leg = 0; leg < process.legs(); ++leg) {
    if (process.particle(leg).spin_states() == 2 && (best < 0 || merit(leg) > merit(best))) best = leg;
  }
  return best;
}

/// Vector bosons are rotated as far as memory allows, and the others take circular polarisations from the start.
void resolve_polarisations(const Process& process, const Orderings& orderings, HelicityPlan& plan) {
  std::size_t amplitudes = std::count_if(orderings.amplitudes.begin(), orderings.amplitudes.end(),
                                         [](const PartialAmplitude& amplitude) { return !amplitude.tensor.empty(); });
  for (int leg = 0; leg < process.legs(); ++leg) {
    if (process.particle(leg).spin != Spin::vector || has_leg(plan.circular, leg)) continue;
    amplitudes *= process.particle(leg).spin_states();
    (amplitudes <= most_rotated_amplitudes ? plan.rotated : plan.circular) |= LegSet{1} << leg;
  }
}

/// The numbers that tiles over two legs load for all partial amplitudes.
double tile_loads(const Process& process, const Orderings& orderings, LegSet complex_legs, int first, int second) {
  double loads = 0;
  for (const PartialAmplitude& amplitude : orderings.amplitudes) {
    if (amplitude.tensor.empty()) continue;
    for (const OrderedCut& cut : amplitude.cuts) {
      for (const int side : {cut.branch, cut.rest}) {
        const Current& current = *orderings.currents[side].current;
        const bool is_short =
            (current.legs & complex_legs) == 0 || is_chiral(process.model().particles[current.particle]);
        loads += (is_short ? 4 : 8) << size_of(current.legs & (LegSet{1} << first | LegSet{1} << second));
      }
    }
  }
  return loads;
}

std::array<int, 2> choose_tile_legs(const Process& process, const Orderings& orderings, LegSet circular,
                                    int mirror_leg) {
  LegSet complex_legs = circular;
  std::vector<int> candidates;
  for (int leg = 0; leg < process.legs(); ++leg) {
    if (process.particle(leg).spin != Spin::vector) complex_legs |= LegSet{1} << leg;
    if (leg != mirror_leg && fits_tile(process, leg)) candidates.push_back(leg);
  }
  std::array<int, 2> best{-1, -1};
  double least = std::numeric_limits<double>::infinity();
  for (const int first : candidates) {
    for (const int second : candidates) {
      if (first >= second) continue;
      // A third state is left out of the tiles.
      const int states = process.particle(first).spin_states() * process.particle(second).spin_states();
      const double loads = states * tile_loads(process, orderings, complex_legs, first, second);
      if (loads < least) best = {first, second};
      least = std::min(least, loads);
    }
  }
  return best;
}

void add_groups(const Process& process, HelicityPlan::States states, HelicityPlan& plan) {
  const auto [first, second] = plan.tile_legs;
  if (first < 0) return plan.groups.push_back({states});
  const std::size_t tile = plan.groups.size();
  plan.groups.emplace_back();
  for (states[first] = 0; states[first] < process.particle(first).spin_states(); ++states[first]) {
    for (states[second] = 0; states[second] < process.particle(second).spin_states(); ++states[second]) {
      (states[first] < 2 && states[second] < 2 ? plan.groups[tile] : plan.groups.emplace_back()).push_back(states);
    }
  }
}

/// The legs whose states change from one group to the next, the fastest first. Rotated legs lead. Massless fermions
/// come last: their helicities share the fewest currents, which can then be dropped early.
std::vector<int> outer_legs(const Process& process, const HelicityPlan& plan, int mirror_leg) {
  std::vector<int> outer;
  for (int leg = 0; leg < process.legs(); ++leg) {
    if (leg != mirror_leg && leg != plan.tile_legs[0] && leg != plan.tile_legs[1]) outer.push_back(leg);
  }
  std::stable_partition(outer.begin(), outer.end(), [&](int leg) { return !is_chiral(process.particle(leg)); });
  std::stable_partition(outer.begin(), outer.end(), [&](int leg) { return has_leg(plan.rotated, leg); });
  return outer;
}

/// Counts through the states of the `outer` legs like an odometer.
void list_groups(const Process& process, const std::vector<int>& outer, HelicityPlan& plan) {
  HelicityPlan::States states{};
  for (bool more = true; more;) {
    if (std::ranges::all_of(outer, [&](int leg) { return process.has_state(leg, states[leg]); }))
      add_groups(process, states, plan);
    more = std::any_of(outer.begin(), outer.end(), [&](int leg) {
      states[leg] = (states[leg] + 1) % process.particle(leg).spin_states();
      return states[leg] != 0;
    });
  }
  if (plan.rotated == 0) return;
  plan.groups_in_block = static_cast<int>(plan.groups.size());
  for (const int leg : outer) {
    int count = 0;
    for (int state = 0; state < process.particle(leg).spin_states(); ++state)
      count += process.has_state(leg, state) ? 1 : 0;
    if (!has_leg(plan.rotated, leg)) plan.groups_in_block /= count;
  }
}

}  // namespace

HelicityPlan::States states_in(const Process& process, int combination) {
  HelicityPlan::States states{};
  for (int leg = process.legs() - 1; leg >= 0; --leg) {
    states[leg] = combination % process.particle(leg).spin_states();
    combination /= process.particle(leg).spin_states();
  }
  return states;
}

bool fits_tile(const Process& process, int leg) {
  const Particle& particle = process.particle(leg);
  return (particle.spin == Spin::vector || (particle.spin == Spin::fermion && particle.mass > 0)) &&
         !process.is_polarised(leg);
}

HelicityPlan plan_helicities(const Process& process, const Diagrams& diagrams, const Orderings& orderings,
                             const Widths& widths, bool details) {
  const int mirror_leg = has_mirror_symmetry(process, diagrams, widths) ? choose_mirror_leg(process) : -1;
  HelicityPlan plan;
  plan.weight = mirror_leg < 0 ? 1 : 2;
  plan.circular = mirror_leg < 0 ? 0 : LegSet{1} << mirror_leg;
  for (int leg = 0; leg < process.legs(); ++leg) plan.circular |= process.is_polarised(leg) ? LegSet{1} << leg : 0;
  if (details) resolve_polarisations(process, orderings, plan);
  plan.tile_legs = choose_tile_legs(process, orderings, plan.circular, mirror_leg);
  list_groups(process, outer_legs(process, plan, mirror_leg), plan);
  return plan;
}

}  // namespace kaon::detail::amplitude
