#include "kaon/events/adaptation/choice_kinds.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <map>

namespace kaon::detail::events {
namespace {

/// Names choices and alternatives by what kinds of particles they concern.
class ChoiceNames {
 public:
  ChoiceNames(const Channels& channels, const std::vector<int>& kinds, const std::string& beams)
      : channels_(channels), kinds_(kinds) {
    for (const ChannelNode& node : channels.nodes) {
      const std::string name = of_node(node);
      choices[node.choice] = name;
      for (int index = 0; index < node.splits; ++index) {
        const Split& split = channels.splits[node.first_split + index];
        const std::string first = of_part(split.parts[0]), second = of_part(split.parts[1]);
        // A decay's parts stand in the order of their particles' numbers.
        const bool swaps = !split.is_spacelike && second < first;
        const auto named = [&](bool is_swapped) {
          return fmt::format("{} {} {} {}", name, split.is_spacelike, is_swapped ? second : first,
                             is_swapped ? first : second);
        };
        splits[node.choice + index] = named(swaps);
        choices[split.angle_grid] = named(false) + " angle";
        add_mass(split.parts[0].mass, named(false) + " first");
        add_mass(split.parts[1].mass, named(false) + " second");
        add_mass(split.energy, named(false) + " energy " + beams);
        if (split.rapidity_grid >= 0)
          choices[split.rapidity_grid] = (beams.empty() ? named(false) : beams) + " rapidity";
      }
    }
  }

  /// By the index of the first alternative, and of each alternative that is a split.
  std::map<int, std::string> choices, splits;

 private:
  std::string of_set(OutgoingSet set) const {
    std::vector<int> members;
    for (std::size_t index = 0; index < kinds_.size(); ++index) {
      if ((set >> index & 1) != 0) members.push_back(kinds_[index]);
    }
    std::ranges::sort(members);
    return fmt::format("({})", fmt::join(members, ","));
  }

  std::string of_node(const ChannelNode& node) const {
    return of_set(node.particles) + (channels_.splits[node.first_split].is_spacelike ? "t" : "s");
  }

  std::string of_part(const SplitPart& part) const {
    if (part.particles == 0) return "";
    return part.node >= 0 ? of_node(channels_.nodes[part.node])
                          : of_set(part.particles) + (part.is_soft_singular ? "v" : "");
  }

  void add_mass(const MassMap& map, const std::string& name) {
    if (map.terms > 0) choices[map.choice] = name;
    for (const MassTerm& term : std::span(channels_.terms).subspan(map.first_term, map.terms))
      choices[term.grid] = fmt::format("{} {}", name, term.pole);
  }

  const Channels& channels_;
  const std::vector<int>& kinds_;
};

}  // namespace

ChoiceKinds::ChoiceKinds(const SubprocessGroup& group, const Channels& channels) {
  std::vector<int> identical, similar;
  for (int index = 0; index < group.outgoing(); ++index) {
    const Particle& particle = group.outgoing(index);
    identical.push_back(group.first_identical(index));
    similar.push_back(particle.mass == 0 && particle.colour != Colour::singlet ? 0 : std::abs(particle.pdg));
  }
  ChoiceNames exact(channels, identical, "");
  ChoiceNames rough(channels, similar,
                    fmt::format("{} {}", group.process.particle(0).pdg, group.process.particle(1).pdg));
  std::map<std::string, int> numbers, counts;
  for (const AdaptiveChoice& choice : channels.choices) ++counts[exact.choices[choice.first]];
  for (const AdaptiveChoice& choice : channels.choices) {
    const std::string& name = exact.choices[choice.first];
    twins.push_back(counts[name]);
    variables.push_back(choice.is_grid ? rough.choices[choice.first] : "");
    if (!exact.splits.contains(choice.first)) {
      // Twins that are no splits have their alternatives in the same order.
      const int first = numbers.try_emplace(name, choice.first).first->second;
      for (int index = 0; index < choice.size; ++index) twin_of.push_back(first + index);
      continue;
    }
    for (int alternative = choice.first; alternative < choice.first + choice.size; ++alternative)
      twin_of.push_back(numbers.try_emplace(exact.splits[alternative], alternative).first->second);
  }
}

}  // namespace kaon::detail::events
