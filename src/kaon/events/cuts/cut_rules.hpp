#pragma once

#include <string>
#include <vector>

#include "kaon/events/cuts/cut_setting.hpp"
#include "kaon/events/cuts/decay_window.hpp"
#include "kaon/events/cuts/kinematic_cut.hpp"
#include "kaon/events/setup/run_card.hpp"

namespace kaon::detail::events {

/// What a run card's cuts mean for one process.
struct ProcessCuts {
  /// Only those that can fail.
  std::vector<KinematicCut> cuts;
  /// The settings that they come from.
  std::vector<CutSetting> settings;
  /// A setting that no event of the process can pass at any energy, if there is one, and why.
  std::string impassable;
  std::string reason;
};

/// Turns a run card's cuts into those on a process's particles, with MadEvent's meaning.
class CutRules {
 public:
  /// Quarks up to the PDG code `jet_flavours` count as jets. `resolution` is PeakResolution::window.
  CutRules(const RunCard& card, int jet_flavours, double resolution, bool has_hadrons)
      : card_(card), jet_flavours_(jet_flavours), resolution_(resolution), has_hadrons_(has_hadrons) {}

  bool has_hadrons() const { return has_hadrons_; }
  CutRules for_card(const RunCard& card) const { return {card, jet_flavours_, resolution_, has_hadrons_}; }

  /// A decay has no cuts by default. The setting named `ignored` is taken to be off.
  ProcessCuts apply_to(const Process& process, std::string_view ignored = "") const;
  std::vector<KinematicCut> cuts_for(const Process& process) const { return apply_to(process).cuts; }

  DecayWindow window_of(const Particle& parent) const { return {parent, card_.number("bwcutoff"), resolution_}; }
  /// Whether the cuts on single particles and on pairs pass over a leg, as they do over decay products by default.
  bool spares(const Process& process, int leg) const;

  /// j for a jet, b for a heavier quark up to the bottom, a for a photon, l for a charged lepton, n for a neutrino.
  char kind_of(const Particle& particle) const;
  /// The letter in the names of the cuts on a particle itself: its kind, or none if it is heavier than 20 GeV.
  char letter_of(const Particle& particle) const;
  /// The two letters in the names of a pair's cuts, if it has any.
  std::string letters_of(const Particle& first, const Particle& second) const;

 private:
  const RunCard& card_;
  int jet_flavours_;
  double resolution_;
  bool has_hadrons_;
};

}  // namespace kaon::detail::events
