#include "kaon/amplitude/recursion/diagrams.hpp"

#include <algorithm>
#include <set>

#include "kaon/amplitude/model/lorentz_structure.hpp"
#include "kaon/amplitude/recursion/tree_cuts.hpp"
#include "kaon/amplitude/recursion/vertex_index.hpp"

namespace kaon::detail::amplitude {
namespace {

/// Beyond this many terms of the recursion, the table would not fit in memory.
constexpr std::size_t most_fusions = 20'000'000;

/// Calls visit(parts) for each way to cut `legs` into `count` unordered parts of at most `largest` legs.
template <class Visit>
void for_each_partition(LegSet legs, int count, int largest, std::vector<LegSet>& parts, const Visit& visit) {
  if (size_of(legs) < count || size_of(legs) > count * largest) return;
  if (count == 0) return visit(parts);
  const LegSet lowest = legs & (0 - legs);
  const LegSet others = legs ^ lowest;
  for (LegSet companions = others;; companions = (companions - 1) & others) {
    if (size_of(companions) < largest) {
      parts.push_back(lowest | companions);
      for_each_partition(others ^ companions, count - 1, largest, parts, visit);
      parts.pop_back();
    }
    if (companions == 0) break;
  }
}

/// The currents that have been found so far, in all parts of a process.
struct CurrentPool {
  std::vector<Current> currents;
  /// Those that later ones may use, by their legs.
  std::vector<std::vector<int>> by_legs;
  std::size_t fusions = 0;

  Current& current_for(LegSet legs, int particle, const Orders& orders) {
    for (const int index : by_legs[legs]) {
      if (currents[index].particle == particle && currents[index].orders == orders) return currents[index];
    }
    by_legs[legs].push_back(static_cast<int>(currents.size()));
    return currents.emplace_back(Current{legs, particle, orders});
  }
};

/// The recursion within one part of a process. Its sets have a bit for each of the part's members.
class PartRecursion {
 public:
  PartRecursion(const Process& process, const ProcessPart& part, bool count_colour_traces, CurrentPool& pool)
      : process_(process),
        model_(process.model()),
        part_(part),
        count_colour_traces_(count_colour_traces),
        pool_(pool),
        members_(static_cast<int>(part.members.size())),
        all_((LegSet{1} << members_) - 1),
        filter_(process, part),
        vertices_(model_, filter_, members_ + (part.parent >= 0 ? 1 : 0)) {}

  /// Leaves the currents of the decay's parent in the pool. The producing part counts their orders anew.
  void add_decay() {
    grow_currents(members_ - 1);
    const int code = model_.particles[model_.particles[part_.parent].antiparticle].pdg;
    std::vector<CountedFusion> decays;
    for_each_fusion(all_, members_ - 1, vertices_.open(), [&](const CountedFusion& found) {
      if (model_.particles[found.fusion.out_particle(model_)].pdg == code) decays.push_back(found);
    });
    keep_requested(decays,
                   fmt::format("the decay of {} in '{}'", model_.particles[part_.parent].name, process_.name()));
    for (const CountedFusion& decay : decays)
      add_fusion(part_.legs, decay.fusion, {decay.total.strong, decay.total.colour_traces});
  }

  std::vector<CountedFusion> find_centres() {
    grow_currents(members_ / 2);
    std::vector<CountedFusion> centres;
    for_each_fusion(all_, members_ / 2, vertices_.whole(), [&](const CountedFusion& found) {
      if (is_central(found.fusion)) centres.push_back(found);
    });
    keep_requested(centres, fmt::format("the process '{}'", process_.name()));
    return centres;
  }

  /// Once it has run: whether it kept only the lowest order, and that is below the part's first bound.
  bool stopped_too_low() const { return filter_.keeps_only_lowest() && kept_weighted_ < part_.first_weighted_bound; }

 private:
  LegSet legs_of(LegSet members) const {
    LegSet legs = 0;
    for (; members != 0; members &= members - 1) legs |= part_.members[std::countr_zero(members)];
    return legs;
  }

  /// Visits each way in which currents of at most `largest` members make up `members` at one of `vertices`.
  template <class Visit>
  void for_each_fusion(LegSet members, int largest, const VertexIndex::Lookup& vertices, const Visit& visit) {
    const int open_slots = &vertices == &vertices_.open() ? 1 : 0;
    std::vector<LegSet> parts;
    std::vector<int> chosen;
    for (int count = 3 - open_slots; count <= vertices_.most_particles() - open_slots; ++count)
      for_each_partition(members, count, largest, parts,
                         [&](const auto&) { choose_currents(parts, chosen, vertices, visit); });
  }

  template <class Visit>
  void choose_currents(const std::vector<LegSet>& parts, std::vector<int>& chosen, const VertexIndex::Lookup& vertices,
                       const Visit& visit) {
    if (chosen.size() < parts.size()) {
      for (const int current : pool_.by_legs[legs_of(parts[chosen.size()])]) {
        chosen.push_back(current);
        choose_currents(parts, chosen, vertices, visit);
        chosen.pop_back();
      }
      return;
    }
    sorted_particles_.clear();
    for (const int current : chosen) sorted_particles_.push_back(pool_.currents[current].particle);
    std::ranges::sort(sorted_particles_);
    const auto found = vertices.find(sorted_particles_);
    if (found == vertices.end()) return;
    for (const VertexIndex::Entry& entry : found->second) {
      CountedFusion counted{{entry.vertex, entry.out_slot}, entry.orders, entry.orders};
      for (const int current : chosen) fill_slot(counted, current);
      if (!filter_.may_grow(counted.total)) continue;
      if (++pool_.fusions > most_fusions)
        fail("the process '{}' is too large: it has too many diagrams", process_.name());
      visit(counted);
    }
  }

  void fill_slot(CountedFusion& counted, int current) const {
    Fusion& fusion = counted.fusion;
    int slot = 0;
    while (slot == fusion.out_slot || fusion.currents[slot] >= 0 ||
           fusion.vertex->particles[slot] != pool_.currents[current].particle)
      ++slot;
    fusion.currents[slot] = current;
    counted.total = counted.total + pool_.currents[current].orders;
  }

  void add_fusion(LegSet legs, const Fusion& fusion, Orders orders) {
    const int particle = fusion.out_particle(model_);
    if (count_colour_traces_ && model_.particles[particle].is_colour_trace) ++orders.colour_traces;
    pool_.current_for(legs, particle, orders).fusions.push_back(fusion);
  }

  void grow_currents(int largest) {
    for (LegSet members = 1; members < all_; ++members) {
      if (size_of(members) < 2 || size_of(members) > largest) continue;
      const LegSet legs = legs_of(members);
      for_each_fusion(members, size_of(members) - 1, vertices_.open(), [&](CountedFusion found) {
        if (filter_.admit_line(legs, found.fusion.out_particle(model_), found.total))
          add_fusion(legs, found.fusion, found.total);
      });
      drop_outdone_currents(pool_.by_legs[legs]);
    }
  }

  /// Without this, an effective theory's currents would hold any number of its operators before all were dropped.
  void drop_outdone_currents(std::vector<int>& indices) const {
    const std::vector<int> all = indices;
    std::erase_if(indices, [&](int index) {
      const Current& current = pool_.currents[index];
      return std::ranges::any_of(all, [&](int other) {
        return pool_.currents[other].particle == current.particle &&
               filter_.is_outdone(current.orders, pool_.currents[other].orders);
      });
    });
  }

  // A line with half the members on either side has a candidate at each end; the cheaper side gets the propagator.
  bool is_central(const Fusion& centre) const {
    return std::all_of(centre.currents.begin(), centre.currents.begin() + centre.slots(), [&](int current) {
      const LegSet legs = pool_.currents[current].legs, rest = part_.legs ^ legs;
      const auto members = std::ranges::count_if(part_.members, [&](LegSet member) { return (member & legs) != 0; });
      return 2 * members != members_ ||
             std::pair(fermions_in(process_, legs), legs) < std::pair(fermions_in(process_, rest), rest);
    });
  }

  void keep_requested(std::vector<CountedFusion>& diagrams, const std::string& what) {
    std::erase_if(diagrams, [&](const CountedFusion& diagram) { return !filter_.keeps(diagram.total); });
    std::set<Orders> kinds;
    for (const CountedFusion& diagram : diagrams) kinds.insert(diagram.total);
    std::set<Orders> kept;
    for (const Orders& kind : kinds) {
      const auto is_lower = [&](const Orders& other) {
        return DiagramFilter::weighted(other) < DiagramFilter::weighted(kind);
      };
      const auto is_partner = [&](const Orders& other) { return filter_.keeps_product(kind, other); };
      if (filter_.keeps_only_lowest() ? std::ranges::none_of(kinds, is_lower) : std::ranges::any_of(kinds, is_partner))
        kept.insert(kind);
    }
    std::erase_if(diagrams, [&](const CountedFusion& diagram) { return !kept.contains(diagram.total); });
    if (diagrams.empty())
      throw NoDiagram(
          fmt::format("{} has no tree-level diagram{}", what, part_.limits.empty() ? "" : " of these orders"));
    kept_weighted_ = DiagramFilter::weighted(diagrams[0].total);
  }

  const Process& process_;
  const Model& model_;
  const ProcessPart& part_;
  bool count_colour_traces_;
  CurrentPool& pool_;
  int members_;
  LegSet all_;
  DiagramFilter filter_;
  VertexIndex vertices_;
  std::vector<int> sorted_particles_;
  int kept_weighted_ = 0;
};

/// Runs one part, and returns its central vertices if it is the core. Seeking only the lowest order is much quicker,
/// and seldom has to be redone.
std::vector<CountedFusion> add_part(const Process& process, ProcessPart part, bool count_colour_traces,
                                    CurrentPool& pool) {
  const CurrentPool before = pool;
  PartRecursion recursion(process, part, count_colour_traces, pool);
  std::vector<CountedFusion> centres;
  if (part.parent >= 0) {
    recursion.add_decay();
  } else {
    centres = recursion.find_centres();
  }
  if (!recursion.stopped_too_low()) return centres;
  pool = before;
  part.limits = {{.power = part.first_weighted_bound}};
  return add_part(process, part, count_colour_traces, pool);
}

/// Moves a current, and before it all that it needs, from `found` to `kept`. Returns its place there.
int keep_current(int current, std::vector<Current>& found, std::vector<int>& renumbered, std::vector<Current>& kept) {
  if (renumbered[current] >= 0) return renumbered[current];
  for (Fusion& fusion : found[current].fusions) {
    for (int& operand : fusion.currents) {
      if (operand >= 0) operand = keep_current(operand, found, renumbered, kept);
    }
  }
  kept.push_back(std::move(found[current]));
  return renumbered[current] = static_cast<int>(kept.size()) - 1;
}

void require_no_obstacle(const Process& process, const Current& current) {
  const auto refuse = [&](const std::string& obstacle) {
    if (!obstacle.empty()) fail("the process '{}' needs what Kaon cannot evaluate. {}", process.name(), obstacle);
  };
  for (const Fusion& fusion : current.fusions) refuse(fusion.vertex->obstacle);
  if (!current.has_propagator()) return;
  const Particle& particle = process.model().particles[current.particle];
  if (particle.propagator) refuse(particle.propagator->obstacle);
  if (particle.spin == Spin::vector_spinor && particle.mass == 0)
    refuse(fmt::format("{} is a massless propagator of spin 3/2", particle.name));
}

}  // namespace

Diagrams find_diagrams(const Process& process, bool count_colour_traces) {
  CurrentPool pool{.by_legs = std::vector<std::vector<int>>(std::size_t{1} << process.legs())};
  for (int leg = 0; leg < process.legs(); ++leg) pool.current_for(LegSet{1} << leg, process.crossed(leg), {});
  std::vector<CountedFusion> centres;
  for (const ProcessPart& part : process.parts()) centres = add_part(process, part, count_colour_traces, pool);
  Diagrams diagrams{.cuts = cut_trees(process, centres, pool.currents), .lowest_qcd = INT32_MAX};
  std::vector<int> renumbered(pool.currents.size(), -1);
  for (TreeCut& cut : diagrams.cuts) {
    for (int* side : {&cut.branch, &cut.rest})
      *side = keep_current(*side, pool.currents, renumbered, diagrams.currents);
    diagrams.lowest_qcd = std::min<int>(diagrams.lowest_qcd, cut.orders.strong);
  }
  diagrams.scales_with_alpha_s = diagrams.lowest_qcd >= 0;
  for (const Current& current : diagrams.currents) {
    require_no_obstacle(process, current);
    for (const Fusion& fusion : current.fusions)
      diagrams.scales_with_alpha_s &= fusion.vertex->strong_power.has_value();
  }
  return diagrams;
}

std::pair<int, int> weighted_range(const Diagrams& diagrams) {
  const auto weighted = [](const TreeCut& cut) { return DiagramFilter::weighted(cut.orders); };
  const auto [least, most] = std::ranges::minmax_element(diagrams.cuts, {}, weighted);
  return {weighted(*least), weighted(*most)};
}

bool has_epsilon_tensor(const Diagrams& diagrams) {
  const auto has_junction = [](const VertexFlow& flow) {
    const auto is_junction = [](int end) { return end >= VertexFlow::first_junction; };
    // Lines either end at a junction or start from it.
    return std::ranges::any_of(flow.next, is_junction) || flow.next[VertexFlow::first_junction] >= 0;
  };
  for (const Current& current : diagrams.currents) {
    for (const Fusion& fusion : current.fusions) {
      for (const Vertex::Part& part : fusion.vertex->parts) {
        if (std::ranges::any_of(part.colour, has_junction)) return true;
      }
    }
  }
  return false;
}

std::int64_t count_diagrams(const Process& process) {
  const Diagrams diagrams = find_diagrams(process, false);
  std::vector<std::int64_t> trees;
  for (const Current& current : diagrams.currents) {
    std::int64_t count = current.fusions.empty() ? 1 : 0;
    for (const Fusion& fusion : current.fusions) {
      std::int64_t product = 1;
      for (const int operand : fusion.currents) product *= operand < 0 ? 1 : trees[operand];
      count += product;
    }
    trees.push_back(process.model().particles[current.particle].is_colour_trace ? 0 : count);
  }
  std::int64_t total = 0;
  for (const TreeCut& cut : diagrams.cuts) total += trees[cut.branch] * trees[cut.rest];
  return total;
}

int particle_away_from_first_leg(const Process& process, const Current& current) {
  return has_leg(current.legs, 0) ? current.particle : process.model().particles[current.particle].antiparticle;
}

bool must_be_off_shell(const Process& process, const Current& current) {
  const LegSet legs = without_first_leg(process, current.legs);
  const bool is_spacelike = process.incoming() == 2 && has_leg(legs, 1);
  if (!current.has_propagator() || is_spacelike || process.decay_to(legs) != nullptr) return false;
  const auto part = std::ranges::find_if(process.parts(), [&](const ProcessPart& candidate) {
    return (candidate.legs & legs) == legs && candidate.legs != legs;
  });
  return std::ranges::count(part->off_shell, particle_away_from_first_leg(process, current)) > 0;
}

int fermion_sign(const Process& process, LegSet first, LegSet second) {
  int swaps = 0;
  int passed = 0;
  for (int leg = 0; leg < process.legs(); ++leg) {
    if (!process.particle(leg).is_fermion()) continue;
    if (has_leg(second, leg)) ++passed;
    if (has_leg(first, leg)) swaps += passed;
  }
  return swaps % 2 == 0 ? 1 : -1;
}

}  // namespace kaon::detail::amplitude
