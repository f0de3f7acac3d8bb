#include "kaon/amplitude/table/current_cache.hpp"

#include <algorithm>

#include "kaon/amplitude/recursion/helicity_plan.hpp"

namespace kaon::detail::amplitude {
namespace {

Op copy_operation(NodeValue::Kind kind) {
  return kind == NodeValue::real_vector ? Op::add_real
         : kind == NodeValue::weyl      ? Op::add_two
         : kind == NodeValue::scalar    ? Op::add_one
                                        : Op::add_four;
}

}  // namespace

LegStates::LegStates(const Process& process, const std::array<int, most_legs>& states)
    : states_(states), indices_(std::size_t{1} << process.legs(), 0) {
  for (int leg = 0; leg < process.legs(); ++leg) {
    const int count = process.particle(leg).spin_states();
    for (LegSet lower = 0; lower < LegSet{1} << leg; ++lower) {
      indices_[lower | LegSet{1} << leg] = indices_[lower] * count + states[leg];
    }
  }
}

CurrentCache::CurrentCache(const Process& process, const Orderings& orderings, const Widths& widths, LegSet circular,
                           LegSet chosen, const TableOptions& options, TableWriter& writer)
    : process_(process),
      orderings_(orderings),
      widths_(widths),
      chosen_(chosen),
      use_relations_(options.use_relations),
      writer_(writer),
      sources_(process, widths, circular, options.resolution, writer),
      general_fields_(process, sources_, writer),
      conserved_(process),
      has_high_spins_(std::ranges::any_of(process.model().particles, &Particle::has_high_spin)),
      waves_((has_high_spins_ ? 4 : 1) * orderings.currents.size()) {}

CutProducts CurrentCache::products(std::span<const OrderedCut> cuts, const LegStates& helicities) {
  CutProducts found;
  found.reserve(cuts.size());
  for (const OrderedCut& cut : cuts) {
    const Current& line = *orderings_.currents[cut.branch].current;
    const int power = cut.cut->orders.strong - writer_.table().lowest_qcd;
    const int components = has_high_spins_ ? components_of(particle_of(line)) : 1;
    for (int component = 0; component < components; ++component) {
      const Wavefunction branch = get(cut.branch, helicities, component);
      if (!branch) continue;
      Wavefunction rest = get(cut.rest, helicities, component);
      if (power != 0 && rest) rest = times_scalar(rest, sources_.coupling_power(power));
      Product parts[2];
      for (Product& product : std::span(parts, products_of(writer_, branch, rest, parts))) {
        product.coefficient *= cut.coefficient * metric_sign(component);
        found.push_back({product, line.legs});
      }
    }
  }
  return found;
}

Wavefunction CurrentCache::get(int ordered, const LegStates& helicities, int component) {
  const std::size_t index = helicities.index(orderings_.currents[ordered].current->legs);
  auto& waves = waves_[component * orderings_.currents.size() + ordered];
  if (waves.size() <= index) waves.resize(index + 1);
  std::optional<Wavefunction>& wave = waves[index];
  if (!wave) wave = compute(orderings_.currents[ordered], helicities, component);
  return *wave;
}

Field CurrentCache::field_of(int ordered, const LegStates& helicities) {
  Field field;
  for (int component = 0; component < components_of(particle_of(*orderings_.currents[ordered].current)); ++component)
    field[component] = get(ordered, helicities, component);
  return field;
}

Wavefunction CurrentCache::times_scalar(const Wavefunction& wave, Operand scalar) {
  Wavefunction scaled;
  for (const Chirality half : {left, right}) {
    if (!wave.parts[half]) continue;
    const NodeValue part = writer_.as_complex(wave.parts[half]);
    const Step step = scalar_term(scalar, part);
    scaled.parts[half] = writer_.add_sum(part.kind, {&step, 1});
  }
  return scaled;
}

Wavefunction CurrentCache::compute(const OrderedCurrent& ordered, const LegStates& helicities, int component) {
  const LegSet legs = ordered.current->legs;
  if (size_of(legs) == 1) {
    const int leg = std::countr_zero(legs);
    return has_leg(chosen_, leg) ? chosen_external(leg, component) : external(leg, helicities.state(leg), component);
  }
  if (ordered.relation.size() == 1)
    return get(ordered.relation[0].first, helicities, component).scaled(ordered.relation[0].second);
  return use_relations_ && !ordered.relation.empty() ? from_relation(ordered, helicities, component)
                                                     : from_fusions(ordered, helicities, component);
}

Wavefunction CurrentCache::external(int leg, int state, int component) {
  return process_.particle(leg).has_high_spin() ? general_fields_.external(leg, state, component)
                                                : sources_.external(leg, state);
}

Wavefunction CurrentCache::chosen_external(int leg, int component) {
  const int states = process_.particle(leg).spin_states();
  if (states == 1) return external(leg, 0, component);
  Wavefunction wave;
  for (const Chirality half : {left, right}) {
    std::vector<Step> terms;
    NodeValue::Kind kind = NodeValue::zero;
    for (int state = 0; state < states; ++state) {
      const NodeValue part = writer_.as_complex(external(leg, state, component).parts[half]);
      if (!part) continue;
      terms.push_back(scalar_term(sources_.has_state(leg, state), part));
      kind = part.kind;
    }
    wave.parts[half] = writer_.add_sum(kind, terms);
  }
  return wave;
}

Wavefunction CurrentCache::from_relation(const OrderedCurrent& ordered, const LegStates& helicities, int component) {
  Wavefunction result;
  for (const Chirality half : {left, right}) {
    std::vector<Step> terms;
    NodeValue::Kind kind = NodeValue::zero;
    for (const auto& [other, coefficient] : ordered.relation) {
      const NodeValue part = get(other, helicities, component).parts[half];
      if (!part) continue;
      terms.push_back(term(copy_operation(part.kind), coefficient, {part}));
      if (kind != NodeValue::vector) kind = part.kind;
    }
    result.parts[half] = writer_.add_sum(kind, terms);
  }
  return result;
}

Wavefunction CurrentCache::from_fusions(const OrderedCurrent& ordered, const LegStates& helicities, int component) {
  const Current& current = *ordered.current;
  const Particle& particle = particle_of(current);
  if (current.amputated) return store_terms(writer_, particle, terms_of(ordered, helicities, component, 1));
  const double trace_factor = particle.is_colour_trace ? -1.0 / colour_count : 1;
  if (general_fields_.has_general_propagator(current)) {
    Field amputated;
    for (int index = 0; index < components_of(particle); ++index)
      amputated[index] = store_terms(writer_, particle, terms_of(ordered, helicities, index, trace_factor));
    return general_fields_.propagate(current, amputated, component);
  }
  // What is left of the factors of i in a propagator and the vertex that it adds.
  const Terms terms = terms_of(ordered, helicities, 0, particle.spin == Spin::vector ? trace_factor : -trace_factor);
  if (terms.halves[left].empty() && terms.halves[right].empty()) return {};
  return is_chiral(particle) ? propagate_halves(current, terms) : propagate_whole(current, terms);
}

Terms CurrentCache::terms_of(const OrderedCurrent& ordered, const LegStates& helicities, int component, double factor) {
  const Particle& particle = particle_of(*ordered.current);
  Terms terms;
  GeneralTerms general(writer_, sources_);
  for (const OrderedFusion& fusion : ordered.fusions) {
    if (fusion.couplings == Couplings{}) continue;
    const Vertex& vertex = *fusion.fusion->vertex;
    if (vertex.lorentz == Lorentz::general) {
      GeneralOperands operands = general_operands(fusion, *ordered.current, helicities);
      operands.out_component = component;
      general.add(*vertex.structure, operands, factor * fusion.couplings[0]);
    } else if (auto operands = fused_operands(fusion, helicities)) {
      operands->makes_dirac = particle.spin == Spin::fermion && particle.mass > 0;
      for (double& coupling : operands->couplings) coupling *= factor;
      add_vertex_terms(writer_, *operands, terms);
    }
  }
  general.finish(terms);
  return terms;
}

std::optional<VertexOperands> CurrentCache::fused_operands(const OrderedFusion& ordered, const LegStates& helicities) {
  const Fusion& fusion = *ordered.fusion;
  VertexOperands vertex{fusion.vertex->lorentz, fusion.slots(), fusion.out_slot, ordered.couplings};
  for (int slot = 0; slot < vertex.slots; ++slot) {
    if (slot == vertex.out_slot) continue;
    vertex.waves[slot] = get(ordered.operands[slot], helicities);
    if (vertex.lorentz == Lorentz::vvv)
      vertex.momenta[slot] = sources_.kinematics(*orderings_.currents[ordered.operands[slot]].current);
    if (!vertex.waves[slot]) return std::nullopt;
  }
  if (const std::complex<double> factor = fusion.vertex->phase * widths_.coupling_factor(*fusion.vertex);
      factor != 1.0) {
    // Scalars come last, and are the cheapest to multiply.
    Wavefunction& operand = vertex.waves[vertex.slots - (vertex.out_slot == vertex.slots - 1 ? 2 : 1)];
    operand = times_scalar(operand, sources_.constant(factor));
  }
  return vertex;
}

GeneralOperands CurrentCache::general_operands(const OrderedFusion& ordered, const Current& result,
                                               const LegStates& helicities) {
  const Fusion& fusion = *ordered.fusion;
  GeneralOperands operands{.out_slot = fusion.out_slot};
  for (int slot = 0; slot < fusion.slots(); ++slot) {
    GeneralOperands::Slot& added = operands.slots.emplace_back();
    const bool is_out = slot == fusion.out_slot;
    added.spin = process_.model().particles[fusion.vertex->particles[slot]].spin;
    if (!is_out) added.field = field_of(ordered.operands[slot], helicities);
    added.momentum =
        sources_.momentum(is_out ? result.legs : orderings_.currents[ordered.operands[slot]].current->legs);
    added.momentum.factor = is_out ? 1 : -1;
  }
  return operands;
}

// The propagator's p-slash swaps the chiralities.
Wavefunction CurrentCache::propagate_halves(const Current& current, const Terms& terms) {
  const Operand momentum = sources_.kinematics(current);
  return {{writer_.add_value(NodeValue::weyl, terms.halves[right], {Op::propagate_right, {Operand{}, momentum}}),
           writer_.add_value(NodeValue::weyl, terms.halves[left], {Op::propagate_left, {Operand{}, momentum}})}};
}

Wavefunction CurrentCache::propagate_whole(const Current& current, const Terms& terms) {
  const Particle& particle = particle_of(current);
  // The operations on real currents rely on their being conserved.
  const NodeValue::Kind kind = kind_of(particle, terms.is_real && particle.mass == 0 && conserved_.has(current));
  return {{writer_.add_value(kind, terms.in_one_list(), sources_.propagation(current, kind))}};
}

}  // namespace kaon::detail::amplitude
