#include "kaon/amplitude/recursion/conserved_currents.hpp"

#include <algorithm>
#include <cmath>

#include "kaon/amplitude/model/colour_traces.hpp"
#include "kaon/amplitude/model/model_assembly.hpp"

namespace kaon::detail::amplitude {
namespace {

constexpr int gluon_code = 21;

/// A vertex's couplings for the trace of its slots in their order.
Couplings ordered_couplings(const Vertex& vertex) {
  const VertexFlow::Links in_order =
      colour_trace(1, vertex.particles.size() == 3 ? std::vector{0, 1, 2} : std::vector{0, 1, 2, 3}).next;
  Couplings sum{};
  for (const Vertex::Part& part : vertex.parts) {
    for (const VertexFlow& flow : part.colour) {
      for (int index = 0; index < 3 && flow.next == in_order; ++index)
        sum[index] += flow.coefficient * part.couplings[index];
    }
  }
  return sum;
}

/// Whether the gluon's fused vertices are one cubic with a coupling g, and one quartic with g^2 (-1, 2, -1), of twice
/// the orders.
bool has_yang_mills_vertices(const Model& model, int gluon) {
  std::vector<const Vertex*> found;
  for (const Vertex& vertex : model.vertices) {
    const bool has_only_gluons = std::ranges::count(vertex.particles, gluon) == std::ssize(vertex.particles);
    if (has_only_gluons && vertex.lorentz != Lorentz::general && ordered_couplings(vertex) != Couplings{})
      found.push_back(&vertex);
  }
  std::ranges::sort(found, {}, &Vertex::lorentz);
  if (found.size() != 2 || found[0]->lorentz != Lorentz::vvv || found[1]->lorentz != Lorentz::vvvv) return false;
  for (int order = 0; order < std::ssize(model.orders); ++order) {
    if (found[1]->power_of(order) != 2 * found[0]->power_of(order)) return false;
  }
  const double square = std::pow(ordered_couplings(*found[0])[0], 2);
  const Couplings quartic = ordered_couplings(*found[1]);
  return std::hypot(quartic[0] + square, quartic[1] - 2 * square, quartic[2] + square) <= 1e-13 * square;
}

}  // namespace

ConservedCurrents::ConservedCurrents(const Process& process) : process_(process) {
  const int gluon = particle_with_code(process.model(), gluon_code);
  const auto names_gluon = [&](const std::vector<int>& particles) { return std::ranges::count(particles, gluon) > 0; };
  const auto drops_diagrams = [&](const ProcessPart& part) {
    return part.parent == gluon || names_gluon(part.excluded) || names_gluon(part.forbidden) ||
           std::ranges::any_of(part.required, names_gluon);
  };
  if (gluon < 0 || std::ranges::any_of(process.parts(), drops_diagrams) ||
      !has_yang_mills_vertices(process.model(), gluon))
    return;
  for (int leg = 0; leg < process.legs(); ++leg) gluons_ |= process.crossed(leg) == gluon ? LegSet{1} << leg : 0;
}

bool ConservedCurrents::has(const Current& current) const {
  if (size_of(current.legs) > 2)
    return (current.legs & ~gluons_) == 0 && process_.model().particles[current.particle].pdg == gluon_code;
  return process_.particle(std::countr_zero(current.legs)).mass ==
         process_.particle(std::bit_width(current.legs) - 1).mass;
}

}  // namespace kaon::detail::amplitude
