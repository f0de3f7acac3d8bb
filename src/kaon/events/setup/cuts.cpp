#include "kaon/events/setup/cuts.hpp"

#include <bit>

namespace kaon::events {
namespace {

using enum Observable;

class CutList {
 public:
  CutList(const CutRules& rules, const RunCard& card, const Process& process)
      : rules_(rules), card_(card), process_(process), outgoing_(process.legs() - process.incoming()) {
    for (int first = 0; first < outgoing_; ++first) add_single(first);
    for (int first = 0; first < outgoing_; ++first) {
      for (int second = 0; second < first; ++second) add_pair(first, second);
    }
    add_sums();
    add_ordered();
    add_isolation();
  }

  std::vector<Cut> take() { return std::move(cuts_); }

 private:
  const Particle& particle(int index) const { return process_.particle(process_.incoming() + index); }
  char letter(int index) const { return rules_.letter_of(particle(index)); }

  Outgoing with_letters(std::string_view letters) const {
    Outgoing set = 0;
    for (int index = 0; index < outgoing_; ++index) {
      if (letters.find(letter(index)) != std::string_view::npos) set |= 1U << index;
    }
    return set;
  }

  /// Negative if there is no such cut.
  double value(const std::string& key) const {
    if (key.empty() || (process_.incoming() == 1 && !card_.has(key))) return -1;
    const bool is_isolated = (key == "pta" || key == "draj") && value("ptgmin") > 0;
    return !is_isolated ? card_.number(key) : key == "pta" ? value("ptgmin") : -1;
  }

  double value_for(const std::string& key, int pdg, double otherwise = -1) const {
    const std::map<int, double> values = card_.by_particle(key);
    const auto found = values.find(std::abs(pdg));
    return found != values.end() ? found->second : otherwise;
  }

  void add(Observable observable, Outgoing particles, double least, double most, int count = 0) {
    if (least <= 0 && most < 0) return;
    cuts_.push_back({observable, particles, count, std::max(least, 0.0), most < 0 ? unbounded : most});
  }

  void add(Observable observable, Outgoing particles, const std::string& least, const std::string& most,
           int count = 0) {
    if (observable != mass && value(most) >= 0 && value(least) > value(most)) {
      card_.refuse(card_.has(least) ? least : most, fmt::format("no event can pass both {} and {}", least, most));
    }
    add(observable, particles, value(least), value(most), count);
  }

  void add_single(int index) {
    const Outgoing one = 1U << index;
    if ((with_letters("jbal") & one) != 0) {
      const std::string x(1, letter(index));
      add(transverse_momentum, one, "pt" + x, "pt" + x + "max");
      add(rapidity, one, "eta" + x + "min", "eta" + x);
      add(energy, one, "e" + x, "e" + x + "max");
    }
    const int pdg = particle(index).pdg;
    add(transverse_momentum, one, value_for("pt_min_pdg", pdg), value_for("pt_max_pdg", pdg));
    add(rapidity, one, value_for("eta_min_pdg", pdg), value_for("eta_max_pdg", pdg));
    add(energy, one, value_for("e_min_pdg", pdg), value_for("e_max_pdg", pdg));
  }

  void add_pair(int first, int second) {
    const Outgoing pair = 1U << first | 1U << second;
    const int pdg = particle(first).pdg;
    const bool are_opposite = pdg == -particle(second).pdg;
    const std::string xy = rules_.letters_of(particle(first), particle(second));
    if (!xy.empty()) add(separation, pair, "dr" + xy, "dr" + xy + "max");
    if (!xy.empty() && xy[0] == xy[1] && (xy != "ll" || are_opposite)) add(mass, pair, "mm" + xy, "mm" + xy + "max");
    if ((with_letters("ln") & pair) == pair && (xy != "ll" || are_opposite)) {
      add(transverse_momentum, pair, "ptllmin", "ptllmax");
    }
    const bool needs_opposite = value_for("mxx_only_part_antipart", pdg, value_for("mxx_only_part_antipart", 0)) > 0;
    if (are_opposite || (pdg == particle(second).pdg && !needs_opposite)) {
      add(mass, pair, value_for("mxx_min_pdg", pdg), -1);
    }
  }

  void add_sums() {
    if (process_.incoming() == 2) add(mass, (1U << outgoing_) - 1, "dsqrt_shat", "dsqrt_shatmax");
    if (const Outgoing neutrinos = with_letters("n")) add(transverse_momentum, neutrinos, "misset", "missetmax");
    if (const Outgoing leptons = with_letters("ln")) add(mass, leptons, "mmnl", "mmnlmax");
    if (const Outgoing partons = with_letters("jb")) add(scalar_sum, partons, "ihtmin", "ihtmax", outgoing_);
    const Outgoing jets = with_letters("j");
    if (jets != 0) add(scalar_sum, jets, "htjmin", "htjmax", outgoing_);
    for (int count = 2; count <= std::min(std::popcount(jets), 4); ++count) {
      add(scalar_sum, jets, fmt::format("ht{}min", count), fmt::format("ht{}max", count), count);
    }
  }

  void add_ordered() {
    Outgoing heavy = 0;
    for (int index = 0; index < outgoing_; ++index) heavy |= particle(index).mass > 10 ? 1U << index : 0;
    if (heavy != 0) add(ordered_momentum, heavy, "ptheavy", "", 1);
    for (const std::string x : {"j", "b", "a", "l"}) {
      const Outgoing set = with_letters(x);
      add_ordered(set, "xpt" + x, "", 1);
      for (int count = 1; count <= 4 && (x == "j" || x == "l"); ++count) {
        add_ordered(set, fmt::format("pt{}{}min", x, count), fmt::format("pt{}{}max", x, count), count);
      }
    }
    const Outgoing jets = with_letters("j");
    if (std::popcount(jets) < 2 || (value("xetamin") <= 0 && value("deltaeta") <= 0)) return;
    cuts_.push_back({opposite_rapidity, jets, 0, std::max(value("xetamin"), 0.0)});
    add(rapidity_gap, jets, "deltaeta", "");
  }

  void add_ordered(Outgoing set, const std::string& least, const std::string& most, int count) {
    if (std::popcount(set) < count && value(least) > 0) {
      card_.refuse(least, fmt::format("'{}' has too few such particles to pass it", process_.name()));
    }
    if (std::popcount(set) >= count) add(ordered_momentum, set, least, most, count);
  }

  void add_isolation() {
    for (int photon = 0; photon < outgoing_ && value("ptgmin") > 0; ++photon) {
      for (const Outgoing others :
           {with_letters("j"), card_.flag("isoem") ? with_letters("al") & ~(1U << photon) : 0}) {
        if (letter(photon) != 'a' || others == 0) continue;
        cuts_.push_back({isolation, others, photon, 0, card_.number("r0gamma"), card_.number("epsgamma"),
                         std::abs(card_.number("xn"))});
      }
    }
  }

  const CutRules& rules_;
  const RunCard& card_;
  const Process& process_;
  int outgoing_;
  std::vector<Cut> cuts_;
};

}  // namespace

std::vector<Cut> CutRules::cuts_for(const Process& process) const { return CutList(*this, card_, process).take(); }

char CutRules::letter_of(const Particle& particle) const {
  const int code = std::abs(particle.pdg);
  if (particle.mass > 20) return ' ';
  if (code == 21 || code <= jet_flavours_) return 'j';
  if (code <= 5) return 'b';
  if (code >= 11 && code <= 16) return code % 2 == 1 ? 'l' : 'n';
  return code == 22 ? 'a' : ' ';
}

std::string CutRules::letters_of(const Particle& first, const Particle& second) const {
  constexpr std::string_view order = "abjl";
  const auto [lower, upper] = std::minmax({order.find(letter_of(first)), order.find(letter_of(second))});
  return upper == std::string_view::npos ? "" : std::string{order[lower], order[upper]};
}

}  // namespace kaon::events
