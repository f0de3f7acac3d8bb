#include "kaon/events/sampling/weight_tally.hpp"

#include <cfloat>
#include <numeric>
#include <utility>

#include "kaon/core/launch.hpp"
#include "kaon/core/launch/host_tasks.hpp"

namespace kaon::detail::events {
namespace {

/// The moments are sums in fixed point, in which a typical weight is `moment_unit`. A weight above `largest_ratio`
/// typical ones is clipped, so that the sums cannot overflow.
constexpr double moment_unit = 0x1p20;
constexpr double largest_ratio = 0x1p10;
/// A survivor of the first stage stands for 1 / p points, so the histogram is in fixed point too.
constexpr double count_unit = 0x1p8;

/// A group's counters: the exact sums of the weights, their magnitudes and their squares; the points drawn, and those
/// with a weight; the histogram; and the moments.
constexpr int drawn_counter = 3 * ExactSum::word_count, weighed_counter = drawn_counter + 1;
constexpr int first_bin = weighed_counter + 1, first_moment = first_bin + weight_bins;

/// `ratio` is the point's magnitude over the typical one.
KAON_INLINE void count_point(const PointBatch& batch, LocalIndex slot, double ratio, bool adapts,
                             std::int64_t* counters) {
  const double survival = adapts ? batch.survivals(slot) : 1;
  const double bin = (std::log2(ratio * survival) + octaves_below) * bins_in_octave;
  Kokkos::atomic_add(counters + first_bin + static_cast<int>(larger(smaller(bin, weight_bins - 1), 0)),
                     static_cast<std::int64_t>(count_unit / survival));
  // A survivor stands for 1 / p points of the weight w, so it adds w / p and w^2 / p to the moments.
  const double bounded = smaller(ratio * survival, largest_ratio),
               first = smaller(bounded / survival, largest_ratio * 16);
  for (int choice = 0; adapts && batch.alternative(slot, choice) >= 0; ++choice) {
    std::int64_t* moments = counters + first_moment + std::ptrdiff_t{2} * batch.alternative(slot, choice);
    Kokkos::atomic_add(moments, static_cast<std::int64_t>(moment_unit * first));
    Kokkos::atomic_add(moments + 1,
                       static_cast<std::int64_t>(moment_unit * smaller(first * bounded, square(largest_ratio))));
  }
}

}  // namespace

WeightTally::WeightTally(const std::vector<double>& typical, const std::vector<int>& alternatives) {
  restart(typical);
  for (const int count : alternatives) starts_.push_back(starts_.back() + first_moment + std::size_t{2} * count);
  counters_ = DeviceView<std::int64_t>("kaon::events::tally", starts_.back());
  on_host_.resize(starts_.back());
}

void WeightTally::restart(const std::vector<double>& typical) {
  groups_.clear();
  for (const double unit : typical)
    groups_.push_back({.totals = {.typical = unit, .histogram = std::vector<GlobalIndex>(weight_bins)}});
}

void WeightTally::add(Context& context, int group, const PointBatch& batch, GlobalIndex points) {
  constexpr int slots_in_item = on_gpu ? 8 : 256;
  groups_[group].points += points;
  std::int64_t* counters = counters_.data() + starts_[group];
  const bool adapts = starts_[group + 1] - starts_[group] > first_moment;
  const double typical = groups_[group].totals.typical;
  const LocalIndex items = divide_up(batch.size, slots_in_item);
  for_each(
      context, {"kaon::events::tally", 24.0 * batch.size, 8 * slots_in_item}, items, KOKKOS_LAMBDA(LocalIndex item) {
        ExactSum::Terms sums[3];
        std::int64_t weighed = 0;
        for (int turn = 0; turn < slots_in_item; ++turn) {
          const LocalIndex slot = on_gpu ? turn * items + item : item * slots_in_item + turn;
          if (slot >= batch.size || batch.magnitudes(slot) == 0) continue;
          sums[0].add(batch.weights(slot));
          sums[1].add(batch.magnitudes(slot));
          sums[2].add(batch.squares(slot));
          const double ratio = batch.magnitudes(slot) / typical;
          if (ratio > 0 && ratio <= DBL_MAX) count_point(batch, slot, ratio, adapts, counters), ++weighed;
        }
        for (std::ptrdiff_t sum = 0; sum < 3; ++sum) sums[sum].add_to(counters + sum * ExactSum::word_count);
        if (weighed > 0) Kokkos::atomic_add(counters + weighed_counter, weighed);
      });
}

std::vector<WeightTotals> WeightTally::end_round(Context& context) {
  copy_to_host(context, view_of(on_host_), counters_);
  Kokkos::deep_copy(context.device(), counters_, 0);
  for (std::size_t group = 0; group < groups_.size(); ++group)
    on_host_[starts_[group] + drawn_counter] = std::exchange(groups_[group].points, 0);
  timed_wait(context, "kaon::events::add_ranks", 8.0 * static_cast<double>(on_host_.size()),
             [&] { context.communicator().reduce_in_place(std::span(on_host_), MPI_SUM); });
  std::vector<WeightTotals> all(groups_.size());
  run_host_tasks(static_cast<int>(all.size()), [&](int group) {
    const std::span counters(&on_host_[starts_[group]], starts_[group + 1] - starts_[group]);
    auto& [points, sums, totals] = groups_[group];
    for (std::size_t sum = 0; sum < 3; ++sum) sums[sum].add_words(&counters[sum * ExactSum::word_count]);
    totals.points += counters[drawn_counter];
    totals.weighed += counters[weighed_counter];
    for (int bin = 0; bin < weight_bins; ++bin)
      totals.histogram[bin] += std::llround(static_cast<double>(counters[first_bin + bin]) / count_unit);
    totals.nonzero = std::accumulate(totals.histogram.begin(), totals.histogram.end(), GlobalIndex{0});
    totals.nonfinite = sums[2].nonfinite_terms();
    totals.sum = sums[0].value();
    totals.magnitude = sums[1].value();
    totals.squares = sums[2].value();
    all[group] = totals;
    all[group].moments.reserve(counters.size() - first_moment);
    for (const std::int64_t moment : counters.subspan(first_moment))
      all[group].moments.push_back(static_cast<double>(moment) / moment_unit);
  });
  return all;
}

}  // namespace kaon::detail::events
