#pragma once

// The recursion of diagrams.hpp with colour stripped off. A current is a sum over the flows F of colour_flow.hpp,
//   J = sum_F F J_F,
// and each J_F is an "ordered current". The amplitude's coefficients are likewise its partial amplitudes.

#include "kaon/amplitude/colour/colour_flow.hpp"
#include "kaon/amplitude/recursion/diagrams.hpp"

namespace kaon::detail::amplitude {

/// A fusion of ordered currents. Colour factors and the sign of the fermions' order are in its couplings.
struct OrderedFusion {
  const Fusion* fusion = nullptr;
  Slots operands = empty_slots;
  Couplings couplings{};
};

struct OrderedCurrent {
  const Current* current = nullptr;
  ColourFlow flow;
  std::vector<OrderedFusion> fusions;
  /// Unless empty, the same value as a combination of other ordered currents.
  std::vector<std::pair<int, double>> relation;
};

struct OrderedCut {
  const TreeCut* cut = nullptr;
  int branch = 0;
  int rest = 0;
  double coefficient = 1;
};

/// The amplitude's coefficient for one colour flow.
struct PartialAmplitude {
  ColourFlow flow;
  std::vector<OrderedCut> cuts;
  /// The amplitude is the sum of these tensors times their partial amplitudes. Empty where others make it redundant.
  ColourTensor tensor;
};

struct Orderings {
  std::vector<OrderedCurrent> currents;
  std::vector<PartialAmplitude> amplitudes;
  Junctions junctions = Junctions::reduced;
};

/// The result points into `diagrams`.
Orderings order_by_colour(const Process& process, const Diagrams& diagrams, Junctions junctions = Junctions::reduced);

}  // namespace kaon::detail::amplitude
