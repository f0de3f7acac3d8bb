#pragma once

// Which resonances an event lists.
//
// A diagram is drawn among those that the event's helicities and colour flow allow, in proportion to its squared
// couplings and propagators. That estimates its squared amplitude without computing it, like MadEvent's
// sde_strategy 2. The event lists that diagram's resonances. The weights of all sub-diagrams of a current are summed as
// in the amplitude's own recursion, and one descent through those sums picks the diagram.

#include <span>
#include <vector>

#include "kaon/amplitude/recursion/diagrams.hpp"
#include "kaon/events/event.hpp"
#include "kaon/events/setup/run_setup.hpp"
#include "kaon/events/unweighting/colour_lines.hpp"

namespace kaon::detail::events {

struct Resonance {
  /// The outgoing particles that it decays to.
  OutgoingSet particles = 0;
  /// Without its mothers.
  EventParticle line;
};

class ResonanceDrawer {
 public:
  ResonanceDrawer(const RunSetup& setup, const SubprocessGroup& group);

  /// What the flows that draw() takes must make of epsilon tensors.
  Junctions junctions() const;
  /// Throws Error if the process has more of them than such flows hold.
  void require_colour_lines() const;

  /// Those within the run's window of their mass, the ones with more particles first. `legs` are in the process's
  /// order, and `random` is in [0, 1).
  std::vector<Resonance> draw(std::span<const EventParticle> legs, const EventColours& colours, double random) const;

 private:
  class DiagramDraw;

  const Process& process_;
  amplitude::Diagrams diagrams_;
  /// Whether the weights tell left-handed fermions from right-handed ones.
  bool follows_chirality_;
  /// For each current, the outgoing particles that it decays to if it can resonate; otherwise none.
  std::vector<OutgoingSet> decays_;
  /// The currents that can resonate.
  std::vector<int> resonant_;
  /// The run card's bwcutoff, in widths.
  double window_;
  /// As PeakResolution::window.
  double resolution_;
};

}  // namespace kaon::detail::events
