#pragma once

// Which helicity amplitudes a table computes, and in what order.
//
// Where |M(h)|^2 = |M(-h)|^2 for all helicities h at once ("mirror symmetry"), half of them are enough. A "tile" is the
// four combinations of two legs' states, whose products of currents one instruction forms together.

#include <vector>

#include "kaon/amplitude/colour/orderings.hpp"
#include "kaon/amplitude/recursion/widths.hpp"

namespace kaon::detail::amplitude {

struct HelicityPlan {
  using States = std::array<int, most_legs>;

  /// Vector bosons that take helicity states instead of linear polarisations.
  LegSet circular = 0;
  /// Those whose amplitudes are rotated to helicity states afterwards, which leaves their currents real.
  LegSet rotated = 0;
  /// Where flipping all helicities changes nothing, one leg keeps one state, and each combination counts twice.
  int weight = 1;
  /// The legs of a tile, or -1. Massless fermions are not eligible, since a tile's four amplitudes must vanish together
  /// or not at all.
  std::array<int, 2> tile_legs{-1, -1};
  /// Either one combination, or the four of a tile, in which the second tile leg varies fastest.
  std::vector<std::vector<States>> groups;
  /// The number of consecutive groups that hold all states of the rotated legs, and so must be in memory together.
  int groups_in_block = 1;
};

/// Each leg's state, counted from 0, in a combination that is numbered as by Process::helicities().
HelicityPlan::States states_in(const Process& process, int combination);

/// Whether it is a massless fermion of spin 1/2, whose helicity is its chirality.
inline bool is_chiral(const Particle& particle) { return particle.spin == Spin::fermion && particle.mass == 0; }

/// Whether a leg may be one of HelicityPlan::tile_legs.
bool fits_tile(const Process& process, int leg);

/// With `details`, every vector boson is circular or rotated.
HelicityPlan plan_helicities(const Process& process, const Diagrams& diagrams, const Orderings& orderings,
                             const Widths& widths, bool details);

}  // namespace kaon::detail::amplitude
