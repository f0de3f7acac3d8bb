#include <cmath>

#include "kaon/events/pdf/table_ranges.hpp"
#include "kaon/events/setup/setup_steps.hpp"

namespace kaon::detail::events {
namespace {

/// The value of dynamical_scale_choice beside those of DynamicScale.
constexpr int parents_mass = 5;

double positive(const RunCard& card, const std::string& key) {
  if (card.number(key) <= 0) card.refuse(key, "it must be positive");
  return card.number(key);
}

/// Colourless beams do not radiate gluons, so momentum across their axis says nothing of how hard a collision is:
/// the quarks of e+ e- > u u~ shower from the full energy at any angle.
DynamicScale default_scale(const RunSetup& setup, const ProcessPattern& pattern) {
  const auto is_colourless = [&](int beam) { return first_particle(pattern, beam).colour == Colour::singlet; };
  return setup.beams.hadrons == 0 && is_colourless(0) && is_colourless(1) ? DynamicScale::partonic_energy
                                                                          : DynamicScale::half_transverse_mass;
}

void note_idle_choice(RunSetup& setup, std::int64_t choice) {
  if (setup.is_decay && choice > 0 && choice < static_cast<int>(DynamicScale::partonic_energy)) {
    setup.notices.push_back(
        fmt::format("dynamical_scale_choice = {} has no effect on a decay, whose scale is the parent's mass", choice));
  }
}

DynamicScale dynamic_scale_of(const RunSetup& setup, const ProcessPattern& pattern) {
  const RunCard& card = setup.run_card;
  const std::int64_t choice = card.integer("dynamical_scale_choice");
  const bool is_known = choice == static_cast<int>(DynamicScale::clustering) ||
                        (choice >= 1 && choice < parents_mass) || (choice == parents_mass && setup.is_decay);
  if (!is_known) card.refuse("dynamical_scale_choice", "the choices are -1 and 1 to 4, and 5 for a decay");
  if (setup.is_decay) return DynamicScale::partonic_energy;
  const bool is_madgraphs = card.has("dynamical_scale_choice") || !card.text().empty() || card.integer("ickkw") > 0;
  return is_madgraphs ? static_cast<DynamicScale>(choice) : default_scale(setup, pattern);
}

/// Returns whether any of the scales is dynamic.
bool read_scales(RunSetup& setup, const ProcessPattern& pattern) {
  const RunCard& card = setup.run_card;
  Scales& scales = setup.scales;
  scales.dynamic = dynamic_scale_of(setup, pattern);
  scales.dynamic_factor = positive(card, "scalefact");
  // Without hadrons the partons' energy is the same in every event, so that scale is known now.
  const bool is_constant = setup.beams.hadrons == 0 && scales.dynamic == DynamicScale::partonic_energy;
  bool has_dynamic_scale = false;
  const auto scale = [&](const std::string& is_fixed, const std::string& key) {
    if (card.flag(is_fixed)) return positive(card, key);
    if (card.number(key) != RunCard().number(key)) {
      setup.notices.push_back(fmt::format("{} has no effect unless {} is True", key, is_fixed));
    }
    has_dynamic_scale = true;
    return is_constant ? scales.dynamic_factor * std::sqrt(setup.beams.s) : 0;
  };
  scales.renormalisation = scale("fixed_ren_scale", "scale");
  // Without any hadron, the factorisation scales still tell a shower where to start.
  for (const int beam : {0, 1}) {
    if (setup.beams.hadron[beam] == 0 && setup.beams.hadrons > 0) continue;
    const std::string own = for_beam("fixed_fac_scale", beam);
    scales.factorisation[beam] = scale(card.has(own) ? own : "fixed_fac_scale", for_beam("dsqrt_q2fact", beam));
  }
  return has_dynamic_scale;
}

}  // namespace

void choose_scales(RunSetup& setup, const ProcessPattern& pattern, const GeneratorOptions& options) {
  const RunCard& card = setup.run_card;
  if (options.scale) {
    setup.scales.renormalisation = setup.scales.factorisation[0] = setup.scales.factorisation[1] = *options.scale;
  }
  const bool has_dynamic_scale = !options.scale && read_scales(setup, pattern);
  if (has_dynamic_scale && card.has("dynamical_scale_choice")) {
    note_idle_choice(setup, card.integer("dynamical_scale_choice"));
  }
  if (!has_dynamic_scale && card.number("scalefact") != 1) {
    setup.notices.emplace_back("scalefact has no effect on a fixed scale");
  }
}

void check_fixed_scales(RunSetup& setup) {
  const auto is_beyond = [](double scale, const ScaleRange& range) {
    return scale > 0 && (scale < range.least || scale > range.most);
  };
  for (const int beam : {0, 1}) {
    const double scale = setup.scales.factorisation[beam];
    if (setup.beams.hadron[beam] == 0 || !is_beyond(scale, pdf_range(*setup.pdf))) continue;
    return setup.notices.push_back(beyond_pdf_scales_warning(*setup.pdf, fmt::format("to {:g} GeV", scale)));
  }
  const double scale = setup.scales.renormalisation;
  if (is_beyond(scale, coupling_range(setup.coupling, setup.groups[0].process))) {
    setup.notices.push_back(beyond_coupling_warning(setup.coupling, fmt::format("to {:g} GeV", scale)));
  }
}

}  // namespace kaon::detail::events
