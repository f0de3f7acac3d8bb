#pragma once

// The variations of scales and parton densities that a run card asks of MadGraph's program `systematics`.

#include <vector>

#include "kaon/events/setup/run_setup.hpp"
#include "kaon/events/weight_label.hpp"

namespace kaon::detail::events {

struct Variation {
  /// Factors on the renormalisation scale, the factorisation scale, and the scales of matched emissions.
  double renormalisation = 1;
  double factorisation = 1;
  double emission = 1;
  /// A DynamicScale, where `clustering` stands for the run's own.
  int dynamic = -1;
  /// An index into Variations::members.
  int member = 0;

  bool operator==(const Variation&) const = default;
};

struct Variations {
  /// None without use_syst. Reads the members. A set that is not installed gets a notice, and one that is installed in
  /// part an Error. Collective.
  Variations(const Communicator& ranks, RunSetup& setup);

  /// In MadGraph's order.
  std::vector<Variation> list;
  std::vector<WeightLabel> labels;
  /// The run's own comes first, unless it has none.
  std::vector<PdfSet> members;
};

}  // namespace kaon::detail::events
