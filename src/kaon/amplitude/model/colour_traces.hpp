#pragma once

// Traces of colour matrices: as the colour structures of vertices, and as the U(1) parts that octets leave out.

#include "kaon/amplitude/model/model.hpp"

namespace kaon::detail::amplitude {

/// The trace of the colour matrices in some slots, in their order.
VertexFlow colour_trace(double coefficient, const std::vector<int>& slots);
/// Tr([0, 1] 2)
std::vector<VertexFlow> commutator_trace();
/// Tr([a, b] [c, d])
std::vector<VertexFlow> commutator_pair(int a, int b, int c, int d);

/// Gives each octet its U(1) part, with the vertices that follow from its own. Call it after the last vertex.
void add_colour_traces(Model& model);

}  // namespace kaon::detail::amplitude
