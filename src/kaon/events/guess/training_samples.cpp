#include "kaon/events/guess/training_samples.hpp"

#include <algorithm>
#include <numeric>

namespace kaon::detail::events {

void TrainingSamples::append(std::span<const GlobalIndex> more_numbers, std::span<const float> more_rows) {
  numbers.insert(numbers.end(), more_numbers.begin(), more_numbers.end());
  rows.insert(rows.end(), more_rows.begin(), more_rows.end());
}

void TrainingSamples::keep_newest(std::size_t most) {
  std::vector<std::size_t> order(size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](std::size_t index) { return numbers[index]; });
  TrainingSamples sorted;
  for (const std::size_t index : std::span(order).last(std::min(most, size())))
    sorted.append({&numbers[index], 1}, {row(index), width()});
  *this = std::move(sorted);
}

}  // namespace kaon::detail::events
