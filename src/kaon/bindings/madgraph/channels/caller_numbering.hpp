#pragma once

// The numbers by which one of MadGraph's integrators knows a process's helicities, colour flows and diagrams. All of
// them count from 0 here.

#include <vector>

#include "kaon/amplitude/table/diagram_trees.hpp"

namespace kaon::detail::madgraph {

/// A mapping of phase space that follows the propagators of one diagram.
struct Channel {
  struct Line {
    /// Those on the side without the first leg.
    amplitude::LegSet legs = 0;
    /// Without its sign.
    int pdg = 0;

    auto operator<=>(const Line&) const = default;
  };

  int diagram = 0;
  /// Sorted.
  std::vector<Line> lines;
  /// Unless empty, each vertex's coupling orders, which tell apart diagrams that have the same lines.
  std::vector<std::vector<int>> orders;
  /// The colour flows that fit the diagram: those for which MadEvent's ICOLAMP is true.
  std::vector<int> flows;
};

struct CallerNumbering {
  /// As [number][leg].
  std::vector<std::vector<int>> helicities;
  std::vector<std::vector<amplitude::ColourLines>> flows;
  /// With those that have no channel, as a diagram with a vertex of four gluons has none.
  int diagrams = 0;
  /// Sorted by their diagrams.
  std::vector<Channel> channels;
  /// The place in `channels` of each of MadEvent's configurations, or -1 for one that only other processes have.
  std::vector<int> configurations;
};

/// The lines and orders of one of Kaon's diagrams.
Channel channel_of(const Process& process, const amplitude::DiagramTree& tree);

/// The particle of a line, or null if the model lacks it.
const Particle* particle_of(const Process& process, const Channel::Line& line);
/// Whether MadEvent maps the line as a massless one. It does so for a spacelike Z or Higgs boson too.
bool is_mapped_as_massless(const Process& process, const Channel::Line& line);

/// MadGraph 7 takes the massless quarks as one particle, and likewise the charged leptons and the neutrinos. This is
/// the code of that particle, or else the PDG code.
int family_code(const Particle& particle);

}  // namespace kaon::detail::madgraph
