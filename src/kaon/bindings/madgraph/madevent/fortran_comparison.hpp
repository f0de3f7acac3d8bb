#pragma once

#include <array>
#include <string>

#include "kaon/bindings/madgraph/channels/weights.hpp"

namespace kaon::detail::madgraph {

/// Compares Kaon's weights for one matrix element with those of MadGraph's Fortran.
///
/// Every job does so for its first events, and for an ever thinner sample of the rest. That catches what could make the
/// two differ and what Kaon cannot see: an option of MadGraph's, a card that is not the compiled one, or an edit that
/// no checksum shows. Rounding may spoil a single event, so it takes several to fail.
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
  /// That of the value, relative to it, and the largest in the shares of the helicities, the channels and the flows.
  using Differences = std::array<double, 4>;

  static std::string described(const Differences& differences);

  static constexpr int first_events = 9;
  static constexpr double most_difference = 1e-6;

  /// After the first events: at least this many, and one in a hundred, must differ by this much.
  static constexpr int most_gross_events = 3;
  static constexpr double gross_difference = 1e-3;

  std::int64_t seen_ = 0, next_in_sample_ = 0;
  /// Those that were compared.
  std::int64_t events_ = 0, differing_ = 0, gross_ = 0;
  Differences largest_{};
};

}  // namespace kaon::detail::madgraph
