#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

namespace kaon::detail {

/// A batch of events in a host program's own arrays. Each has an entry for each event, and all but `momenta` may be
/// null. Helicities and colour flows have MadGraph's numbers.
struct HostEvents {
  /// The distances in `momenta` between successive events, particles and components E, px, py, pz.
  struct Strides {
    std::size_t event = 0;
    std::size_t leg = 4;
    std::size_t component = 1;
  };

  std::int64_t count = 0;
  const double* momenta = nullptr;
  /// By default, momenta are [event][leg][component], without gaps.
  Strides strides;
  /// Null for the card's.
  const double* alpha_s = nullptr;
  /// In [0, 1). The choice is the first whose running share of the sum exceeds the number.
  const double* helicity_randoms = nullptr;
  const double* flow_randoms = nullptr;
  /// Restricts each value to one helicity, which then is the chosen one. No flow can be chosen with it.
  const int* given_helicities = nullptr;

  double* values = nullptr;
  /// An event whose value is zero or not finite gets first_number - 1 for both.
  int* helicities = nullptr;
  int* flows = nullptr;
  int first_number = 0;

  bool needs_details() const { return helicities != nullptr || flows != nullptr || given_helicities != nullptr; }
  /// For these two, the strides must be set.
  HostEvents part(std::int64_t first, std::int64_t size) const;
  /// Fills `to` with one event's, as [leg][component].
  void copy_momenta(std::int64_t event, std::span<double> to) const;
};

namespace bridge {

/// Throws Error, after it has spoilt all results, so that a caller who overlooks the status finds no plausible one.
[[noreturn]] void refuse_momenta(const HostEvents& events, std::int64_t event, std::string_view fault);

struct Outcome {
  double value;
  int helicity;
  int flow;
};

/// Arranges momenta in whole blocks, as the amplitude's kernel reads them.
void pack_momenta(const HostEvents& events, int legs, double* blocks);
/// A given helicity's number travels in place of its random number.
void pack_randoms(const HostEvents& events, double* for_helicities, double* for_flows);
/// Brings the arrays that unpack() writes into the cache, for a host that waits for the device anyway.
void fetch_result_arrays(const HostEvents& events);
/// Adds to `suspects` the events whose values are marked by their sign, numbered from `first`.
void unpack(const Outcome* outcomes, const HostEvents& events, std::int64_t first, std::vector<std::int64_t>& suspects);

}  // namespace bridge
}  // namespace kaon::detail
