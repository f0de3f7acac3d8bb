#pragma once

#include <algorithm>
#include <array>
#include <string>
#include <vector>

#include "kaon/amplitude/model/process.hpp"
#include "kaon/events/cuts/kinematic_cut.hpp"

namespace kaon::detail::events {

/// A propagator of some diagram.
struct Pole {
  /// A timelike propagator decays to these. A spacelike one has these and the second beam on one side, and the other
  /// particles and the first beam on the other.
  OutgoingSet particles = 0;
  bool is_spacelike = false;
  /// The propagating particle's place in the model's list.
  int particle = 0;
  /// Whether in some diagram it is massless together with every line on the side of `particles`, and likewise on the
  /// side of the first incoming particle. Only then can that side be soft or collinear at no cost.
  bool is_massless_with_particles = false;
  bool is_massless_with_rest = false;
};

/// One assignment of flavours to a process's legs.
struct Subprocess {
  std::array<int, most_legs> pdg{};
  /// Its first leg comes from the second beam, so its events are turned round.
  bool is_mirrored = false;
  /// As Process::name().
  std::string name;
};

/// Subprocesses with the same matrix element and the same cuts.
struct SubprocessGroup {
  /// That of the first subprocess, which stands for all.
  Process process;
  std::vector<Pole> poles;
  std::vector<KinematicCut> cuts;
  std::vector<Subprocess> subprocesses;
  /// The process's number in event files.
  int number = 1;
  /// Multiplies the cross section: the beams' share of these helicities, and the branching ratios of a MadSpin card.
  double factor = 1;
  /// The least and the most power of g_s in a diagram.
  std::pair<int, int> strong_powers;
  /// Where clustering or ptlund cuts jets off, in GeV; zero if neither does. It is no bound on any one momentum.
  double merging_scale = 0;

  int outgoing() const { return process.legs() - process.incoming(); }
  OutgoingSet all() const { return (1U << outgoing()) - 1; }
  const Particle& outgoing(int index) const { return process.particle(process.incoming() + index); }
  /// The first outgoing particle that could change places with this one, and leave the matrix element as it is.
  int first_identical(int index) const {
    const int leg = process.incoming() + index;
    for (int other = process.incoming(); other < leg && !process.is_polarised(leg); ++other) {
      const auto has_both_or_none = [&](const ProcessPart& part) {
        return (part.legs >> leg & 1) == (part.legs >> other & 1);
      };
      if (process.particle(other).pdg == process.particle(leg).pdg && !process.is_polarised(other) &&
          std::ranges::all_of(process.parts(), has_both_or_none))
        return other - process.incoming();
    }
    return index;
  }
  const Particle& particle_of(const Pole& pole) const { return process.model().particles[pole.particle]; }
};

}  // namespace kaon::detail::events
