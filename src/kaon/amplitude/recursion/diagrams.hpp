#pragma once

// All of a process's diagrams as a Berends-Giele recursion, before colour and helicity are resolved.
//
// The current J(S) is the sum of all subdiagrams that join the set S of external legs to one off-shell line:
//   J(S) = D(p_S) [ sum V3 J(S1) J(S2) + sum V4 J(S1) J(S2) J(S3) + ... ],
// where D is the propagator, V3 and V4 are vertices, and the sums run over the partitions of S. See Duhr, Hoeche and
// Maltoni, arXiv:hep-ph/0607057, and for the whole Standard Model Kanaki and Papadopoulos, arXiv:hep-ph/0002082.
//
// Every tree has one central vertex, none of whose branches holds more than half the legs. Cutting one of its largest
// branches writes the amplitude as a sum of products: that branch's current, times the rest without a propagator.
// So currents hold about half the legs, and each is shared by many helicities and colour orderings. Only a rest of
// gluons alone, which is real and has few independent orderings, may be larger.
//
// A decay in a chain is the current of its products that ends in its parent. To the part that produces the parent, that
// current is like one external leg.

#include <bit>
#include <cstdint>
#include <vector>

#include "kaon/amplitude/recursion/diagram_filter.hpp"
#include "kaon/core/error.hpp"

namespace kaon::detail::amplitude {

inline int size_of(LegSet legs) { return std::popcount(legs); }
inline bool has_leg(LegSet legs, int leg) { return (legs >> leg & 1) != 0; }
inline LegSet all_legs(const Process& process) { return (LegSet{1} << process.legs()) - 1; }
/// A line parts the legs into two sets. Given either, this is the one that lacks leg 0.
inline LegSet without_first_leg(const Process& process, LegSet legs) {
  return has_leg(legs, 0) ? all_legs(process) ^ legs : legs;
}

/// One term of the recursion: currents that meet at a vertex, and form another that leaves through `out_slot`.
struct Fusion {
  const Vertex* vertex = nullptr;
  int out_slot = 0;
  /// The current in each slot but out_slot.
  Slots currents = empty_slots;

  int slots() const { return static_cast<int>(vertex->particles.size()); }
  int out_particle(const Model& model) const { return model.particles[vertex->particles[out_slot]].antiparticle; }
};

struct Current {
  LegSet legs = 0;
  /// The particle that it brings into the next vertex, as an index into the model's.
  int particle = 0;
  Orders orders;
  /// True for the rest of a TreeCut, which has no propagator, and only the fusions that are central vertices.
  bool amputated = false;
  /// None for an external leg.
  std::vector<Fusion> fusions;

  bool has_propagator() const { return !amputated && !fusions.empty(); }
};

/// The particle on a current's line, as it flows away from leg 0.
int particle_away_from_first_leg(const Process& process, const Current& current);

/// Whether a current's propagator is the s-channel of a particle after `$`.
bool must_be_off_shell(const Process& process, const Current& current);

/// One term of the amplitude: the diagrams that fall into the currents `branch` and `rest` when a line is cut.
struct TreeCut {
  int branch = 0;
  int rest = 0;
  Orders orders;
};

struct Diagrams {
  /// Those that the amplitude needs; each comes after its operands.
  std::vector<Current> currents;
  std::vector<TreeCut> cuts;
  /// The lowest power of the strong coupling in any diagram.
  int lowest_qcd = 0;
  /// Whether each vertex is a power of the strong coupling, so that values can be had for another.
  bool scales_with_alpha_s = true;
};

/// The refusal of a process that has no diagram, or none of the orders asked for.
class NoDiagram : public Error {
 public:
  using Error::Error;
};

/// Throws NoDiagram if there is none, and Error if one has a vertex or a propagator that cannot be evaluated. The
/// result points into the process's model.
Diagrams find_diagrams(const Process& process, bool count_colour_traces);

/// The least and the most WEIGHTED of the diagrams. Only for a core that has its default orders, or that one bound.
std::pair<int, int> weighted_range(const Diagrams& diagrams);

/// Whether a vertex of the diagrams has an epsilon tensor of colour.
bool has_epsilon_tensor(const Diagrams& diagrams);

/// As MadGraph counts them: a vertex of four gluons is one diagram, and the gluon's U(1) part adds none.
std::int64_t count_diagrams(const Process& process);

/// The sign from sorting the fermions of `first` followed by those of `second`.
int fermion_sign(const Process& process, LegSet first, LegSet second);

}  // namespace kaon::detail::amplitude
