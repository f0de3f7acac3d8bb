#pragma once

#include <array>
#include <optional>
#include <vector>

#include "kaon/events/scale_history.hpp"

namespace kaon {

/// One particle of an Event, with the fields of a line in a Les Houches event file.
struct EventParticle {
  /// The Les Houches status codes. A resonance is an intermediate particle whose mass a shower should keep.
  enum Status { incoming = -1, outgoing = 1, resonance = 2 };

  /// The particle's PDG code.
  int pdg = 0;
  /// Whether it is incoming, outgoing or intermediate.
  Status status = outgoing;
  /// The first and the last mother, as places in Event::particles that count from 1; 0 for none.
  std::array<int, 2> mothers{};
  /// The numbers of its colour line and its anticolour line; 0 for none. A sextet's second line is negative.
  std::array<int, 2> colours{};
  /// E, px, py and pz in GeV, in the laboratory.
  std::array<double, 4> momentum{};
  /// In GeV. A resonance has the invariant mass of its products.
  double mass = 0;
  /// A fermion's is doubled, so that 1 stands for 1/2. Resonances, and the particles of an interference, have 9, which
  /// means unknown.
  int helicity = 9;
  /// Its proper lifetime in mm, if the run card's time_of_flight asks for it.
  double lifetime = 0;
  /// With matching, for an outgoing particle: the scale in GeV at which it is a jet, or the beams' energy if it is
  /// none.
  double jet_scale = 0;
};

/// One unweighted event, as EventStream::get fills it in.
struct Event {
  /// EventStream::usual_weight(), unless the event is overweight or a parton density or an interference is negative.
  double weight = 0;
  /// The factorisation scale in GeV, from which a parton shower starts.
  double scale = 0;
  /// The electromagnetic coupling of the matrix element.
  double alpha_qed = 0;
  /// The strong coupling at the event's renormalisation scale.
  double alpha_s = 0;
  /// The incoming particles, the resonances and then the outgoing particles. Mothers come before their daughters.
  std::vector<EventParticle> particles;
  /// The number of its process: that after `@`, or else the process's place in the list.
  int process = 1;
  /// The scale in GeV of alpha_s.
  double renormalisation_scale = 0;
  /// What `weight` would be for each of EventGenerator::weight_labels().
  std::vector<double> weights;
  /// Only with use_syst.
  std::optional<ScaleHistory> history;
};

}  // namespace kaon
