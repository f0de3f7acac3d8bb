#pragma once

#include <string>

#include "kaon/bindings/madgraph/channels/weights.hpp"

namespace kaon::detail::madgraph {

/// Compares Kaon's weights for one matrix element with those of MadGraph's Fortran.
///
/// Every job does so for its first events. That catches all that could make the two differ and that Kaon cannot see:
/// edited Fortran, an option of MadGraph's, or a card that is not the compiled one. Rounding may spoil a single event,
/// so it takes most of them to fail.
class FortranComparison {
 public:
  bool wants_events() const { return events_ < first_events; }

  /// Throws Error once most of the first events differ.
  void add(const Weights& kaon, const Weights& fortran);

  /// A line for the log.
  std::string summary() const;
  bool is_empty() const { return events_ == 0; }

 private:
  static constexpr int first_events = 9;
  static constexpr double most_difference = 1e-6;

  std::int64_t events_ = 0;
  int differing_ = 0;
  /// The largest differences, relative to an event's value or to the sum of its weights.
  double value_ = 0, helicities_ = 0, flows_ = 0, channels_ = 0;
};

}  // namespace kaon::detail::madgraph
