#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "kaon/events/cuts/kinematic_bounds.hpp"
#include "kaon/events/kinematics/square.hpp"
#include "kaon/events/setup/setup_steps.hpp"

namespace kaon::detail::events {
namespace {

double threshold_of(const SubprocessGroup& group) { return KinematicBounds(group).least_mass(group.all()); }

/// Whether the bounds on masses already leave no event.
bool is_closed(const SubprocessGroup& group, const Beams& beams) {
  const KinematicBounds bounds(group);
  for (OutgoingSet set = 1; set <= group.all(); ++set) {
    if (bounds.least_mass(set) >= bounds.most_mass(set)) return true;
  }
  return square(bounds.least_mass(group.all())) >= beams.s ||
         (beams.hadrons == 0 && bounds.most_mass(group.all()) < std::sqrt(beams.s));
}

/// The settings to blame for a group that has no phase space: each one whose removal alone would give it some, or all
/// of them if there is no such one. None if it lacks the energy for its masses even without cuts.
std::vector<CutSetting> culprits_of(SubprocessGroup group, const Beams& beams, const CutRules& rules) {
  const std::vector<CutSetting> all = rules.apply_to(group.process).settings;
  group.cuts.clear();
  if (is_closed(group, beams)) return {};
  std::vector<CutSetting> culprits;
  for (const CutSetting& setting : all) {
    group.cuts = rules.apply_to(group.process, setting.name).cuts;
    if (!is_closed(group, beams)) culprits.push_back(setting);
  }
  return culprits.empty() ? all : culprits;
}

[[noreturn]] void refuse_cuts(const RunSetup& setup, const CutRules& rules) {
  const SubprocessGroup& nearest = *std::ranges::min_element(setup.groups, {}, threshold_of);
  const ProcessCuts cuts = rules.apply_to(nearest.process);
  if (!cuts.impassable.empty()) setup.run_card.refuse(cuts.impassable, cuts.reason);
  const std::vector<CutSetting> culprits = culprits_of(nearest, setup.beams, rules);
  const double energy = std::sqrt(setup.beams.s);
  if (threshold_of(nearest) < energy && !culprits.empty()) {
    fail("no event of '{}' can pass the cuts: {}", setup.process, cuts_text(culprits));
  }
  fail("'{}' needs more than {:.6g} GeV for its masses{}, and has {:.6g} GeV", setup.process, threshold_of(nearest),
       cuts.settings.empty() ? ""
       : culprits.empty()    ? " and cuts"
                             : fmt::format(" and cuts ({})", cuts_text(culprits)),
       energy);
}

/// These read as demands on the whole event, but MadEvent drops them for a process without the particles.
void note_idle_cuts(RunSetup& setup) {
  constexpr std::pair<std::string_view, std::string_view> lacks[] = {
      {"xptj", "no jet"},          {"xptb", "no b quark"},
      {"xpta", "no photon"},       {"xptl", "no charged lepton"},
      {"misset", "no neutrino"},   {"ptheavy", "no particle heavier than 10 GeV"},
      {"ht2min", "too few jets"},  {"ht3min", "too few jets"},
      {"ht4min", "too few jets"},  {"xetamin", "too few jets"},
      {"deltaeta", "too few jets"}};
  for (const auto& [key, lack] : lacks) {
    if (setup.run_card.number(key) <= 0 || std::ranges::count(setup.cuts, key, &CutSetting::name) > 0) continue;
    setup.notices.push_back(fmt::format("{} has no effect, as in MadEvent, since the process has {}", key, lack));
  }
}

/// For a cut that meets only decay products. A card that states cut_decays beside its cuts has made that choice.
void note_spared_cuts(RunSetup& setup, const CutRules& rules) {
  const RunCard& card = setup.run_card;
  const auto is_overridden = [&](const std::string& key) {
    return std::ranges::any_of(card.overrides(), [&](const std::string& line) { return line.ends_with(" = " + key); });
  };
  if (card.flag("cut_decays") || is_overridden("cut_decays")) return;
  RunCard with_decays = card;
  with_decays.set("cut_decays=true");
  std::set<std::string> spared;
  for (const SubprocessGroup& group : setup.groups) {
    if (group.process.parts().size() == 1) continue;
    for (const CutSetting& setting : rules.for_card(with_decays).apply_to(group.process).settings) {
      const std::string& key = setting.name;
      const bool is_asked_for = card.has("cut_decays") ? is_overridden(key) : card.has(key);
      if (is_asked_for && std::ranges::count(setup.cuts, key, &CutSetting::name) == 0) spared.insert(key);
    }
  }
  if (spared.empty()) return;
  setup.notices.push_back(fmt::format("{} {} no effect on decay products, as in MadEvent, unless cut_decays is True",
                                      fmt::join(spared, ", "), spared.size() == 1 ? "has" : "have"));
}

}  // namespace

void settle_cuts(RunSetup& setup) {
  const CutRules rules = setup.cut_rules();
  std::vector<SubprocessGroup> open;
  for (const SubprocessGroup& group : setup.groups) {
    const ProcessCuts cuts = rules.apply_to(group.process);
    if (!cuts.impassable.empty() || is_closed(group, setup.beams)) continue;
    open.push_back(group);
    for (const CutSetting& setting : cuts.settings) {
      if (std::ranges::count(setup.cuts, setting) == 0) setup.cuts.push_back(setting);
    }
  }
  if (open.empty()) refuse_cuts(setup, rules);
  setup.groups = std::move(open);
  note_idle_cuts(setup);
  note_spared_cuts(setup, rules);
}

}  // namespace kaon::detail::events
