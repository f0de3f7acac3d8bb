#include "kaon/bindings/madgraph/madevent/fortran_comparison.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "kaon/core/error.hpp"

namespace kaon::detail::madgraph {
namespace {

double difference_of_shares(const std::vector<double>& ours, const std::vector<double>& theirs) {
  const double our_sum = std::reduce(ours.begin(), ours.end()), their_sum = std::reduce(theirs.begin(), theirs.end());
  double largest = 0;
  for (std::size_t index = 0; index < ours.size() && our_sum != 0 && their_sum != 0; ++index)
    largest = std::max(largest, std::abs(ours[index] / our_sum - theirs[index] / their_sum));
  return largest;
}

}  // namespace

// The Fortran may take a hundred times as long for an event.
bool FortranComparison::samples_next_event() {
  constexpr std::int64_t thinning = 32, widest_gap = 1000;
  if (seen_++ < next_in_sample_) return false;
  next_in_sample_ = seen_ + std::min(seen_ / thinning, widest_gap);
  return true;
}

void FortranComparison::add(const Weights& kaon, const Weights& fortran) {
  const bool is_among_first = ++events_ <= first_events;
  const Differences found{kaon.value == fortran.value ? 0 : std::abs(kaon.value / fortran.value - 1),
                          difference_of_shares(kaon.helicities, fortran.helicities),
                          difference_of_shares(kaon.channels, fortran.channels),
                          difference_of_shares(kaon.flows, fortran.flows)};
  const auto are_within = [&](double most) {
    return std::ranges::all_of(found, [&](double difference) { return difference <= most; });
  };
  const bool agrees = !kaon.fault && are_within(most_difference);
  const bool is_gross = !kaon.fault && !are_within(gross_difference);
  gross_ += is_gross ? 1 : 0;
  if ((is_among_first && !agrees && 2 * ++differing_ > first_events) ||
      (is_gross && gross_ >= most_gross_events && 100 * gross_ > events_)) {
    if (kaon.fault) fail("MadEvent's momenta do not fit Cards/param_card.dat: {}", *kaon.fault);
    fail(
        "Kaon differs from MadGraph's Fortran, by {}; was the Fortran edited, or compiled with another card? 'kaon "
        "library --madevent FOLDER --undo' goes back to it",
        described(found));
  }
  if (kaon.fault) return;
  for (std::size_t kind = 0; kind < found.size(); ++kind) largest_[kind] = std::max(largest_[kind], found[kind]);
}

std::string FortranComparison::described(const Differences& differences) {
  const auto [value, helicities, channels, flows] = differences;
  return fmt::format("value {:.1e}, helicities {:.1e}, channels {:.1e}, flows {:.1e}", value, helicities, channels,
                     flows);
}

std::string FortranComparison::summary() const {
  return fmt::format("{} events beside the Fortran; largest differences: {}", events_, described(largest_));
}

}  // namespace kaon::detail::madgraph
