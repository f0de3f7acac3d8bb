#pragma once

#include <array>
#include <vector>

namespace kaon {

/// A line of a Les Houches event.
struct EventParticle {
  enum Status { incoming = -1, outgoing = 1, resonance = 2 };

  int pdg = 0;
  Status status = outgoing;
  /// The first and the last, counted from 1.
  std::array<int, 2> mothers{};
  /// The colour and the anticolour line; 0 for none.
  std::array<int, 2> colours{};
  /// E, px, py and pz in the laboratory.
  std::array<double, 4> momentum{};
  double mass = 0;
  /// The sign, for a fermion; 9 for a resonance, which has none.
  int helicity = 9;
};

struct Event {
  double weight = 0;
  double scale = 0;
  double alpha_qed = 0;
  double alpha_s = 0;
  /// Mothers come before their daughters.
  std::vector<EventParticle> particles;
};

}  // namespace kaon
