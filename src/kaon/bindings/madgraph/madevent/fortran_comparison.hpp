#pragma once

#include <string>

#include "kaon/bindings/madgraph/channels/weights.hpp"

namespace kaon::detail::madgraph {

/// Compares Kaon's weights for one matrix element with those of MadGraph's Fortran.
///
/// Every job does so for its first events, and for an ever thinner sample of the rest. That catches what could make the
/// two differ and what Kaon cannot see: edited Fortran, an option of MadGraph's, or a card that is not the compiled
/// one. Rounding may spoil a single event, so it takes several to fail.
class FortranComparison {
 public:
  /// Counts an event, and says whether it belongs to the sample.
  bool samples_next_event();

  /// Throws Error once most of the first events differ, or several of all differ grossly.
  void add(const Weights& kaon, const Weights& fortran);

  /// A line for the log.
  std::string summary() const;
  bool is_empty() const { return events_ == 0; }

 private:
  static constexpr int first_events = 9;
  static constexpr double most_difference = 1e-6;

  /// After the first events: at least this many, and one in a hundred, must differ by this much.
  static constexpr int most_gross_events = 3;
  static constexpr double gross_difference = 1e-3;

  std::int64_t seen_ = 0, next_in_sample_ = 0;
  /// Those that were compared.
  std::int64_t events_ = 0, differing_ = 0, gross_ = 0;
  /// The largest differences, relative to an event's value or to the sum of its weights.
  double value_ = 0, helicities_ = 0, flows_ = 0, channels_ = 0;
};

}  // namespace kaon::detail::madgraph
