#include "kaon/amplitude/model/colour_traces.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace kaon::detail::amplitude {
namespace {

/// The colour structure with the unit matrix in a slot.
std::vector<VertexFlow> traced(const std::vector<VertexFlow>& colour, int slot) {
  std::map<VertexFlow::Links, double> merged;
  for (VertexFlow flow : colour) {
    const int successor = std::exchange(flow.next[slot], -1);
    std::ranges::replace(flow.next, slot, successor);
    merged[flow.next] += flow.coefficient * (successor == slot ? colour_count : 1);
  }
  std::vector<VertexFlow> flows;
  for (const auto& [next, coefficient] : merged) {
    if (std::abs(coefficient) > 1e-12) flows.push_back({coefficient, next});
  }
  return flows;
}

/// Adds the vertices that have U(1) parts in slots below `end`. A vertex is symmetric in identical particles, so the
/// last of those stand for all.
void add_traced_vertices(Model& model, const Vertex& vertex, int end, const std::map<int, int>& trace_of) {
  for (int slot = end - 1; slot >= 0; --slot) {
    const int particle = vertex.particles[slot];
    if (!trace_of.contains(particle) ||
        std::count(vertex.particles.begin() + slot, vertex.particles.end(), particle) > 1)
      continue;
    Vertex with_trace = vertex;
    with_trace.particles[slot] = trace_of.at(particle);
    for (Vertex::Part& part : with_trace.parts) part.colour = traced(part.colour, slot);
    std::erase_if(with_trace.parts, [](const Vertex::Part& part) { return part.colour.empty(); });
    if (with_trace.parts.empty()) continue;
    model.vertices.push_back(with_trace);
    add_traced_vertices(model, with_trace, slot, trace_of);
  }
}

}  // namespace

VertexFlow colour_trace(double coefficient, const std::vector<int>& slots) {
  VertexFlow flow{coefficient};
  for (std::size_t place = 0; place < slots.size(); ++place)
    flow.next[slots[place]] = slots[(place + 1) % slots.size()];
  return flow;
}

std::vector<VertexFlow> commutator_trace() { return {colour_trace(1, {0, 1, 2}), colour_trace(-1, {1, 0, 2})}; }

std::vector<VertexFlow> commutator_pair(int a, int b, int c, int d) {
  return {colour_trace(1, {a, b, c, d}), colour_trace(-1, {b, a, c, d}), colour_trace(-1, {a, b, d, c}),
          colour_trace(1, {b, a, d, c})};
}

void add_colour_traces(Model& model) {
  std::map<int, int> trace_of;
  for (int index = 0, count = static_cast<int>(model.particles.size()); index < count; ++index) {
    if (model.particles[index].colour != Colour::octet) continue;
    trace_of[index] = static_cast<int>(model.particles.size());
    model.particles.push_back(model.particles[index]);
  }
  for (const auto& octet : trace_of) {
    Particle& trace = model.particles[octet.second];
    trace.colour = Colour::singlet;
    trace.is_colour_trace = true;
    trace.antiparticle = trace_of.at(trace.antiparticle);
  }
  for (std::size_t index = 0, count = model.vertices.size(); index < count; ++index) {
    const Vertex vertex = model.vertices[index];
    if (vertex.obstacle.empty())
      add_traced_vertices(model, vertex, static_cast<int>(vertex.particles.size()), trace_of);
  }
}

}  // namespace kaon::detail::amplitude
