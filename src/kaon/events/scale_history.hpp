#pragma once

namespace kaon {

/// The strong couplings and parton densities in an event's weight, from which the weight follows for other scales and
/// sets. Event files have it as MadGraph's `<mgrwt>`. Scales are in GeV.
struct ScaleHistory {
  /// The room in the arrays below.
  static constexpr int most_factors = 10;

  /// A parton on its way from a hadron to the hard process.
  struct Parton {
    /// Its PDG code.
    int pdg;
    /// Its share of the hadron's momentum.
    double x;
    /// The scale up to which it keeps that share.
    double scale;
  };

  /// The scale of the hard process's strong coupling.
  double renormalisation;
  /// The power of that coupling.
  int hard_power;
  /// The number of emissions that matching gives a coupling of their own.
  int emissions;
  /// Their scales.
  double emission_scales[most_factors];
  /// For each beam, the number of its partons: none without a hadron, and more than one only with matching.
  int parton_counts[2];
  /// Those partons, from the hadron inwards.
  Parton partons[2][most_factors];
  /// The product of all the densities and couplings.
  double product;
};

}  // namespace kaon
