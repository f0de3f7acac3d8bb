#include "kaon/amplitude/recursion/widths.hpp"

#include <algorithm>

namespace kaon::detail::amplitude {
namespace {

constexpr int z_code = 23;
constexpr int w_code = 24;
constexpr int higgs_code = 25;

/// Further below its threshold than this many widths, a particle's width changes its propagator by less than 0.3%.
constexpr double widths_to_threshold = 10;

}  // namespace

Widths::Widths(const Process& process, const Diagrams& diagrams, TChannelWidths scheme)
    : process_(process), scheme_(scheme) {
  if (!is_gauge_invariant()) return;
  std::set<int> external;
  for (int leg = 0; leg < process.legs(); ++leg) external.insert(std::abs(process.particle(leg).pdg));
  for (const Current& current : diagrams.currents) {
    if (!current.has_propagator() || !is_resonant(current)) continue;
    const Particle& particle = particle_of(current);
    narrowest_peak_ = std::min(narrowest_peak_, particle.mass * particle.width);
    if (external.contains(std::abs(particle.pdg))) {
      has_mixed_line_ = true;
    } else {
      relative_widths_[std::abs(particle.pdg)] = particle.width / particle.mass;
    }
  }
  share_width_among_weak_bosons(external);
}

// At high energies, longitudinal bosons' amplitudes cancel only if mu_W / mu_Z is the cosine in the couplings. That is
// real, so W and Z need the same Gamma / M. Resonant Z propagators keep their own, which no charge forbids.
void Widths::share_width_among_weak_bosons(const std::set<int>& external) {
  const bool has_external_boson = external.contains(w_code) || external.contains(z_code);
  const double shared = relative_widths_.contains(w_code) ? relative_widths_[w_code]
                        : has_external_boson              ? 0
                                                          : relative_widths_[z_code];
  relative_widths_[w_code] = relative_widths_[z_code] = shared;
}

bool Widths::is_spacelike(const Current& current) const {
  return process_.incoming() == 2 && has_leg(current.legs, 0) != has_leg(current.legs, 1);
}

LegSet Widths::products(const Current& current) const { return without_first_leg(process_, current.legs); }

bool Widths::is_resonant(const Current& current) const {
  const Particle& particle = particle_of(current);
  if (particle.width == 0 || is_spacelike(current)) return false;
  if (process_.decay_to(current.legs) != nullptr) return true;
  if (process_.incoming() == 1 && process_.particle(0).mass < particle.mass - widths_to_threshold * particle.width)
    return false;
  const int itself = process_.model().particles[particle_away_from_first_leg(process_, current)].pdg;
  const LegSet decay = products(current);
  // The incoming particles limit its mass if it has all their momentum, or if it comes from a decay.
  const bool follows_incoming = process_.incoming() == 1 || size_of(decay) == process_.legs() - 2;
  double thresholds[2] = {};
  for (int leg = 0; leg < process_.legs(); ++leg) {
    const bool is_incoming = leg < process_.incoming();
    if (is_incoming ? !follows_incoming : !has_leg(decay, leg)) continue;
    const Particle& other = process_.particle(leg);
    if (other.pdg == itself) return false;
    if (!is_incoming || process_.incoming() == 2) thresholds[is_incoming ? 0 : 1] += other.mass;
  }
  return std::max(thresholds[0], thresholds[1]) < particle.mass + widths_to_threshold * particle.width;
}

double Widths::of(const Current& current) const {
  const Particle& particle = particle_of(current);
  if (process_.model().has_complex_masses) return particle.width;
  if (!is_gauge_invariant()) return scheme_ == TChannelWidths::zero && is_spacelike(current) ? 0 : particle.width;
  if (is_resonant(current)) return particle.width;
  const auto found = relative_widths_.find(std::abs(particle.pdg));
  return found == relative_widths_.end() ? 0 : found->second * particle.mass;
}

std::complex<double> Widths::mass_ratio(int pdg) const {
  const auto found = relative_widths_.find(std::abs(pdg));
  return found == relative_widths_.end() ? 1 : std::sqrt(std::complex(1.0, -found->second));
}

// With n Higgs bosons, a vertex goes with mu_f / v for a fermion, and with mu^2 / v^n for a weak boson. Among
// themselves they go with mu_h^2 / v^(n - 2). The vacuum expectation value v = 2 mu_W / g is complex, too.
std::complex<double> Widths::coupling_factor(const Vertex& vertex) const {
  const auto is_standard = [&](int index) {
    const Particle& particle = process_.model().particles[index];
    const int code = std::abs(particle.pdg);
    return particle.spin == Spin::fermion ? code <= 16 : code == higgs_code || code == w_code || code == z_code;
  };
  if (process_.model().has_complex_masses || !std::ranges::all_of(vertex.particles, is_standard)) return 1;
  const std::complex<double> vacuum = mass_ratio(w_code);
  const bool is_cubic = vertex.particles.size() == 3;
  switch (vertex.lorentz) {
    case Lorentz::ffs: return mass_ratio(process_.model().particles[vertex.particles[0]].pdg) / vacuum;
    case Lorentz::vv_scalars: return is_cubic ? vacuum : 1;
    case Lorentz::scalars:
      return mass_ratio(higgs_code) * mass_ratio(higgs_code) / (is_cubic ? vacuum : vacuum * vacuum);
    default: return 1;
  }
}

}  // namespace kaon::detail::amplitude
