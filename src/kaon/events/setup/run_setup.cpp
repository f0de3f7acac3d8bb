#include "kaon/events/setup/run_setup.hpp"

#include <algorithm>
#include <cmath>

#include "kaon/core/text.hpp"
#include "kaon/events/setup/bounds.hpp"

namespace kaon::events {
namespace {

constexpr std::string_view beam_numbers[] = {"1", "2"};
std::string for_beam(std::string_view key, int beam) { return fmt::format("{}{}", key, beam_numbers[beam]); }

class Resolver {
 public:
  Resolver(RunSetup& setup, const ProcessPattern& pattern, const GeneratorOptions& options)
      : setup_(setup), beams_(setup.beams), pattern_(pattern), options_(options), card_(options.run_card) {}

  void choose_beams() {
    if (setup_.is_decay) {
      const Particle& mother = beam_particle(0);
      beams_.pdg[0] = mother.pdg;
      beams_.energy[0] = mother.mass;
      beams_.s = mother.mass * mother.mass;
      if (options_.sqrt_s || !options_.pdf.empty()) notice("a decay is at rest, so --sqrt-s and --pdf have no effect");
      return;
    }
    for (const int beam : {0, 1}) beams_.hadron[beam] = hadron_of(beam);
    if (!options_.pdf.empty() && beams_.hadron[0] == 0 && beams_.hadron[1] == 0) {
      if (!is_parton(0) && !is_parton(1))
        fail("--pdf is for protons, but '{}' has no partons as beams", setup_.process);
      notice("--pdf overrides lpp1 = lpp2 = 0: partons come from protons");
      for (const int beam : {0, 1}) beams_.hadron[beam] = is_parton(beam) ? 1 : 0;
    }
    for (const int beam : {0, 1}) {
      const ProcessPattern::Leg& leg = pattern_.legs()[beam];
      if (beams_.hadron[beam] == 0 && leg.particles.size() > 1) {
        fail("a beam of {} {}", quote(leg.name),
             !is_parton(beam)                   ? "must be one particle"
             : card_.has(for_beam("lpp", beam)) ? fmt::format("needs a PDF, but lpp{} is 0", beam + 1)
                                                : "needs a PDF; name one with --pdf");
      }
      beams_.pdg[beam] = beams_.hadron[beam] != 0 ? 2212 * beams_.hadron[beam] : beam_particle(beam).pdg;
      beams_.hadrons += std::abs(beams_.hadron[beam]);
    }
    if (pattern_.legs().size() == 3 && beams_.hadrons == 0) {
      fail("'{}' has one outgoing particle, and so no cross section at a fixed energy; it needs --pdf", setup_.process);
    }
    if (pattern_.legs().size() == 3 && pattern_.model().particles[pattern_.legs()[2].particles[0]].mass == 0) {
      fail("'{}' has no phase space: a single outgoing particle must be massive", setup_.process);
    }
    choose_energies();
  }

  void read_pdf(const Communicator& communicator) {
    if (beams_.hadrons == 0) return;
    const std::string key = pdf_key();
    const std::string label = card_.word(key);
    const std::map<std::string, std::string> built_in{{"nn23lo1", "NNPDF23_lo_as_0130_qed"},
                                                      {"nn23lo", "NNPDF23_lo_as_0119_qed"},
                                                      {"nn23nlo", "NNPDF23_nlo_as_0119_qed"},
                                                      {"cteq6l1", "cteq6l1"},
                                                      {"lhapdf", std::to_string(card_.integer("lhaid"))}};
    const std::string named = built_in.contains(label) ? built_in.at(label) : label;
    if (options_.pdf.empty() && !PdfSet::exists(communicator, named)) {
      card_.refuse(key, fmt::format("the set {} is not in LHAPDF_DATA_PATH; name a PDF with --pdf, or set lpp1 and "
                                    "lpp2 to 0 for beams of partons",
                                    quote(named)));
    }
    const PdfSet& pdf = setup_.pdf.emplace(PdfSet::read(communicator, options_.pdf.empty() ? named : options_.pdf));
    if (!options_.pdf.empty() && card_.has(key) && pdf.path.find(named) == std::string::npos &&
        named != std::to_string(pdf.id)) {
      notice(fmt::format("--pdf overrides the run card's set, {}", quote(named)));
    }
    for (const int beam : {0, 1}) {
      const Particle& parton = beam_particle(beam);
      if (beams_.hadron[beam] != 0 && !pdf.has_parton(parton_of(parton.pdg))) {
        fail("{} has no density for {}", pdf.path, quote(parton.name));
      }
    }
  }

  void choose_scales(double z_mass) {
    Scales& scales = setup_.scales;
    if (options_.scale) {
      scales.renormalisation = scales.factorisation[0] = scales.factorisation[1] = *options_.scale;
      if (card_.number("scalefact") != 1) notice("scalefact has no effect on a fixed scale");
      return;
    }
    const std::int64_t choice = card_.integer("dynamical_scale_choice");
    if (choice != -1 && (choice < 1 || choice > 4))
      card_.refuse("dynamical_scale_choice", "the choices are -1 and 1 to 4");
    if (choice > 0) scales.dynamic = static_cast<DynamicScale>(choice);
    scales.dynamic_factor = positive("scalefact");
    const double otherwise = choice > 0 || setup_.pdf ? 0 : scales.dynamic_factor * z_mass;
    bool uses_default = false;
    const auto scale = [&](const std::string& is_fixed, const std::string& key) {
      if (card_.flag(is_fixed)) return positive(key);
      if (card_.number(key) != RunCard().number(key))
        notice(fmt::format("{} has no effect unless {} is True", key, is_fixed));
      uses_default = true;
      return otherwise;
    };
    scales.renormalisation = scale("fixed_ren_scale", "scale");
    for (const int beam : {0, 1}) {
      const std::string own = for_beam("fixed_fac_scale", beam);
      scales.factorisation[beam] =
          beams_.hadron[beam] == 0 ? scales.renormalisation
                                   : scale(card_.has(own) ? own : "fixed_fac_scale", for_beam("dsqrt_q2fact", beam));
    }
    if (uses_default && choice == -1 && card_.has("dynamical_scale_choice")) {
      notice(fmt::format("dynamical_scale_choice = -1 asks for MadGraph's clustering scale; {} is used instead",
                         setup_.pdf ? "half the sum of transverse masses" : "the Z mass"));
    }
  }

  void note_extrapolation() {
    if (!setup_.pdf) return;
    const PdfSet& pdf = *setup_.pdf;
    if (pdf.info.has("Extrapolator") && pdf.info.word("Extrapolator") != "continuation") {
      notice(fmt::format("the PDF asks for the extrapolator {}; beyond its grid, continuation is used instead",
                         quote(pdf.info.word("Extrapolator"))));
    }
    const double lowest = std::exp(pdf.knots[pdf.subgrids[0].first_scale] / 2);
    const double highest = std::exp(pdf.knots.back() / 2);
    for (const int beam : {0, 1}) {
      const double scale = setup_.scales.factorisation[beam];
      if (beams_.hadron[beam] == 0 || scale == 0 || (scale > 0.999 * lowest && scale < 1.001 * highest)) continue;
      return notice(fmt::format("warning: the PDF's grid runs from {:g} to {:g} GeV, so it is extrapolated to {:g} GeV",
                                lowest, highest, scale));
    }
  }

  void choose_coupling(double z_mass) {
    std::optional<StrongCoupling> chosen;
    if (options_.alpha_s) {
      chosen = StrongCoupling::fixed(*options_.alpha_s);
    } else if (setup_.pdf) {
      chosen = StrongCoupling::of_set(setup_.pdf->info);
    }
    const double of_card = pattern_.model().alpha_s;
    if (!chosen && setup_.pdf) {
      notice(
          fmt::format("warning: no .info file gives the PDF's strong coupling, so alpha_s runs from the parameter "
                      "card's {}; if the set was fitted with another, use --alpha-s or --card",
                      of_card));
    }
    setup_.coupling = chosen ? *chosen : StrongCoupling::running_from(of_card, z_mass);
  }

  void choose_events() {
    for (const char* key : {"nevents", "iseed", "bwcutoff"}) {
      if (card_.number(key) < 0) card_.refuse(key, "it must not be negative");
    }
    setup_.events = options_.events.value_or(card_.integer("nevents"));
    setup_.seed = options_.seed.value_or(std::max<std::int64_t>(card_.integer("iseed"), 1));
    setup_.resonance_window = card_.number("bwcutoff");
    const std::string norm = card_.word("event_norm");
    if (norm != "average" && norm != "sum" && norm != "unity")
      card_.refuse("event_norm", "the choices are average, sum and unity");
    setup_.norm = norm == "average" ? EventNorm::average : norm == "sum" ? EventNorm::sum : EventNorm::unity;
    if (card_.flag("use_syst")) {
      notice("use_syst asks for scale and PDF variations; each event has its central weight alone instead");
    }
  }

 private:
  void notice(std::string text) { setup_.notices.push_back(std::move(text)); }

  const Particle& beam_particle(int beam) const {
    return pattern_.model().particles[pattern_.legs()[beam].particles[0]];
  }
  bool is_parton(int beam) const { return parton_of(beam_particle(beam).pdg) >= 0; }

  double positive(const std::string& key) const {
    if (card_.number(key) <= 0) card_.refuse(key, "it must be positive");
    return card_.number(key);
  }

  int hadron_of(int beam) {
    const std::string key = for_beam("lpp", beam);
    if (!card_.has(key)) return is_parton(beam) && !options_.pdf.empty() ? 1 : 0;
    const auto kind = card_.integer(key);
    if (std::abs(kind) > 1)
      card_.refuse(key, "only fixed energies (0), protons (1) and antiprotons (-1) are supported");
    if (kind == 0 || is_parton(beam)) return static_cast<int>(kind);
    notice(fmt::format("{} = {} asks for a hadron; a beam of {} is used instead", key, kind, beam_particle(beam).name));
    return 0;
  }

  std::string pdf_key() const {
    if (beams_.hadrons == 2 && card_.has("pdlabel1") && card_.has("pdlabel2") &&
        card_.word("pdlabel1") != card_.word("pdlabel2")) {
      card_.refuse("pdlabel2", "a different PDF for each beam is not supported");
    }
    const std::string own = for_beam("pdlabel", beams_.hadron[0] != 0 ? 0 : 1);
    return card_.has(own) ? own : "pdlabel";
  }

  void choose_energies() {
    // A hadron's mass is neglected.
    const auto mass = [&](int beam) { return beams_.hadron[beam] != 0 ? 0 : beam_particle(beam).mass; };
    if (options_.sqrt_s) {
      const double total = *options_.sqrt_s;
      if (total <= mass(0) + mass(1)) fail("--sqrt-s {} is not above the beams' masses", total);
      beams_.s = total * total;
      beams_.energy[0] = (total + (mass(0) * mass(0) - mass(1) * mass(1)) / total) / 2;
      beams_.energy[1] = total - beams_.energy[0];
      return;
    }
    if (!card_.has("ebeam1") || !card_.has("ebeam2")) fail("give the energy with --sqrt-s, or with ebeam1 and ebeam2");
    double forward = 0;
    double backward = 0;
    for (const int beam : {0, 1}) {
      const double energy = beams_.energy[beam] = positive(for_beam("ebeam", beam));
      if (energy < mass(beam) || energy > 1e12)
        card_.refuse(for_beam("ebeam", beam), "it must lie between the particle's mass and 1e12 GeV");
      const double along = energy + std::sqrt(energy * energy - mass(beam) * mass(beam));
      (beam == 0 ? forward : backward) += along;
      (beam == 0 ? backward : forward) += mass(beam) * mass(beam) / along;
    }
    beams_.s = forward * backward;
    beams_.rapidity = std::log(forward / backward) / 2;
  }

  RunSetup& setup_;
  Beams& beams_;
  const ProcessPattern& pattern_;
  const GeneratorOptions& options_;
  const RunCard& card_;
};

void check(const GeneratorOptions& options) {
  const auto require = [](std::string_view name, std::optional<double> value, double most) {
    if (value && !(*value > 0 && *value <= most))
      fail("{} must be above 0 and at most {:g}, not {}", name, most, *value);
  };
  require("--sqrt-s", options.sqrt_s, 1e12);
  require("--scale", options.scale, 1e12);
  require("--alpha-s", options.alpha_s, 10);
  require("--rtol", options.relative_tolerance, 1);
  const RunCard& card = options.run_card;
  card.require_supported();
  if (card.integer("maxjetflavor") < 0 || card.integer("maxjetflavor") > 5)
    card.refuse("maxjetflavor", "the choices are 0 to 5");
}

void drop_closed_groups(RunSetup& setup) {
  double threshold = unbounded;
  std::erase_if(setup.groups, [&](const SubprocessGroup& group) {
    const double least = Bounds(group).least_mass(group.all());
    threshold = std::min(threshold, least);
    return least * least >= setup.beams.s;
  });
  if (!setup.groups.empty()) return;
  fail("'{}' needs more than {:.6g} GeV for its masses and cuts, and has {:.6g} GeV", setup.process, threshold,
       std::sqrt(setup.beams.s));
}

}  // namespace

RunSetup::RunSetup(const Communicator& communicator, std::string_view process_text, const ParamCard& card,
                   const GeneratorOptions& options)
    : relative_tolerance(options.relative_tolerance), notices(options.run_card.notices()) {
  check(options);
  const Model model = standard_model(card);
  const auto mass_of = [&](int pdg) { return std::ranges::find(model.particles, pdg, &Particle::pdg)->mass; };
  jet_flavours = static_cast<int>(options.run_card.integer("maxjetflavor"));
  const ProcessPattern pattern(model, process_text, jet_flavours == 5 && mass_of(5) == 0 ? 5 : 4);
  process = pattern.name();
  is_decay = pattern.incoming() == 1;
  alpha_qed = 1 / card.get("sminputs", 1, "aEWM1");
  // MadGraph's default where bottom quarks collide.
  for (int beam = 0; beam < 2 && !is_decay && !options.run_card.has("maxjetflavor"); ++beam) {
    if (std::abs(model.particles[pattern.legs()[beam].particles[0]].pdg) == 5) jet_flavours = 5;
  }

  Resolver resolver(*this, pattern, options);
  resolver.choose_beams();
  resolver.read_pdf(communicator);
  resolver.choose_scales(mass_of(23));
  resolver.note_extrapolation();
  resolver.choose_coupling(mass_of(23));
  resolver.choose_events();
  const bool mirror = beams.hadrons == 2 && beams.rapidity == 0 && scales.factorisation[0] == scales.factorisation[1];
  groups = group_subprocesses(pattern, CutRules(options.run_card, jet_flavours), mirror);
  drop_closed_groups(*this);
}

}  // namespace kaon::events
