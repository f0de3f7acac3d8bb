#include "kaon/events/cuts/cut_rules.hpp"

#include <algorithm>
#include <bit>
#include <numbers>

namespace kaon::detail::events {
namespace {

using enum Observable;

/// Goes through the run card's cuts for one process. A limit with a negative value is none.
class CutList {
 public:
  CutList(const CutRules& rules, const RunCard& card, const Process& process, std::string_view ignored)
      : rules_(rules),
        card_(card),
        process_(process),
        ignored_(ignored),
        outgoing_(process.legs() - process.incoming()) {
    for (int first = 0; first < outgoing_; ++first) add_single(first);
    for (int first = 0; first < outgoing_; ++first) {
      for (int second = 0; second < first; ++second) add_pair(first, second);
    }
    add_sums();
    add_ordered();
    add_rapidity_gap();
    add_isolation();
    add_merging_cuts();
    add_decay_windows();
  }

  ProcessCuts take() { return std::move(found_); }

 private:
  const Particle& particle(int index) const { return process_.particle(process_.incoming() + index); }

  OutgoingSet of_kinds(std::string_view kinds) const {
    OutgoingSet set = 0;
    for (int index = 0; index < outgoing_; ++index) {
      if (kinds.find(rules_.kind_of(particle(index))) != std::string_view::npos) set |= 1U << index;
    }
    return set;
  }

  CutSetting limit(const std::string& key) const {
    if (key.empty() || key == ignored_ || (process_.incoming() == 1 && !card_.has(key))) return {key, -1};
    // Photon isolation takes the place of these two.
    if ((key == "pta" || key == "draj") && is_set("ptgmin")) return limit(key == "pta" ? "ptgmin" : "");
    return {key, card_.number(key)};
  }

  CutSetting limit_for(const std::string& key, int pdg, double otherwise = -1) const {
    const std::map<int, double> values = card_.by_particle(key);
    const auto found = values.find(std::abs(pdg));
    return {key, found != values.end() && key != ignored_ ? found->second : otherwise, std::abs(pdg)};
  }

  bool is_set(const std::string& minimum) const { return limit(minimum).value > 0; }

  void record(const CutSetting& setting) {
    if (std::ranges::count(found_.settings, setting) == 0) found_.settings.push_back(setting);
  }

  /// Notes that no event of the process can pass the setting `key`.
  void rule_out(const std::string& key, std::string reason) {
    if (!found_.impassable.empty()) return;
    found_.impassable = key;
    found_.reason = std::move(reason);
  }

  /// For a minimum that MadEvent applies even to a process that has too few of the particles.
  void rule_out_if_set(const std::string& minimum, std::string_view lack) {
    if (is_set(minimum)) rule_out(minimum, fmt::format("no event can pass it, since the process has {}", lack));
  }

  /// With `may_veto`, limits in the wrong order exclude what lies between them.
  void add(Observable observable, OutgoingSet particles, const CutSetting& least, const CutSetting& most, int count = 0,
           bool may_veto = false) {
    if (least.value <= 0 && most.value < 0) return;
    if (least.value > 0) record(least);
    if (most.value >= 0) record(most);
    if (most.value >= 0 && least.value > most.value && !may_veto) {
      rule_out(card_.has(least.name) ? least.name : most.name,
               fmt::format("no event can pass both {} and {}", least.name, most.name));
    }
    found_.cuts.push_back(
        {observable, particles, count, std::max(least.value, 0.0), most.value < 0 ? unbounded : most.value});
  }

  void add(Observable observable, OutgoingSet particles, const std::string& least, const std::string& most,
           int count = 0) {
    add(observable, particles, limit(least), limit(most), count);
  }

  bool is_spared(int index) const { return rules_.spares(process_, process_.incoming() + index); }

  void add_decay_windows() {
    for (const ProcessPart& part : process_.parts()) {
      if (part.parent < 0) continue;
      const Particle& parent = process_.model().particles[part.parent];
      if (parent.width == 0) {
        fail("{} decays in '{}', but has no width; give it one (decay {}) in the parameter card, or Auto", parent.name,
             process_.name(), std::abs(parent.pdg));
      }
      if (ignored_ == "bwcutoff") continue;
      record({"bwcutoff", card_.number("bwcutoff")});
      const DecayWindow window = rules_.window_of(parent);
      found_.cuts.push_back(
          {mass, part.legs >> process_.incoming(), KinematicCut::decay_window, window.least, window.most});
    }
  }

  void add_single(int index) {
    if (is_spared(index)) return;
    const OutgoingSet one = 1U << index;
    if (const std::string x(1, rules_.letter_of(particle(index))); x != " " && x != "n") {
      add(transverse_momentum, one, "pt" + x, "pt" + x + "max");
      add(rapidity, one, "eta" + x + "min", "eta" + x);
      add(energy, one, "e" + x, "e" + x + "max");
    }
    const int pdg = particle(index).pdg;
    add(transverse_momentum, one, limit_for("pt_min_pdg", pdg), limit_for("pt_max_pdg", pdg));
    add(rapidity, one, limit_for("eta_min_pdg", pdg), limit_for("eta_max_pdg", pdg));
    add(energy, one, limit_for("e_min_pdg", pdg), limit_for("e_max_pdg", pdg));
  }

  void add_pair(int first, int second) {
    const OutgoingSet pair = 1U << first | 1U << second;
    const int pdg = particle(first).pdg;
    const bool are_opposite = pdg == -particle(second).pdg;
    const bool is_cut = !is_spared(first) && !is_spared(second);
    const std::string xy = is_cut ? rules_.letters_of(particle(first), particle(second)) : "";
    if (!xy.empty()) add(separation, pair, "dr" + xy, "dr" + xy + "max");
    if (!xy.empty() && xy[0] == xy[1] && (xy != "ll" || are_opposite)) {
      add(mass, pair, limit("mm" + xy), limit("mm" + xy + "max"), 0, true);
    }
    if ((of_kinds("ln") & pair) == pair && ((of_kinds("n") & pair) != 0 || are_opposite)) {
      add(transverse_momentum, pair, "ptllmin", "ptllmax");
    }
    const std::string only_opposite = "mxx_only_part_antipart";
    const bool needs_opposite = limit_for(only_opposite, pdg, limit_for(only_opposite, 0).value).value > 0;
    if (is_cut && (are_opposite || (pdg == particle(second).pdg && !needs_opposite))) {
      add(mass, pair, limit_for("mxx_min_pdg", pdg), limit(""));
    }
  }

  void add_sums() {
    if (process_.incoming() == 2) add(mass, (1U << outgoing_) - 1, "dsqrt_shat", "dsqrt_shatmax");
    if (const OutgoingSet neutrinos = of_kinds("n")) add(transverse_momentum, neutrinos, "misset", "missetmax");
    const OutgoingSet leptons = of_kinds("ln");
    if (leptons != 0) add(mass, leptons, "mmnl", "mmnlmax");
    if (leptons == 0 ||
        (std::has_single_bit(leptons) && particle(std::countr_zero(leptons)).mass < limit("mmnl").value)) {
      rule_out_if_set("mmnl", "no pair of leptons or neutrinos");
    }
    const OutgoingSet partons = of_kinds("jb");
    if (partons != 0) add(scalar_sum, partons, "ihtmin", "ihtmax", outgoing_);
    if (partons == 0) rule_out_if_set("ihtmin", "no jet and no b quark");
    const OutgoingSet jets = of_kinds("j");
    if (jets != 0) add(scalar_sum, jets, "htjmin", "htjmax", outgoing_);
    if (jets == 0) rule_out_if_set("htjmin", "no jet");
    for (int count = 2; count <= std::min(std::popcount(jets), 4); ++count) {
      add(scalar_sum, jets, fmt::format("ht{}min", count), fmt::format("ht{}max", count), count);
    }
  }

  void add_ordered() {
    OutgoingSet heavy = 0;
    for (int index = 0; index < outgoing_; ++index) heavy |= particle(index).mass > 10 ? 1U << index : 0;
    if (heavy != 0) add(ordered_momentum, heavy, "ptheavy", "", 1);
    for (const std::string x : {"j", "b", "a", "l"}) {
      const OutgoingSet set = of_kinds(x);
      if (set != 0) add(ordered_momentum, set, "xpt" + x, "", 1);
      for (int count = 1; count <= 4 && (x == "j" || x == "l"); ++count) {
        const std::string stem = fmt::format("pt{}{}", x, count);
        if (std::popcount(set) >= count) {
          add(ordered_momentum, set, stem + "min", stem + "max", count);
        } else {
          rule_out_if_set(stem + "min", x == "j" ? "too few jets" : "too few charged leptons");
        }
      }
    }
  }

  /// Either cut also puts the two hardest jets in opposite hemispheres.
  void add_rapidity_gap() {
    const OutgoingSet jets = of_kinds("j");
    if (std::popcount(jets) < 2 || !(is_set("xetamin") || is_set("deltaeta"))) return;
    if (is_set("xetamin")) record(limit("xetamin"));
    found_.cuts.push_back({opposite_rapidity, jets, 0, std::max(limit("xetamin").value, 0.0)});
    add(rapidity_gap, jets, "deltaeta", "");
  }

  void add_isolation() {
    for (int photon = 0; photon < outgoing_ && is_set("ptgmin"); ++photon) {
      for (const OutgoingSet others : {of_kinds("j"), card_.flag("isoem") ? of_kinds("al") & ~(1U << photon) : 0}) {
        if (rules_.kind_of(particle(photon)) != 'a' || others == 0) continue;
        found_.cuts.push_back({isolation, others, photon, 0, card_.number("r0gamma"), card_.number("epsgamma"),
                               std::abs(card_.number("xn"))});
        for (const char* key : {"r0gamma", "epsgamma", "xn"}) record({key, card_.number(key)});
        record({"isoem", card_.flag("isoem") ? 1.0 : 0.0});
      }
    }
  }

  /// Those that merging counts as jets. There are none unless one of them is light.
  OutgoingSet merged_particles() const {
    const std::vector<std::int64_t> codes = card_.integers("pdgs_for_merging_cut");
    OutgoingSet set = 0;
    for (int index = 0; index < outgoing_; ++index) {
      if (std::ranges::count(codes, std::abs(particle(index).pdg)) > 0 && !is_spared(index)) set |= 1U << index;
    }
    return ((set & of_kinds("j")) | of_kinds("b")) != 0 ? set : 0;
  }

  void add_durham_cuts(OutgoingSet jets) {
    const CutSetting least = limit("ktdurham");
    const double radius = rules_.has_hadrons() ? card_.number("dparameter") : 0;
    for (OutgoingSet first = jets; first != 0 && radius > 0; first &= first - 1)
      add(transverse_momentum, lowest_of(first), least, limit(""));
    for (OutgoingSet first = jets; first != 0; first &= first - 1) {
      for (OutgoingSet second = first & (first - 1); second != 0; second &= second - 1) {
        const OutgoingSet pair = lowest_of(first) | lowest_of(second);
        add(durham_scale, pair, least, limit(""));
        found_.cuts.back().fraction = radius;
        // The mass that this implies, from 2 (cosh y - cos phi) >= y^2 + (2 phi / pi)^2, tells sampling where to start.
        found_.cuts.push_back({mass, pair, 0, least.value * (radius > 0 ? 2 * radius / std::numbers::pi : 1)});
      }
    }
  }

  void add_lund_cut(OutgoingSet jets) {
    if (outgoing_ == 2 && (jets & of_kinds("jb")) == 3) return add(ordered_momentum, jets, "ptlund", "", 2);
    int flags = 0;
    for (int leg = 0; leg < process_.legs(); ++leg) {
      const int code = std::abs(process_.particle(leg).pdg);
      if (code == 5) flags |= 1 << leg;
      if (code >= 30 && leg >= 2) flags |= 1 << (LundFlags::new_particles + leg - 2);
    }
    add(lund_scale, jets, "ptlund", "", flags);
  }

  void add_merging_cuts() {
    if (is_set("xqcut") && of_kinds("j") != 0) record(limit("xqcut"));
    if (is_set("xmtcentral")) record(limit("xmtcentral"));
    const OutgoingSet jets = is_set("ktdurham") || is_set("ptlund") ? merged_particles() : 0;
    if (jets != 0 && is_set("ktdurham")) add_durham_cuts(jets);
    if (jets != 0 && is_set("ptlund")) add_lund_cut(jets);
  }

  const CutRules& rules_;
  const RunCard& card_;
  const Process& process_;
  std::string_view ignored_;
  int outgoing_;
  ProcessCuts found_;
};

}  // namespace

ProcessCuts CutRules::apply_to(const Process& process, std::string_view ignored) const {
  return CutList(*this, card_, process, ignored).take();
}

bool CutRules::spares(const Process& process, int leg) const {
  const auto has_leg = [&](const ProcessPart& part) { return part.parent >= 0 && (part.legs >> leg & 1) != 0; };
  return std::ranges::any_of(process.parts(), has_leg) && !card_.flag("cut_decays");
}

char CutRules::kind_of(const Particle& particle) const {
  const int code = std::abs(particle.pdg);
  if (code == 21 || code <= jet_flavours_) return 'j';
  if (code <= 5) return 'b';
  if (code >= 11 && code <= 16) return code % 2 == 1 ? 'l' : 'n';
  return code == 22 ? 'a' : ' ';
}

char CutRules::letter_of(const Particle& particle) const { return particle.mass > 20 ? ' ' : kind_of(particle); }

std::string CutRules::letters_of(const Particle& first, const Particle& second) const {
  constexpr std::string_view order = "abjl";
  const auto [lower, upper] = std::minmax({order.find(letter_of(first)), order.find(letter_of(second))});
  return upper == std::string_view::npos ? "" : std::string{order[lower], order[upper]};
}

}  // namespace kaon::detail::events
