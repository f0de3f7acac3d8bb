#pragma once

#include <complex>
#include <map>
#include <tuple>
#include <vector>

#include "kaon/amplitude/recursion/widths.hpp"
#include "kaon/amplitude/table/table_writer.hpp"

namespace kaon::detail::amplitude {

/// Where a leg's state starts in a number that holds those of all legs, each in as few bits as it needs.
int helicity_shift(const Process& process, int leg);

/// Writes the nodes that depend on the event alone, each of them once: external states, propagators and constants. See
/// machine/source_operations.hpp.
class SourceNodes {
 public:
  /// Vector bosons outside `circular` get real, linear polarisations.
  SourceNodes(const Process& process, const Widths& widths, LegSet circular, const PeakResolution& resolution,
              TableWriter& writer)
      : process_(process), widths_(widths), circular_(circular), resolution_(resolution), writer_(writer) {}

  /// For a spin of up to 1.
  Wavefunction external(int leg, int state);
  /// The states that make up one of higher spin. A spinor's counts from 0, and a vector's helicity is -1, 0 or 1.
  Wavefunction spinor(int leg, int state);
  NodeValue polarisation(int leg, int helicity);
  /// The factor on each of those that keeps single precision in range.
  NodeValue scale() { return {NodeValue::scalar, source(Op::external_scalar, 1, 0)}; }
  /// One if the event has drawn this state for the leg, and otherwise zero.
  Operand has_state(int leg, int state);

  /// The momentum that flows in through some legs.
  NodeValue momentum(LegSet legs) { return {NodeValue::real_vector, source(Op::momentum, 2, legs)}; }
  NodeValue unit_vector(int axis) { return {NodeValue::vector, source(Op::unit_vector, 4, axis)}; }

  /// A current's momentum, followed by its inverse denominator unless it is external.
  Operand kinematics(const Current& current);
  /// The step that ends a boson's or a massive fermion's current with its propagator.
  Step propagation(const Current& current, NodeValue::Kind kind);

  Operand constant(std::complex<double> value);
  /// A power of the event's g_s divided by the model's.
  Operand coupling_power(int power) { return source(Op::coupling_power, 1, power); }

 private:
  Operand source(Op op, int pairs, std::uint32_t first, std::uint32_t second = 0, double value = 0);
  /// The first of a vector boson's real states, which follow each other.
  Operand linear_polarisations(int leg);
  /// Adds pairs of numbers to Table::poles unless they are there, and returns the place of the first.
  std::uint32_t intern_constants(const std::vector<double>& pairs);
  /// If a current joins an incoming fermion to the same fermion going out, the incoming leg; otherwise -1.
  int scattered_beam(const Current& current) const;

  const Process& process_;
  const Widths& widths_;
  LegSet circular_;
  PeakResolution resolution_;
  TableWriter& writer_;
  std::map<std::tuple<Op, std::uint32_t, std::uint32_t>, Operand> sources_;
  std::map<std::vector<double>, std::uint32_t> poles_;
};

}  // namespace kaon::detail::amplitude
