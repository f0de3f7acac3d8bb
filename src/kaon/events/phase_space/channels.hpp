#pragma once

// Multi-channel phase space, built by recursion as in Gleisberg and Hoeche, "Comix, a new matrix element generator",
// arXiv:0808.3674. The phase space of a set of particles with the momentum P factorises into that of two parts:
//
//   dPhi(P) = dPhi_2(P; q_1, q_2) (ds_1 / 2 pi) dPhi(q_1) (ds_2 / 2 pi) dPhi(q_2),  with  s_i = q_i^2.
//
// A node stands for such a set. It has one split for each pair of parts that the diagrams' propagators suggest, and the
// split draws s_1, s_2 and the angle so as to follow those propagators. A channel is one choice of split at each node
// on the way down to single particles, and covers all of phase space. Channels share their nodes, so the density of
// their mixture takes one pass over the splits, not one over the channels.

#include <vector>

#include "kaon/events/setup/beams.hpp"
#include "kaon/events/setup/subprocess_group.hpp"

namespace kaon::detail::events {

/// A random choice among alternatives, whose probabilities adapt: a node's split, a mass's term, or a grid's knot. The
/// probabilities of all choices lie in one array, and elsewhere a choice or a grid is named by its `first`.
struct AdaptiveChoice {
  int first = 0;
  int size = 0;
  /// Its alternatives are the knots of a piecewise linear density on the unit interval.
  bool is_grid = false;
};

/// Of one alternative of a choice.
struct Probability {
  double value = 0;
  /// The sum over the earlier alternatives.
  double before = 0;
};

inline constexpr int grid_intervals = 32;
/// A bound on the choices of one point: two for each split and its angle, two for each mass, and those of the partons'
/// energy and rapidity.
inline constexpr int most_choices = 4 * most_outgoing;

/// One density for a squared mass s: a Breit-Wigner, or with no width 1 / (s - MassMap::origin).
struct MassTerm {
  /// M^2 and M Gamma.
  double pole = 0;
  double pole_width = 0;
  int grid = 0;
};

/// A mixture of densities for a squared mass. With no terms, it is fixed at `least`.
struct MassMap {
  double least = 0;
  double most = unbounded;
  double origin = 0;
  int first_term = 0;
  int terms = 0;
  int choice = 0;
};

/// One of the two sets of particles that a split makes.
struct SplitPart {
  OutgoingSet particles = 0;
  /// Its node, or ~i if it is the single outgoing particle i.
  int node = 0;
  MassMap mass;
  double least_energy = 0;
  /// It is one gluon or photon, so the integrand has a pole where its energy vanishes.
  bool is_soft_singular = false;
};

/// A timelike split is a two-body decay. A spacelike one is a scattering on the second beam, by a t-channel exchange.
struct Split {
  /// If the split is spacelike, the exchanged particle joins the second part to the second beam.
  SplitPart parts[2];
  bool is_spacelike = false;
  /// The exchanged particle's squared mass, and the least -t that the cuts allow.
  double exchanged = 0;
  double least_transfer = -unbounded;
  int angle_grid = -1;

  /// These serve only a split of all outgoing particles, which also draws the partons' energy and rapidity.
  double least_transverse = 0;
  MassMap energy;
  int rapidity_grid = -1;
};

/// A set of outgoing particles, and its ways to split.
struct ChannelNode {
  OutgoingSet particles = 0;
  int first_split = 0;
  int splits = 0;
  int choice = 0;
};

/// All channels of one group of subprocesses.
struct Channels {
  Channels(const SubprocessGroup& group, const Beams& beams);

  /// Each comes after its parts, and the last has all particles.
  std::vector<ChannelNode> nodes;
  std::vector<Split> splits;
  std::vector<MassTerm> terms;
  std::vector<AdaptiveChoice> choices;
  /// For each alternative, a factor on its probability before any adaptation.
  std::vector<double> preferences;

  int alternatives() const { return choices.back().first + choices.back().size; }
};

}  // namespace kaon::detail::events
