#include <algorithm>
#include <cmath>

#include "kaon/core/text/text.hpp"
#include "kaon/events/kinematics/square.hpp"
#include "kaon/events/setup/setup_steps.hpp"

namespace kaon::detail::events {
namespace {

/// MadEvent's value, in GeV.
constexpr double proton_mass = 0.938;

class BeamChoice {
 public:
  BeamChoice(RunSetup& setup, const ProcessPattern& pattern, const GeneratorOptions& options)
      : setup_(setup), beams_(setup.beams), pattern_(pattern), options_(options), card_(setup.run_card) {}

  void choose_parent() {
    const Particle& parent = particle(0);
    beams_.pdg[0] = parent.pdg;
    beams_.energy[0] = parent.mass;
    beams_.s = square(parent.mass);
    if (options_.sqrt_s || !options_.pdf.empty()) {
      setup_.notices.emplace_back("a decay is at rest, so --sqrt-s and --pdf have no effect");
    }
  }

  void choose_particles() {
    for (const int beam : {0, 1}) beams_.hadron[beam] = hadron_of(beam);
    if (!options_.pdf.empty() && beams_.hadron[0] == 0 && beams_.hadron[1] == 0) {
      if (!is_parton(0) && !is_parton(1))
        fail("--pdf is for protons, but '{}' has no partons as beams", setup_.process);
      setup_.notices.emplace_back("--pdf overrides lpp1 = lpp2 = 0: partons come from protons");
      for (const int beam : {0, 1}) beams_.hadron[beam] = is_parton(beam) ? 1 : 0;
    }
    for (const int beam : {0, 1}) {
      const amplitude::ParticleWord& leg = pattern_.legs()[beam];
      if (beams_.hadron[beam] == 0 && leg.particles.size() > 1) {
        fail("a beam of {} {}", quote(leg.name),
             !is_parton(beam)                   ? "must be one particle"
             : card_.has(for_beam("lpp", beam)) ? fmt::format("needs a PDF, but lpp{} is 0", beam + 1)
                                                : "needs a PDF; name one with --pdf");
      }
      beams_.pdg[beam] = beams_.hadron[beam] != 0 ? 2212 * beams_.hadron[beam] : particle(beam).pdg;
      beams_.hadrons += std::abs(beams_.hadron[beam]);
    }
    if (pattern_.has_one_outgoing() && beams_.hadrons == 0) {
      fail("'{}' has one outgoing particle, and so no cross section at a fixed energy; it needs --pdf", setup_.process);
    }
    if (pattern_.has_one_outgoing() && particle(2).mass == 0) {
      fail("'{}' has no phase space: a single outgoing particle must be massive", setup_.process);
    }
  }

  /// In this frame a hadron is fast, and its mass is neglected.
  void share_energy(double total) {
    const auto mass = [&](int beam) { return beams_.hadron[beam] != 0 ? 0 : particle(beam).mass; };
    if (total <= mass(0) + mass(1)) fail("--sqrt-s {} is not above the beams' masses", total);
    beams_.s = total * total;
    beams_.energy[0] = (total + (square(mass(0)) - square(mass(1))) / total) / 2;
    beams_.energy[1] = total - beams_.energy[0];
  }

  /// A hadron's mass counts here, since it may be a target at rest.
  void read_energies() {
    if (!card_.has("ebeam1") || !card_.has("ebeam2")) fail("give the energy with --sqrt-s, or with ebeam1 and ebeam2");
    // The total momentum's light-cone components, E + pz and E - pz.
    double components[2] = {};
    for (const int beam : {0, 1}) {
      const bool is_hadron = beams_.hadron[beam] != 0;
      const double mass = is_hadron ? proton_mass : particle(beam).mass;
      const std::string key = for_beam("ebeam", beam);
      const double energy = beams_.energy[beam] = is_hadron && card_.number(key) == 0 ? mass : card_.number(key);
      if (energy <= 0 || energy < mass || energy > 1e12) {
        card_.refuse(key, "it must be positive, and lie between the particle's mass and 1e12 GeV");
      }
      const double along = energy + std::sqrt((energy - mass) * (energy + mass));
      components[beam] += along;
      // A lone hadron's small component would end up in the other beam, whose energy is fixed.
      if (!is_hadron || beams_.hadrons == 2) components[1 - beam] += square(mass) / along;
    }
    const bool is_at_rest = components[0] == components[1];
    beams_.s = is_at_rest ? square(beams_.energy[0] + beams_.energy[1]) : components[0] * components[1];
    beams_.rapidity = std::log(components[0] / components[1]) / 2;
  }

 private:
  const Particle& particle(int leg) const { return first_particle(pattern_, leg); }
  bool is_parton(int beam) const {
    return std::ranges::all_of(pattern_.legs()[beam].particles,
                               [&](int member) { return parton_of(pattern_.model().particles[member].pdg) >= 0; });
  }

  int hadron_of(int beam) {
    const std::string key = for_beam("lpp", beam);
    if (!card_.has(key)) return is_parton(beam) && !options_.pdf.empty() ? 1 : 0;
    const auto kind = card_.integer(key);
    if (std::abs(kind) > 1)
      card_.refuse(key, "only fixed energies (0), protons (1) and antiprotons (-1) are supported");
    if (kind == 0 || is_parton(beam)) return static_cast<int>(kind);
    // MadGraph's own sets hold only partons, so with them this line can only be left over from another process.
    const std::string label = card_.has(for_beam("pdlabel", beam)) ? for_beam("pdlabel", beam) : "pdlabel";
    if (card_.word(label) == "lhapdf") {
      card_.refuse(key, fmt::format("a density of {} in a hadron is not supported; 0 asks for a beam of them",
                                    particle(beam).name));
    }
    setup_.notices.push_back(
        fmt::format("{} = {} asks for a hadron; a beam of {} is used instead", key, kind, particle(beam).name));
    return 0;
  }

  RunSetup& setup_;
  Beams& beams_;
  const ProcessPattern& pattern_;
  const GeneratorOptions& options_;
  const RunCard& card_;
};

}  // namespace

void choose_beams(RunSetup& setup, const ProcessPattern& pattern, const GeneratorOptions& options) {
  BeamChoice choice(setup, pattern, options);
  if (setup.is_decay) return choice.choose_parent();
  choice.choose_particles();
  if (options.sqrt_s) return choice.share_energy(*options.sqrt_s);
  choice.read_energies();
}

}  // namespace kaon::detail::events
