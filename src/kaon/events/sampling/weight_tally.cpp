#include "kaon/events/sampling/weight_tally.hpp"

#include <cfloat>
#include <numeric>

#include "kaon/core/launch.hpp"

namespace kaon::detail::events {
namespace {

/// The moments are sums in fixed point, in which a typical weight is `moment_unit`. A weight above `largest_ratio`
/// typical ones is clipped, so that the sums cannot overflow.
constexpr double moment_unit = 0x1p20;
constexpr double largest_ratio = 0x1p10;
/// A survivor of the first stage stands for 1 / p points, so the histogram is in fixed point too.
constexpr double count_unit = 0x1p8;
/// The histogram is followed by the number of points in it, and then by the moments.
constexpr int first_moment = weight_bins + 1;

}  // namespace

WeightTally::WeightTally(double typical, int alternatives)
    : typical_(typical), counters_("kaon::events::tally", first_moment + std::size_t{2} * alternatives) {}

void WeightTally::add(Context& context, const PointBatch& batch, GlobalIndex points) {
  points_ += points;
  if (batch.size == 0) return;
  sum_.add(context, part_of(batch.weights, 0, batch.size));
  magnitude_.add(context, part_of(batch.magnitudes, 0, batch.size));
  squares_.add(context, part_of(batch.squares, 0, batch.size));
  std::int64_t* counters = counters_.data();
  const bool adapts = counters_.size() > first_moment;
  const double typical = typical_;
  for_each(
      context, {"kaon::events::tally", 8.0 * batch.size, 8}, batch.size, KOKKOS_LAMBDA(LocalIndex slot) {
        const double ratio = batch.magnitudes(slot) / typical;
        if (!(ratio > 0 && ratio <= DBL_MAX)) return;
        const double survival = adapts ? batch.survivals(slot) : 1;
        const double bin = (std::log2(ratio * survival) + octaves_below) * bins_in_octave;
        Kokkos::atomic_add(counters + static_cast<int>(larger(smaller(bin, weight_bins - 1), 0)),
                           static_cast<std::int64_t>(count_unit / survival));
        Kokkos::atomic_add(counters + weight_bins, std::int64_t{1});
        const double bounded = smaller(ratio, largest_ratio);
        for (int choice = 0; adapts && batch.alternative(slot, choice) >= 0; ++choice) {
          std::int64_t* moments = counters + first_moment + std::ptrdiff_t{2} * batch.alternative(slot, choice);
          Kokkos::atomic_add(moments, static_cast<std::int64_t>(moment_unit * bounded));
          Kokkos::atomic_add(moments + 1, static_cast<std::int64_t>(moment_unit * bounded * bounded * survival));
        }
      });
}

WeightTotals WeightTally::over_ranks(Context& context) const {
  const Communicator& ranks = context.communicator();
  std::vector<std::int64_t> counters = download(context, counters_);
  timed_wait(context, "kaon::events::add_ranks", 8.0 * static_cast<double>(counters.size()),
             [&] { ranks.reduce_in_place(std::span(counters), MPI_SUM); });
  const ExactSum sum = sum_.over_ranks(ranks);
  const ExactSum squares = squares_.over_ranks(ranks);
  const auto histogram_end = counters.begin() + weight_bins, moments = counters.begin() + first_moment;
  for (auto bin = counters.begin(); bin != histogram_end; ++bin)
    *bin = std::llround(static_cast<double>(*bin) / count_unit);
  WeightTotals totals{ranks.sum(points_),
                      std::accumulate(counters.begin(), histogram_end, GlobalIndex{0}),
                      squares.nonfinite_terms(),
                      sum.value(),
                      magnitude_.over_ranks(ranks).value(),
                      squares.value(),
                      typical_,
                      {counters.begin(), histogram_end}};
  totals.weighed = *histogram_end;
  for (auto moment = moments; moment != counters.end(); ++moment)
    totals.moments.push_back(static_cast<double>(*moment) / moment_unit);
  return totals;
}

}  // namespace kaon::detail::events
