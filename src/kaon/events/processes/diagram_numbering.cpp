#include "kaon/events/processes/diagram_numbering.hpp"

#include <algorithm>

namespace kaon::detail::events {
namespace {

template <class... Values>
void append(std::vector<double>& key, Values... values) {
  (key.push_back(static_cast<double>(values)), ...);
}

}  // namespace

int DiagramNumbering::number(const Process& process, const amplitude::Diagrams& diagrams) {
  std::vector<double> currents;
  for (const amplitude::Current& current : diagrams.currents) {
    std::vector<double> key;
    for (const amplitude::Fusion& fusion : current.fusions) {
      std::vector<double> operands;
      append(operands, number(*fusion.vertex));
      for (int slot = 0; slot < fusion.slots(); ++slot)
        append(operands, slot == fusion.out_slot ? -1 : currents[fusion.currents[slot]]);
      append(key, number(operands));
    }
    std::ranges::sort(key);
    append(key, current.legs, current.amputated, number(process.model().particles[current.particle]));
    currents.push_back(number(key));
  }
  std::vector<double> key;
  for (const auto& cut : diagrams.cuts) {
    std::vector<double> product{currents[cut.branch], currents[cut.rest]};
    product.insert(product.end(), cut.orders.tracked.begin(), cut.orders.tracked.end());
    append(key, number(product));
  }
  std::ranges::sort(key);
  append(key, conditions_of(process));
  return number(key);
}

int DiagramNumbering::number(const Vertex& vertex) {
  if (const auto known = vertices_.find(&vertex); known != vertices_.end()) return known->second;
  std::vector<double> key;
  append(key, vertex.lorentz, vertex.strong_power.value_or(-1), vertex.phase.real(), vertex.phase.imag());
  for (const Vertex::Part& part : vertex.parts) {
    key.insert(key.end(), part.couplings.begin(), part.couplings.end());
    for (const VertexFlow& flow : part.colour)
      append(key, flow.coefficient, number({flow.next.begin(), flow.next.end()}));
  }
  if (vertex.structure) {
    for (const auto& [term, coefficient] : vertex.structure->terms)
      append(key, terms_.emplace(term, terms_.size()).first->second, coefficient.real(), coefficient.imag());
  }
  return vertices_[&vertex] = number(key);
}

int DiagramNumbering::number(const Particle& particle) {
  // Events name their resonances, so those must agree too.
  const int kind = particle.width > 0 || particle.propagator   ? particle.pdg
                   : particle.is_fermion() && particle.pdg < 0 ? -1
                                                               : 0;
  std::vector<double> key;
  append(key, particle.spin, particle.colour, particle.signed_mass(), particle.is_colour_trace, kind);
  return number(key);
}

int DiagramNumbering::conditions_of(const Process& process) {
  std::vector<double> key{process.divisor()};
  for (int leg = 0; leg < process.legs(); ++leg) {
    for (int state = 0; state < process.particle(leg).spin_states(); ++state)
      append(key, process.has_state(leg, state));
  }
  for (const ProcessPart& part : process.parts()) {
    append(key, part.legs, part.parent_states, number({part.off_shell.begin(), part.off_shell.end()}));
    for (const OrderLimit& limit : part.limits) {
      if (process.has_squared_orders()) append(key, limit.order, limit.relation, limit.power, limit.is_squared);
    }
  }
  return number(key);
}

}  // namespace kaon::detail::events
