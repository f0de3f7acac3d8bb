#pragma once

// Flows with sextets or epsilon tensors, whose lines are more than strings and traces.
//
// A sextet is a pair of triplet indices, which its vertices symmetrise. An epsilon tensor is a junction at which three
// lines end, and its conjugate one at which three start. One of each make a determinant of deltas,
//   epsilon_abc epsilon^def = sum over the permutations P of sign(P) delta_a^Pd delta_b^Pe delta_c^Pf,
// so the flows of a colour sum have junctions of one kind only. An event file may need both kinds, since a resonance
// that lies between the two has one line, where the deltas have two.

#include "kaon/amplitude/colour/colour_flow.hpp"

namespace kaon::detail::amplitude {

/// As ColourFlow::join(), but the result may be a sum. Throws Error if it has more junctions than a flow holds.
ColourTensor join_branched(std::span<const ColourFlow> operands, const VertexFlow& vertex, int out_slot,
                           Junctions junctions);

/// The sum over U(N) colours of `flow` times the conjugate of `conjugated`. Both are closed.
double contract_branched(const ColourFlow& conjugated, const ColourFlow& flow);

}  // namespace kaon::detail::amplitude
