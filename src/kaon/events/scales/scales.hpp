#pragma once

namespace kaon::detail::events {

/// Numbered as MadGraph's dynamical_scale_choice.
enum class DynamicScale {
  clustering = -1,
  transverse_energy = 1,
  transverse_mass,
  half_transverse_mass,
  partonic_energy
};

/// What the run card says about clustering. Scales are in GeV.
struct ClusteringRules {
  /// Whether points are clustered at all, for their scale or for the cuts and weights below.
  bool is_needed = false;
  /// ickkw = 1, and pdfwgt with it.
  bool matches = false;
  bool reweights_densities = false;
  /// chcluster: only along the channel's own diagram.
  bool follows_channel = false;
  /// sde_strategy = 1: channels are weighed by squared amplitudes, and not by denominators alone.
  bool weighs_by_squares = true;
  /// ktscheme = 2.
  bool has_pythias_distance = false;
  bool has_hadrons = true;
  /// xqcut and xmtcentral.
  double least_jet_scale = 0;
  double least_central_scale = 0;
  /// D, alpsfact and bwcutoff.
  double radius = 1;
  double emission_factor = 1;
  double resonance_window = 0;
  /// maxjetflavor and asrwgtflavor.
  int jet_flavours = 4;
  int parton_flavours = 5;
};

/// The renormalisation scale and each beam's factorisation scale, in a form that kernels can take.
struct Scales {
  DynamicScale dynamic = DynamicScale::half_transverse_mass;
  double dynamic_factor = 1;
  /// In GeV; zero where the scale is dynamic.
  double renormalisation = 0;
  double factorisation[2] = {};
  ClusteringRules clustering;
};

}  // namespace kaon::detail::events
