#include "kaon/events/phase_space/channels.hpp"

#include <algorithm>
#include <bit>
#include <map>
#include <set>
#include <span>

#include "kaon/events/cuts/kinematic_bounds.hpp"
#include "kaon/events/kinematics/square.hpp"
#include "kaon/events/phase_space/peak_resolution.hpp"

namespace kaon::detail::events {
namespace {

/// How a set of particles arises. A cluster is the decay products of one timelike propagator. A chain is several
/// clusters, which are emitted one after another from a line of spacelike propagators.
enum class Topology { cluster, chain };

/// A resonance with a smaller Gamma / M can outweigh all else by many orders of magnitude, yet only its own channel
/// finds it. Where several must resonate at once, equal probabilities would leave the first rounds without one such
/// point.
constexpr double narrow_width = 1e-5;
constexpr double preference_for_narrow = 8;

class ChannelBuilder {
 public:
  ChannelBuilder(Channels& channels, const SubprocessGroup& group, const Beams& beams)
      : channels_(channels), group_(group), beams_(beams), bounds_(group) {
    for (const Pole& pole : group.poles) {
      const Particle& particle = group.particle_of(pole);
      (pole.is_spacelike ? spacelike_ : timelike_)[pole.particles].emplace(particle.mass, particle.width);
    }
  }

  void build() {
    const OutgoingSet all = group_.all();
    std::vector<Split> splits = chain_splits(all);
    if (group_.outgoing() == 1) {
      splits.emplace_back();
    } else if (splits.empty() || timelike_.contains(all)) {
      for (const Split& split : cluster_splits(all)) splits.push_back(split);
    }
    for (Split& split : splits) {
      split.least_transverse = std::max(bounds_.least_transverse(split.parts[0].particles),
                                        bounds_.least_transverse(split.parts[1].particles));
      if (beams_.hadrons > 0) split.energy = mass_map(all, split.is_spacelike ? Topology::chain : Topology::cluster);
      if (beams_.hadrons == 2) split.rapidity_grid = add_grid();
    }
    add_node(all, splits);
  }

 private:
  bool is_cluster(OutgoingSet set) const { return std::has_single_bit(set) || timelike_.contains(set); }

  /// Whether the merging scale cuts off the pole of a coloured line with this momentum.
  bool is_merged(OutgoingSet set, bool is_spacelike) const {
    return group_.merging_scale > 0 && std::ranges::any_of(group_.poles, [&](const Pole& pole) {
             return pole.particles == set && pole.is_spacelike == is_spacelike &&
                    group_.particle_of(pole).colour != Colour::singlet;
           });
  }

  /// Whether a diagram has only massless lines among these particles. Otherwise their pole is screened, and following
  /// it down would only lead to masses that are all rounding.
  bool can_be_soft(OutgoingSet set) const {
    return std::ranges::any_of(group_.poles, [&](const Pole& pole) {
      return pole.particles == set && !pole.is_spacelike && pole.is_massless_with_particles;
    });
  }

  int add_choice(int size, bool is_grid = false) {
    const int first = channels_.choices.empty() ? 0 : channels_.alternatives();
    channels_.choices.push_back({first, size, is_grid});
    channels_.preferences.resize(first + size, 1);
    return first;
  }

  int add_grid() { return add_choice(grid_intervals + 1, true); }

  double best_preference(int choice, int size) const {
    return size == 0 ? 1 : std::ranges::max(std::span(channels_.preferences).subspan(choice, size));
  }

  /// A split inherits the preference for the narrow resonances that can be reached through it.
  double preference_of(const Split& split) const {
    double product = best_preference(split.energy.choice, split.energy.terms);
    for (const SplitPart& part : split.parts) {
      if (part.mass.terms == 0) continue;
      const ChannelNode& node = channels_.nodes[part.node];
      product *= best_preference(part.mass.choice, part.mass.terms) * best_preference(node.choice, node.splits);
    }
    return product;
  }

  int add_node(OutgoingSet set, const std::vector<Split>& splits) {
    const auto count = static_cast<int>(splits.size());
    channels_.nodes.push_back({set, static_cast<int>(channels_.splits.size()), count, add_choice(count)});
    channels_.splits.insert(channels_.splits.end(), splits.begin(), splits.end());
    for (int index = 0; index < count; ++index) {
      channels_.preferences[channels_.nodes.back().choice + index] = preference_of(splits[index]);
    }
    return static_cast<int>(channels_.nodes.size()) - 1;
  }

  int node_of(OutgoingSet set, Topology topology) {
    if (std::has_single_bit(set)) return ~std::countr_zero(set);
    if (const auto known = nodes_.find({set, topology}); known != nodes_.end()) return known->second;
    const int node = add_node(set, topology == Topology::cluster ? cluster_splits(set) : chain_splits(set));
    return nodes_[{set, topology}] = node;
  }

  /// The masses and widths of the propagators that decay to `set`.
  const std::set<std::pair<double, double>>& poles_in(OutgoingSet set, Topology topology) const {
    static const std::set<std::pair<double, double>> none;
    return topology == Topology::cluster && timelike_.contains(set) ? timelike_.at(set) : none;
  }

  /// Of the term 1 / (s - origin): the nearest pole at or below the threshold, kept a little away from it.
  double origin_for(OutgoingSet set, Topology topology, double threshold) const {
    double origin = 0;
    // Where no cut keeps the mass from the origin, the density is flat this close to it.
    double flat_range = std::min(1e-4 * beams_.s, 100.0);
    for (const auto& [mass, width] : poles_in(set, topology)) {
      if (mass > bounds_.least_mass(set)) continue;
      origin = square(mass);
      flat_range = mass > 0 ? 3e-3 * square(mass) : 1e-4 * flat_range;
      // A massless pole is followed as far down as a cut on the energy lets soft particles go.
      const double energy = bounds_.least_energy(set);
      if (mass == 0 && energy > 0 && can_be_soft(set)) flat_range = std::min(flat_range, 1e-3 * square(energy));
      if (mass == 0 && is_merged(set, false)) flat_range = square(group_.merging_scale);
    }
    return std::min(origin, threshold - (origin > 0 || threshold == 0 ? flat_range : 0));
  }

  /// A term without a peak, and a Breit-Wigner for each resonance that the mass can reach.
  MassMap mass_map(OutgoingSet set, Topology topology) {
    const double lowest = bounds_.least_mass(set);
    MassMap map{square(lowest), std::min(square(std::min(bounds_.most_mass(set), 1e100)), beams_.s)};
    if (std::has_single_bit(set)) return map;
    map.origin = origin_for(set, topology, map.least);
    map.first_term = static_cast<int>(channels_.terms.size());
    channels_.terms.push_back({0, 0, add_grid()});
    std::vector<double> preferences{1};
    for (const auto& [mass, width] : poles_in(set, topology)) {
      // Just outside the range, a peak still has a steep flank within it.
      const double reach = std::max(3 * width, 0.02 * mass);
      const bool is_reached = mass + reach > lowest && square(std::max(mass - reach, 0.0)) < map.most;
      if (width > 0 && is_reached && mass != bounds_.rest_mass(set)) {
        channels_.terms.push_back({square(mass), std::max(mass * width, peak_resolution(beams_).window), add_grid()});
        preferences.push_back(width < narrow_width * mass && mass > lowest ? preference_for_narrow : 1);
      }
    }
    map.terms = static_cast<int>(channels_.terms.size()) - map.first_term;
    map.choice = add_choice(map.terms);
    std::ranges::copy(preferences, channels_.preferences.begin() + map.choice);
    return map;
  }

  SplitPart part_of(OutgoingSet set, Topology topology) {
    const Particle& first = group_.outgoing(std::countr_zero(set));
    return {set, node_of(set, topology), mass_map(set, topology), bounds_.least_energy(set),
            std::has_single_bit(set) && first.spin == Spin::vector && first.mass == 0};
  }

  Split split_of(OutgoingSet first, OutgoingSet second, Topology second_topology) {
    Split split{{part_of(first, Topology::cluster), part_of(second, second_topology)}};
    split.angle_grid = add_grid();
    return split;
  }

  /// The set's lowest particle, or the largest decay of the chain within the set that it is part of.
  OutgoingSet first_member(OutgoingSet set) const {
    OutgoingSet member = lowest_of(set);
    for (const ProcessPart& part : group_.process.parts()) {
      const OutgoingSet products = part.legs >> group_.process.incoming();
      if ((products & member) != 0 && (products & set) == products && products != set) member = products;
    }
    return member;
  }

  std::vector<Split> cluster_splits(OutgoingSet set) {
    const OutgoingSet lowest = lowest_of(set);
    std::vector<Split> splits;
    for (OutgoingSet second = set ^ lowest; second != 0; second = (second - 1) & (set ^ lowest)) {
      if (is_cluster(second) && is_cluster(set ^ second))
        splits.push_back(split_of(set ^ second, second, Topology::cluster));
    }
    // Only a four-point vertex joins them.
    if (splits.empty()) splits.push_back(split_of(first_member(set), set ^ first_member(set), Topology::cluster));
    return splits;
  }

  /// What may stay joined to the second beam once a cluster has left `set`.
  std::vector<OutgoingSet> remainders(OutgoingSet set) const {
    std::vector<OutgoingSet> found;
    for (const auto& entry : spacelike_) {
      const OutgoingSet rest = entry.first;
      if (rest != set && (rest & set) == rest && is_cluster(set ^ rest)) found.push_back(rest);
    }
    return found;
  }

  std::vector<Split> chain_splits(OutgoingSet set) {
    std::vector<Split> splits;
    for (const OutgoingSet rest : remainders(set)) {
      const bool goes_on = !remainders(rest).empty();
      for (const Topology topology : {Topology::cluster, Topology::chain}) {
        // The rest is a chain if it can emit again. It is a cluster if a propagator decays to it, or it cannot emit.
        if (topology == Topology::chain ? !goes_on : goes_on && !is_cluster(rest)) continue;
        Split& split = splits.emplace_back(split_of(set ^ rest, rest, topology));
        split.is_spacelike = true;
        split.exchanged = square(spacelike_.at(rest).begin()->first);
        if (group_.process.particle(0).mass == 0 && group_.process.particle(1).mass == 0) {
          split.least_transfer =
              square(std::max(bounds_.least_transverse(rest), bounds_.least_transverse(group_.all() ^ rest)));
        }
        if (split.exchanged == 0 && split.least_transfer <= 0 && is_merged(rest, true))
          split.exchanged = square(group_.merging_scale / 2);
      }
    }
    return splits;
  }

  Channels& channels_;
  const SubprocessGroup& group_;
  const Beams& beams_;
  KinematicBounds bounds_;
  /// For each set of particles, the masses and widths of the propagators that carry its momentum.
  std::map<OutgoingSet, std::set<std::pair<double, double>>> timelike_, spacelike_;
  std::map<std::pair<OutgoingSet, Topology>, int> nodes_;
};

}  // namespace

Channels::Channels(const SubprocessGroup& group, const Beams& beams) { ChannelBuilder(*this, group, beams).build(); }

}  // namespace kaon::detail::events
