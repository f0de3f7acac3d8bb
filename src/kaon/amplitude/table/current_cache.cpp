#include "kaon/amplitude/table/current_cache.hpp"

#include <algorithm>
#include <numbers>

#include "kaon/amplitude/table/vertex_terms.hpp"

namespace kaon::amplitude {
namespace {

/// What is left of the factors of i in a propagator and the vertex that it adds.
double propagator_factor(const Particle& particle) {
  if (particle.is_colour_trace) return -1.0 / colour_count;
  return particle.spin == Spin::vector ? 1 : -1;
}

Op copy_operation(Value::Kind kind) {
  return kind == Value::real_vector ? Op::add_real
         : kind == Value::weyl      ? Op::add_two
         : kind == Value::scalar    ? Op::add_one
                                    : Op::add_four;
}

}  // namespace

Helicities::Helicities(const Process& process, const std::array<int, most_legs>& states)
    : states_(states), indices_(std::size_t{1} << process.legs(), 0) {
  for (int leg = 0; leg < process.legs(); ++leg) {
    const int count = process.particle(leg).spin_states();
    for (LegSet lower = 0; lower < LegSet{1} << leg; ++lower) {
      indices_[lower | LegSet{1} << leg] = indices_[lower] * count + states[leg];
    }
  }
}

CurrentCache::CurrentCache(const Process& process, const Orderings& orderings, LegSet circular,
                           const TableOptions& options, TableWriter& writer)
    : process_(process),
      orderings_(orderings),
      circular_(circular),
      options_(options),
      writer_(writer),
      waves_(orderings.currents.size()) {}

Wave CurrentCache::get(int ordered, const Helicities& helicities) {
  const std::size_t index = helicities.index(orderings_.currents[ordered].current->legs);
  if (waves_[ordered].size() <= index) waves_[ordered].resize(index + 1);
  std::optional<Wave>& wave = waves_[ordered][index];
  if (!wave) wave = compute(orderings_.currents[ordered], helicities);
  return *wave;
}

Wave CurrentCache::get_with_coupling(int ordered, const Helicities& helicities, int power) {
  const Wave plain = get(ordered, helicities);
  if (power == 0) return plain;
  Wave scaled;
  for (const Chirality half : {left, right}) {
    if (!plain.parts[half]) continue;
    const Value coupling{Value::scalar, source(Op::coupling_power, 1, power)};
    const Value part = writer_.as_complex(plain.parts[half]);
    const Op op = part.kind == Value::scalar ? Op::product_scalar
                  : part.kind == Value::weyl ? Op::scalar_times_left
                                             : Op::scalar_times_four;
    const Step step = term(op, 1, {coupling, part});
    scaled.parts[half] = writer_.add_sum(part.kind, {&step, 1});
  }
  return scaled;
}

Wave CurrentCache::compute(const OrderedCurrent& ordered, const Helicities& helicities) {
  const LegSet legs = ordered.current->legs;
  if (size_of(legs) == 1) return external(std::countr_zero(legs), helicities.state(std::countr_zero(legs)));
  if (ordered.relation.size() == 1)
    return get(ordered.relation[0].first, helicities).scaled(ordered.relation[0].second);
  return options_.use_relations && !ordered.relation.empty() ? from_relation(ordered, helicities)
                                                             : from_fusions(ordered, helicities);
}

Wave CurrentCache::from_relation(const OrderedCurrent& ordered, const Helicities& helicities) {
  Wave result;
  for (const Chirality half : {left, right}) {
    std::vector<Step> terms;
    Value::Kind kind = Value::zero;
    for (const auto& [other, coefficient] : ordered.relation) {
      const Value part = get(other, helicities).parts[half];
      if (!part) continue;
      terms.push_back(term(copy_operation(part.kind), coefficient, {part}));
      if (kind != Value::vector) kind = part.kind;
    }
    result.parts[half] = writer_.add_sum(kind, terms);
  }
  return result;
}

Wave CurrentCache::from_fusions(const OrderedCurrent& ordered, const Helicities& helicities) {
  const Current& current = *ordered.current;
  const Particle& particle = process_.model().particles[current.particle];
  const bool massive = particle.mass > 0;
  Terms terms;
  for (const OrderedFusion& fusion : ordered.fusions) {
    VertexOperands vertex{fusion.fusion->vertex->lorentz, fusion.fusion->slots(), fusion.fusion->out_slot,
                          fusion.couplings};
    vertex.makes_dirac = particle.spin == Spin::fermion && massive;
    for (double& coupling : vertex.couplings) coupling *= current.amputated ? 1 : propagator_factor(particle);
    bool vanishes = fusion.couplings == Couplings{};
    for (int slot = 0; slot < vertex.slots && !vanishes; ++slot) {
      if (slot == vertex.out_slot) continue;
      vertex.waves[slot] = get(fusion.operands[slot], helicities);
      vanishes = !vertex.waves[slot];
      if (vertex.lorentz == Lorentz::vvv)
        vertex.momenta[slot] = kinematics(*orderings_.currents[fusion.operands[slot]].current);
    }
    if (!vanishes) add_vertex_terms(writer_, vertex, terms);
  }
  auto& [first, second] = terms.halves;
  if (first.empty() && second.empty()) return {};
  const auto propagate = [&](Op op, double value = 0) { return Step{op, {Operand{}, kinematics(current)}, value}; };
  if (particle.spin == Spin::fermion && !massive) {
    if (current.amputated) {
      return {{writer_.add_value(Value::weyl, first, {Op::store_left}),
               writer_.add_value(Value::weyl, second, {Op::store_right})}};
    }
    return {{writer_.add_value(Value::weyl, second, propagate(Op::propagate_right)),
             writer_.add_value(Value::weyl, first, propagate(Op::propagate_left))}};
  }
  first.insert(first.end(), second.begin(), second.end());
  // With one order of terms, like currents have one shape, and can run in step.
  std::stable_sort(first.begin(), first.end(), [](const Step& a, const Step& b) { return a.op < b.op; });
  const Value::Kind kind = particle.spin == Spin::scalar                      ? Value::scalar
                           : particle.spin == Spin::fermion                   ? Value::dirac
                           : terms.is_real && (current.amputated || !massive) ? Value::real_vector
                                                                              : Value::vector;
  if (current.amputated) return {{writer_.add_sum(kind, first)}};
  const Step last = kind == Value::scalar        ? propagate(Op::propagate_scalar)
                    : kind == Value::dirac       ? propagate(Op::propagate_dirac, particle.mass)
                    : kind == Value::real_vector ? propagate(Op::propagate_real)
                    : massive ? propagate(Op::propagate_massive_vector, 1 / (particle.mass * particle.mass))
                              : propagate(Op::propagate_massless_vector);
  return {{writer_.add_value(kind, first, last)}};
}

Wave CurrentCache::external(int leg, int state) {
  const Particle& particle = process_.particle(leg);
  const bool incoming = leg < process_.incoming();
  const auto nth = [](Operand states, int index, int pairs) {
    return Operand{states.node, static_cast<std::uint32_t>(index * pairs)};
  };
  if (particle.spin == Spin::scalar) return {{Value{Value::scalar, source(Op::external_scalar, 1, 0)}}};
  if (particle.spin == Spin::vector) {
    const Operand linear = particle.mass > 0 ? source(Op::massive_polarisations, 6, leg, 0, 1 / particle.mass)
                                             : source(Op::massless_polarisations, 4, leg);
    if (!has_leg(circular_, leg)) return {{Value{Value::real_vector, nth(linear, state, 2)}}};
    const int helicity = particle.mass > 0 ? state - 1 : 2 * state - 1;
    if (helicity == 0) return {{Value{Value::real_vector, nth(linear, 2, 2)}}};
    return {{circular_polarisation(linear, incoming ? helicity : -helicity)}};
  }
  const int chirality = incoming ? state : 1 - state;
  if (particle.mass > 0) {
    const Operand states = source(Op::massive_spinors, 8, leg, 0, incoming ? particle.mass : -particle.mass);
    return {{Value{Value::dirac, nth(states, chirality, 4)}}};
  }
  Wave wave;
  wave.parts[chirality] = {Value::weyl, nth(source(Op::massless_spinors, 4, leg), chirality, 2)};
  return wave;
}

Value CurrentCache::circular_polarisation(Operand linear, int sign) {
  const double weight = 1 / std::numbers::sqrt2;
  const Step terms[] = {{Op::add_real, {linear}, weight},
                        {Op::add_imaginary, {Operand{linear.node, 2}}, sign * weight}};
  return writer_.add_sum(Value::vector, terms);
}

Operand CurrentCache::source(Op op, int pairs, std::uint32_t first, std::uint32_t second, double value) {
  const auto [found, is_new] = sources_.try_emplace({op, first, second});
  if (is_new) found->second = writer_.add_node(pairs, {}, {op, {Operand{}, literal(first), literal(second)}, value});
  return found->second;
}

Operand CurrentCache::kinematics(const Current& current) {
  if (size_of(current.legs) == 1) return source(Op::momentum, 2, current.legs);
  const Particle& particle = process_.model().particles[current.particle];
  const bool is_t_channel = process_.incoming() == 2 && has_leg(current.legs, 0) != has_leg(current.legs, 1);
  const double width = is_t_channel && options_.t_channel_widths == TChannelWidths::zero ? 0 : particle.width;
  const auto [pole, is_new] = poles_.try_emplace({particle.mass * particle.mass, particle.mass * width}, poles_.size());
  std::vector<double>& poles = writer_.table().poles;
  if (is_new) poles.insert(poles.end(), {pole->first.first, pole->first.second});
  return source(Op::propagator, 3, current.legs, pole->second);
}

}  // namespace kaon::amplitude
