#pragma once

#include "kaon/events/cuts/kinematic_cut.hpp"

namespace kaon::detail::events {

inline constexpr int most_emissions = most_legs - 3;

/// A factor f(x, to) / f(x, from) of MLM matching, for a beam's parton between two of its emissions.
struct DensityRatio {
  /// 0 for the gluon. Otherwise one more than the leg whose quark it is, negated if it is that one's antiquark.
  int flavour;
  /// x over the beam's own, after the later emission and before it.
  double fraction, fraction_before;
  double from, to;
};

/// What clustering gives for a point. Scales are in GeV.
struct ClusteredPoint {
  /// False if it fails xqcut or xmtcentral, or has a factorisation scale below 2 GeV. The rest is then not set.
  bool passes;
  /// Of the diagram that it was clustered along.
  int strong_power;
  double renormalisation;
  /// Those of the beams' densities, and those of the hard process. Matching may put the former lower.
  double factorisation[2], central[2];
  /// The vertices that matching gives a strong coupling of their own.
  int emissions;
  double emission_scales[most_emissions];
  int ratio_counts[2];
  DensityRatio ratios[2][most_emissions];
  /// For each outgoing particle, the highest scale at which it is a jet; zero if it is none.
  double jet_scales[most_outgoing];
};

}  // namespace kaon::detail::events
