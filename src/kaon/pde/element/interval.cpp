#include "kaon/pde/element/interval.hpp"

#include "kaon/core/launch.hpp"

namespace kaon::detail {

std::vector<Interval> ranges_of(Context& context, const DeviceView<const double>& values, int components) {
  using Range = Kokkos::MinMax<double>;
  const Kernel kernel{"kaon::pde::range", 8.0 * static_cast<double>(values.size())};
  std::vector<double> maxima;
  for (int c = 0; c < components; ++c) {
    const auto widen = KOKKOS_LAMBDA(LocalIndex item, Range::value_type & range) {
      const double value = values(static_cast<std::size_t>(item) * components + c);
      range.min_val = value < range.min_val ? value : range.min_val;
      range.max_val = value > range.max_val ? value : range.max_val;
    };
    const auto range = reduce_each<Range>(context, kernel, static_cast<LocalIndex>(values.size() / components), widen);
    maxima.insert(maxima.end(), {-range.min_val, range.max_val});
  }
  context.communicator().reduce_in_place(std::span(maxima), MPI_MAX);
  std::vector<Interval> ranges;
  for (std::size_t at = 0; at < maxima.size(); at += 2) ranges.push_back({-maxima[at], maxima[at + 1]});
  return ranges;
}

}  // namespace kaon::detail
