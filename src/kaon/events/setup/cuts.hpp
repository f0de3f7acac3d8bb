#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "kaon/amplitude/model/process.hpp"
#include "kaon/events/setup/run_card.hpp"

namespace kaon::events {

/// A bit for each outgoing particle.
using Outgoing = std::uint32_t;
inline constexpr int most_outgoing = most_legs - 1;
inline constexpr double unbounded = 1e300;

enum class Observable {
  /// These four are of the particles' total momentum, in the laboratory. The rapidity is its magnitude.
  transverse_momentum,
  mass,
  energy,
  rapidity,
  /// Of a pair, in rapidity and azimuth.
  separation,
  /// The transverse momentum of the particle that is `count`th by it, or zero if there is none.
  ordered_momentum,
  /// The sum of the `count` largest transverse momenta.
  scalar_sum,
  /// For the two hardest: the smaller rapidity, which is negative if they are in one hemisphere; and their gap.
  opposite_rapidity,
  rapidity_gap,
  /// Frixione's: within each distance up to `most` from the particle number `count`, the others have little momentum.
  isolation,
};

/// The observable must lie between `least` and `most`; a mass whose `least` is the larger must lie outside.
struct Cut {
  Observable observable = Observable::transverse_momentum;
  Outgoing particles = 0;
  int count = 0;
  double least = 0;
  double most = unbounded;
  /// For isolation.
  double fraction = 0;
  double exponent = 0;

  bool operator==(const Cut&) const = default;
};

/// Turns a run card's cuts into those on a process's particles, with MadEvent's meaning.
class CutRules {
 public:
  /// Quarks up to the PDG code `jet_flavours` count as jets.
  CutRules(const RunCard& card, int jet_flavours) : card_(card), jet_flavours_(jet_flavours) {}

  /// Only those that can fail. A decay has none by default.
  std::vector<Cut> cuts_for(const Process& process) const;

  /// The letter in the names of a particle's cuts: j, b, a or l; n for a neutrino; or none.
  char letter_of(const Particle& particle) const;
  /// The two letters in the names of a pair's cuts, if it has any.
  std::string letters_of(const Particle& first, const Particle& second) const;

 private:
  const RunCard& card_;
  int jet_flavours_;
};

}  // namespace kaon::events
