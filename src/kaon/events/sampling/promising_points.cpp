#include "kaon/events/sampling/promising_points.hpp"

#include <algorithm>

#include "kaon/core/launch.hpp"
#include "kaon/core/math/random.hpp"

namespace kaon::detail::events {

void PromisingPoints::note(Context& context, const Integrand& integrand, const PointBatch& batch, GlobalIndex first) {
  if (first >= end_) return;
  const std::uint64_t seed = integrand.seed();
  const std::uint32_t stream = integrand.stream(StreamPurpose::decisions);
  const double least = least_;
  const GlobalIndex end = end_;
  const auto found = allocate<DeviceView<Point>>("kaon::events::promising", batch.size);
  for_each(
      context, {"kaon::events::promising", 16.0 * batch.size, 4}, batch.size, KOKKOS_LAMBDA(LocalIndex slot) {
        const GlobalIndex number = batch.numbers(slot);
        if (batch.magnitudes(slot) == 0 || number >= end) return;
        const double ratio = batch.magnitudes(slot) / RandomSequence(seed, number, stream).next();
        if (ratio > least) found(batch.claim()) = {number, ratio};
      });
  std::ranges::copy(download(context, part_of(found, 0, batch.claimed(context))), std::back_inserter(points_));
}

KnownPoints PromisingPoints::known(const Communicator& ranks, GlobalIndex points, double maximum) const {
  // The margin covers the rounding of the ratio.
  const double needed = maximum * (1 - 1e-12);
  if (needed < least_ || end_ == 0) return {};
  std::vector<GlobalIndex> own;
  for (const Point& point : points_) {
    if (point.ratio > needed) own.push_back(point.number);
  }
  KnownPoints all{std::min(points, end_), std::vector<GlobalIndex>(ranks.sum<GlobalIndex>(std::ssize(own)))};
  std::ranges::copy(own, all.kept.begin() + ranks.sum_of_lower_ranks(std::ssize(own)));
  ranks.reduce_in_place(std::span(all.kept), MPI_SUM);
  std::ranges::sort(all.kept);
  return all;
}

}  // namespace kaon::detail::events
