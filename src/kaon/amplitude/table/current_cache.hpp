#pragma once

#include <optional>

#include "kaon/amplitude/colour/orderings.hpp"
#include "kaon/amplitude/lowering/general_fields.hpp"
#include "kaon/amplitude/lowering/vertex_terms.hpp"
#include "kaon/amplitude/recursion/conserved_currents.hpp"
#include "kaon/amplitude/table/amplitude_steps.hpp"
#include "kaon/amplitude/table/source_nodes.hpp"

namespace kaon::detail::amplitude {

/// A state for each leg. For a fermion or a circularly polarised boson they are its helicities in ascending order.
class LegStates {
 public:
  LegStates(const Process& process, const std::array<int, most_legs>& states);

  int state(int leg) const { return states_[leg]; }
  /// Numbers the states of some legs from zero; the last leg varies fastest.
  int index(LegSet legs) const { return indices_[legs]; }

 private:
  std::array<int, most_legs> states_;
  std::vector<int> indices_;
};

/// Writes each ordered current to the table the first time that it is asked for with given helicities of its own legs.
class CurrentCache {
 public:
  /// Vector bosons outside `circular` get real, linear polarisations. Legs in `chosen` take each event's own state (see
  /// Op::has_helicity) whatever state is asked for.
  CurrentCache(const Process& process, const Orderings& orderings, const Widths& widths, LegSet circular, LegSet chosen,
               const TableOptions& options, TableWriter& writer);

  /// For orderings whose currents are single subdiagrams, to which no Ward identity applies.
  void take_as_single_diagrams() { conserved_.drop_ward_identity(); }

  /// The products of currents that these cuts add to a partial amplitude, but for those that vanish by chirality.
  CutProducts products(std::span<const OrderedCut> cuts, const LegStates& helicities);

 private:
  /// `component` is that of a Field.
  Wavefunction get(int ordered, const LegStates& helicities, int component = 0);
  Field field_of(int ordered, const LegStates& helicities);
  Wavefunction compute(const OrderedCurrent& ordered, const LegStates& helicities, int component);
  Wavefunction external(int leg, int state, int component);
  /// A leg in the state that each event has drawn: the sum of all its states, each times Op::has_helicity.
  Wavefunction chosen_external(int leg, int component);
  Wavefunction from_relation(const OrderedCurrent& ordered, const LegStates& helicities, int component);
  Wavefunction from_fusions(const OrderedCurrent& ordered, const LegStates& helicities, int component);
  /// What a current's vertices add up to, times `factor`.
  Terms terms_of(const OrderedCurrent& ordered, const LegStates& helicities, int component, double factor);
  /// These two write the currents that a fusion takes. The first returns nothing if the fusion vanishes.
  std::optional<VertexOperands> fused_operands(const OrderedFusion& ordered, const LegStates& helicities);
  GeneralOperands general_operands(const OrderedFusion& ordered, const Current& result, const LegStates& helicities);
  /// These end a current with the usual propagator: a massless fermion's as two Weyl spinors, any other whole.
  Wavefunction propagate_halves(const Current& current, const Terms& terms);
  Wavefunction propagate_whole(const Current& current, const Terms& terms);
  Wavefunction times_scalar(const Wavefunction& wave, Operand scalar);
  const Particle& particle_of(const Current& current) const { return process_.model().particles[current.particle]; }

  const Process& process_;
  const Orderings& orderings_;
  const Widths& widths_;
  LegSet chosen_;
  bool use_relations_;
  TableWriter& writer_;
  SourceNodes sources_;
  GeneralFields general_fields_;
  ConservedCurrents conserved_;
  bool has_high_spins_;
  /// As [component, then the ordered current][LegStates::index() of its legs].
  std::vector<std::vector<std::optional<Wavefunction>>> waves_;
};

}  // namespace kaon::detail::amplitude
