#include "kaon/amplitude/table/source_nodes.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace kaon::detail::amplitude {
namespace {

/// One of a node's states, which take `pairs` each.
Operand nth(Operand states, int index, int pairs) { return {states.node, static_cast<std::uint32_t>(index * pairs)}; }

/// The constants of Op::narrow_propagator. Over the window they give the integrals of P = 1 / (p^2 - M^2 + i M Gamma)
/// and of |P|^2 their exact values, so that the resonance's rate and its interference with the rest are both kept.
std::vector<double> spread_peak(double pole, double pole_width, double window) {
  const double mean = std::atan(window / pole_width) / window;
  const double mean_square = mean / pole_width;
  return {pole, pole_width, window, std::sqrt(mean_square - mean * mean), 0, -mean};
}

/// The same where p^2 is known to be `s`, whatever rounding makes of it.
std::vector<double> fixed_peak(double pole, double pole_width, double s) {
  const std::complex<double> value = 1.0 / std::complex(s - pole, pole_width);
  return {s, pole_width, s, 0, value.real(), value.imag()};
}

}  // namespace

Step SourceNodes::propagation(const Current& current, NodeValue::Kind kind) {
  const Particle& particle = process_.model().particles[current.particle];
  const double mass = particle.mass;
  const Operand momentum = kinematics(current);
  const auto step = [&](Op op, double value = 0, Operand scalar = {}) {
    return Step{op, {Operand{}, momentum, scalar}, value};
  };
  const std::complex<double> mass_squared(mass * mass, widths_.has_complex_masses() ? -mass * widths_.of(current) : 0);
  const bool is_unstable = mass_squared.imag() != 0;
  if (kind == NodeValue::scalar) return step(Op::propagate_scalar);
  if (kind == NodeValue::real_vector) return step(Op::propagate_real);
  if (kind == NodeValue::dirac) {
    return is_unstable ? step(Op::propagate_unstable_dirac, 0,
                              constant(std::sqrt(mass_squared) * (particle.signed_mass() / mass)))
                       : step(Op::propagate_dirac, particle.signed_mass());
  }
  if (mass > 0) {
    // Two massless fermions make a conserved current, for which the numerator's mass does not matter.
    const auto is_gauge_coupling = [](const Fusion& fusion) { return fusion.vertex->lorentz == Lorentz::ffv; };
    const bool is_conserved = size_of(current.legs) == 2 && std::ranges::all_of(current.fusions, is_gauge_coupling) &&
                              process_.particle(std::countr_zero(current.legs)).mass == 0 &&
                              process_.particle(std::bit_width(current.legs) - 1).mass == 0;
    return is_unstable && !is_conserved ? step(Op::propagate_unstable_vector, 0, constant(1.0 / mass_squared))
                                        : step(Op::propagate_massive_vector, 1 / (mass * mass));
  }
  const bool is_photon = particle.colour == Colour::singlet && !particle.is_colour_trace;
  const bool may_lack_invariance = widths_.has_mixed_line() || widths_.narrowest_peak() < resolution_.window;
  const int beam = is_photon ? scattered_beam(current) : -1;
  if (beam >= 0 && may_lack_invariance) return step(Op::propagate_coulomb_vector, /*always=*/1e20);
  // Only a beam with a mass can do without a cut on its angle.
  if (beam >= 0 && widths_.is_gauge_invariant() && process_.particle(beam).mass > 0)
    return step(Op::propagate_coulomb_vector, 1e-4);
  return step(Op::propagate_massless_vector);
}

Wavefunction SourceNodes::external(int leg, int state) {
  const Particle& particle = process_.particle(leg);
  if (particle.spin == Spin::scalar) return {{scale()}};
  if (particle.spin == Spin::fermion) return spinor(leg, state);
  if (has_leg(circular_, leg)) return {{polarisation(leg, particle.helicity(state))}};
  return {{NodeValue{NodeValue::real_vector, nth(linear_polarisations(leg), state, 2)}}};
}

Wavefunction SourceNodes::spinor(int leg, int state) {
  const Particle& particle = process_.particle(leg);
  const bool incoming = leg < process_.incoming();
  const int chirality = incoming ? state : 1 - state;
  if (particle.mass > 0) {
    const Operand states = source(Op::massive_spinors, 8, leg, 0, (incoming ? 1 : -1) * particle.signed_mass());
    return {{NodeValue{NodeValue::dirac, nth(states, chirality, 4)}}};
  }
  Wavefunction wave;
  wave.parts[chirality] = {NodeValue::weyl, nth(source(Op::massless_spinors, 4, leg), chirality, 2)};
  return wave;
}

Operand SourceNodes::linear_polarisations(int leg) {
  const double mass = process_.particle(leg).mass;
  return mass > 0 ? source(Op::massive_polarisations, 6, leg, 0, 1 / mass) : source(Op::massless_polarisations, 4, leg);
}

NodeValue SourceNodes::polarisation(int leg, int helicity) {
  const Operand linear = linear_polarisations(leg);
  if (helicity == 0) return {NodeValue::real_vector, nth(linear, 2, 2)};
  // An outgoing boson has the conjugate vector.
  const double weight = 1 / std::numbers::sqrt2, sign = leg < process_.incoming() ? helicity : -helicity;
  const Step terms[] = {{Op::add_real, {linear}, weight}, {Op::add_imaginary, {nth(linear, 1, 2)}, sign * weight}};
  return writer_.add_sum(NodeValue::vector, terms);
}

Operand SourceNodes::source(Op op, int pairs, std::uint32_t first, std::uint32_t second, double value) {
  const auto [found, is_new] = sources_.try_emplace({op, first, second});
  if (is_new) found->second = writer_.add_node(pairs, {}, {op, {Operand{}, literal(first), literal(second)}, value});
  return found->second;
}

Operand SourceNodes::kinematics(const Current& current) {
  if (size_of(current.legs) == 1) return source(Op::momentum, 2, current.legs);
  const Particle& particle = process_.model().particles[current.particle];
  const double pole = particle.mass * particle.mass;
  const double pole_width = particle.mass * widths_.of(current);
  // For M - d < sqrt(p^2) < M + d, which is |p^2 - M^2 - d^2| < 2 M d, the propagator is zero.
  if (const double reach = process_.off_shell_window() * particle.width;
      reach > 0 && must_be_off_shell(process_, current)) {
    return source(Op::narrow_propagator, 3, current.legs,
                  intern_constants({pole, pole_width, 2 * particle.mass * reach, 0, 0, 0}), reach * reach);
  }
  if (pole_width < resolution_.window && widths_.is_resonant(current)) {
    const bool is_fixed =
        resolution_.fixed_s > 0 && size_of(widths_.products(current)) == process_.legs() - process_.incoming();
    return source(Op::narrow_propagator, 3, current.legs,
                  intern_constants(is_fixed ? fixed_peak(pole, pole_width, resolution_.fixed_s)
                                            : spread_peak(pole, pole_width, resolution_.window)));
  }
  if (const int beam = scattered_beam(current); beam >= 0 && widths_.is_gauge_invariant()) {
    const double mass = process_.particle(beam).mass;
    if (pole == 0 && mass > 0) return source(Op::forward_propagator, 3, current.legs, beam, mass * mass);
  }
  return source(Op::propagator, 3, current.legs, intern_constants({pole, pole_width}));
}

Operand SourceNodes::constant(std::complex<double> value) {
  return source(Op::complex_constant, 1, intern_constants({value.real(), value.imag()}));
}

std::uint32_t SourceNodes::intern_constants(const std::vector<double>& pairs) {
  std::vector<double>& poles = writer_.table().poles;
  const auto [found, is_new] = poles_.try_emplace(pairs, poles.size() / 2);
  if (is_new) poles.insert(poles.end(), pairs.begin(), pairs.end());
  return found->second;
}

int SourceNodes::scattered_beam(const Current& current) const {
  if (size_of(current.legs) != 2 || !widths_.is_spacelike(current)) return -1;
  const int beam = std::countr_zero(current.legs);
  const Particle& outgoing = process_.particle(std::bit_width(current.legs) - 1);
  return outgoing.spin == Spin::fermion && outgoing.pdg == process_.particle(beam).pdg ? beam : -1;
}

Operand SourceNodes::has_state(int leg, int state) {
  const int shift = helicity_shift(process_, leg);
  return source(Op::has_helicity, 1, (1U << helicity_shift(process_, leg + 1)) - (1U << shift), state << shift);
}

int helicity_shift(const Process& process, int leg) {
  unsigned shift = 0;
  for (int earlier = 0; earlier < leg; ++earlier) shift += std::bit_width(process.particle(earlier).spin_states() - 1U);
  return static_cast<int>(shift);
}

}  // namespace kaon::detail::amplitude
