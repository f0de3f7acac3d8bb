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
  const double value = kaon.value == fortran.value ? 0 : std::abs(kaon.value / fortran.value - 1);
  const double helicities = difference_of_shares(kaon.helicities, fortran.helicities);
  const bool agrees = !kaon.fault && value <= most_difference && helicities <= most_difference;
  const bool is_gross = !kaon.fault && !(value <= gross_difference);
  gross_ += is_gross ? 1 : 0;
  if ((is_among_first && !agrees && 2 * ++differing_ > first_events) ||
      (is_gross && gross_ >= most_gross_events && 100 * gross_ > events_)) {
    if (kaon.fault) fail("MadEvent's momenta do not fit Cards/param_card.dat: {}", *kaon.fault);
    fail(
        "Kaon's value is {:.10g} and that of MadGraph's Fortran {:.10g}, and their helicities' shares differ by "
        "{:.1e}; was the Fortran edited, or compiled with another card? 'kaon library --madevent FOLDER --undo' goes "
        "back to it",
        kaon.value, fortran.value, helicities);
  }
  if (kaon.fault) return;
  value_ = std::max(value_, value);
  helicities_ = std::max(helicities_, helicities);
  flows_ = std::max(flows_, difference_of_shares(kaon.flows, fortran.flows));
  channels_ = std::max(channels_, difference_of_shares(kaon.channels, fortran.channels));
}

std::string FortranComparison::summary() const {
  return fmt::format(
      "{} events beside the Fortran; largest differences: value {:.1e}, helicities {:.1e}, channels {:.1e}, flows "
      "{:.1e}",
      events_, value_, helicities_, channels_, flows_);
}

}  // namespace kaon::detail::madgraph
