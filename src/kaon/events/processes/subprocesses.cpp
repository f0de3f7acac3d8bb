#include "kaon/events/processes/subprocesses.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <set>

#include "kaon/amplitude/model/default_orders.hpp"
#include "kaon/amplitude/recursion/size_limits.hpp"
#include "kaon/events/processes/diagram_numbering.hpp"
#include "kaon/events/processes/flavour_choices.hpp"
#include "kaon/events/processes/poles.hpp"

namespace kaon::detail::events {
namespace {

using amplitude::ParticleWord;
using amplitude::ProcessSyntax;

void describe_diagrams(SubprocessGroup& group, const amplitude::Diagrams& diagrams) {
  group.poles = poles_of(group.process, diagrams);
  const auto strong = [](const amplitude::TreeCut& cut) { return cut.orders.strong; };
  group.strong_powers = {diagrams.lowest_qcd, strong(std::ranges::max(diagrams.cuts, {}, strong))};
}

/// Sorts those of a pattern's subprocesses that have a diagram into groups.
class SubprocessGrouping {
 public:
  SubprocessGrouping(const ProcessPattern& pattern, const CutRules& rules, const GroupingOptions& options)
      : pattern_(pattern),
        rules_(rules),
        options_(options),
        keeps_all_orders_(!pattern.syntax().limits.empty() || pattern.incoming() == 1) {
    const FlavourChoices choices(pattern);
    for (ProcessSyntax& core : choices.cores()) {
      const bool is_mirrored = options.mirror && beam_rank(core.incoming[1]) < beam_rank(core.incoming[0]);
      if (is_mirrored) std::swap(core.incoming[0], core.incoming[1]);
      line_up_flavours(core);
      for (const ProcessSyntax& chain : choices.with_decays(core)) {
        if (!add(chain, is_mirrored)) break;
      }
    }
  }

  std::vector<SubprocessGroup> take() {
    if (groups_.empty()) {
      fail("the process '{}' has no tree-level diagram{}", pattern_.name(),
           pattern_.syntax().limits.empty() ? "" : " of these orders");
    }
    const int lowest = std::ranges::min_element(groups_, {}, &NumberedGroup::orders)->orders.first;
    const int bound = std::max(lowest, amplitude::first_weighted_bound(pattern_.model(), pattern_.syntax()));
    std::vector<SubprocessGroup> kept;
    for (NumberedGroup& candidate : groups_) {
      if (candidate.orders.first > bound) continue;
      SubprocessGroup& group = kept.emplace_back(std::move(candidate.group));
      if (candidate.orders.second <= bound) continue;
      // On its own it would have started from a higher bound than the whole process does.
      candidate.syntax.limits = {{.power = bound}};
      group.process = pattern_.process_of(candidate.syntax);
      for (Subprocess& subprocess : group.subprocesses) {
        ProcessSyntax syntax = amplitude::parse_process(pattern_.model(), subprocess.name);
        syntax.limits = candidate.syntax.limits;
        subprocess.name = syntax.text(pattern_.model());
      }
      describe_diagrams(group, amplitude::find_diagrams(group.process, false));
    }
    return kept;
  }

 private:
  struct NumberedGroup {
    SubprocessGroup group;
    ProcessSyntax syntax;
    int diagrams = 0;
    /// Its amplitude::weighted_range(), or zeros if all orders are kept.
    std::pair<int, int> orders;
  };

  int pdg(const ParticleWord& word) const { return pattern_.model().particles[word.particles[0]].pdg; }

  std::tuple<bool, bool, bool, int> beam_rank(const ParticleWord& word) const {
    const int code = pdg(word);
    return {code < 21, code < 0, code % 2 != 0, std::abs(code)};
  }

  // Subprocesses that are equal but for their flavours must have their lines on the same legs.
  void line_up_flavours(ProcessSyntax& core) const {
    const auto rank = [&](const ParticleWord& word) {
      const int code = std::abs(pdg(word));
      int beam = 0;
      while (beam < pattern_.incoming() && std::abs(pdg(core.incoming[beam])) != code) ++beam;
      return std::tuple(code == 21, beam, code % 2, code, pdg(word) < 0);
    };
    const amplitude::ParticleWords& written = pattern_.syntax().outgoing;
    for (std::size_t first = 0; first < written.size(); ++first) {
      for (std::size_t later = first + 1; later < written.size(); ++later) {
        if (written[first].name == written[later].name && rank(core.outgoing[later]) < rank(core.outgoing[first]))
          std::swap(core.outgoing[first], core.outgoing[later]);
      }
    }
  }

  /// False if it has no diagram.
  bool add(const ProcessSyntax& chain, bool is_mirrored) {
    Process process = pattern_.process_of(chain);
    Subprocess subprocess{.is_mirrored = is_mirrored, .name = process.name()};
    for (int leg = 0; leg < process.legs(); ++leg) subprocess.pdg[leg] = process.particle(leg).pdg;
    const auto [known, is_new] = group_of_.emplace(process.name(), -1);
    if (is_new) known->second = find_group(chain, std::move(process));
    if (known->second >= 0) groups_[known->second].group.subprocesses.push_back(subprocess);
    return known->second >= 0;
  }

  bool decay_alike(const Process& first, const Process& second) const {
    for (int leg = first.incoming(); leg < first.legs() && options_.by_unstable_particles; ++leg) {
      if (first.particle(leg).width > 0 && first.particle(leg).pdg != second.particle(leg).pdg) return false;
    }
    return true;
  }

  /// -1 if it has no diagram.
  int find_group(const ProcessSyntax& syntax, Process process) {
    amplitude::require_manageable_colour(process);
    amplitude::Diagrams diagrams;
    try {
      diagrams = amplitude::find_diagrams(process, false);
    } catch (const amplitude::NoDiagram&) {
      return -1;
    }
    const int number = numbering_.number(process, diagrams);
    const std::pair<int, int> orders = keeps_all_orders_ ? std::pair(0, 0) : amplitude::weighted_range(diagrams);
    std::vector<KinematicCut> cuts = rules_.cuts_for(process);
    const auto found = std::ranges::find_if(groups_, [&](const NumberedGroup& known) {
      return known.diagrams == number && known.group.cuts == cuts && decay_alike(known.group.process, process);
    });
    if (found != groups_.end()) return static_cast<int>(found - groups_.begin());
    groups_.push_back({{.process = std::move(process),
                        .cuts = std::move(cuts),
                        .number = pattern_.number(),
                        .factor = pattern_.share()},
                       syntax,
                       number,
                       orders});
    describe_diagrams(groups_.back().group, diagrams);
    return static_cast<int>(groups_.size()) - 1;
  }

  const ProcessPattern& pattern_;
  const CutRules& rules_;
  GroupingOptions options_;
  bool keeps_all_orders_;
  std::map<std::string, int> group_of_;
  DiagramNumbering numbering_;
  std::vector<NumberedGroup> groups_;
};

/// The same for subprocesses of the same particles from the same beams, in any order.
std::vector<int> particles_key(const SubprocessGroup& group, const Subprocess& subprocess) {
  std::vector<int> key(subprocess.pdg.begin(), subprocess.pdg.end());
  if (subprocess.is_mirrored) std::swap(key[0], key[1]);
  std::sort(key.begin() + group.process.incoming(), key.end());
  return key;
}

/// What a process says besides its particles' names, and the parents of its decays.
std::string conditions_key(const Process& process) {
  std::string key;
  for (int leg = 0; leg < process.legs(); ++leg) {
    if (process.is_polarised(leg)) return process.name();
  }
  for (const ProcessPart& part : process.parts()) {
    key += fmt::format("{} {} {} {} {} {} {}", part.parent, part.parent_states, part.excluded, part.forbidden,
                       part.off_shell, part.required, part.members.size());
    for (const OrderLimit& limit : part.limits)
      key += fmt::format(" {} {} {} {}", limit.order, static_cast<int>(limit.relation), limit.power, limit.is_squared);
  }
  return key;
}

}  // namespace

std::vector<SubprocessGroup> group_subprocesses(const std::vector<ProcessPattern>& patterns, const CutRules& rules,
                                                const GroupingOptions& options) {
  std::vector<SubprocessGroup> groups;
  std::map<std::pair<std::vector<int>, std::string>, const ProcessPattern*> origins;
  const auto require_new = [&](const SubprocessGroup& group, const ProcessPattern& pattern) {
    for (const Subprocess& subprocess : group.subprocesses) {
      const ProcessPattern* first =
          origins.try_emplace({particles_key(group, subprocess), conditions_key(group.process)}, &pattern)
              .first->second;
      if (first != &pattern)
        fail("'{}' and '{}' share a subprocess, which would count twice", first->name(), pattern.name());
    }
  };
  for (const ProcessPattern& pattern : patterns) {
    for (SubprocessGroup& group : SubprocessGrouping(pattern, rules, options).take()) {
      if (patterns.size() > 1) require_new(group, pattern);
      groups.push_back(std::move(group));
    }
  }
  return groups;
}

std::string subprocess_beyond(const std::vector<SubprocessGroup>& groups, const std::vector<SubprocessGroup>& others) {
  std::set<std::vector<int>> known;
  for (const SubprocessGroup& group : groups) {
    for (const Subprocess& subprocess : group.subprocesses) known.insert(particles_key(group, subprocess));
  }
  for (const SubprocessGroup& group : others) {
    for (const Subprocess& subprocess : group.subprocesses) {
      if (!known.contains(particles_key(group, subprocess))) return subprocess.name;
    }
  }
  return "";
}

}  // namespace kaon::detail::events
