#pragma once

#include <span>
#include <vector>

#include "kaon/core/index.hpp"

namespace kaon::detail::events {

/// Points with their true matrix elements, to which a guess is fitted.
struct TrainingSamples {
  /// A row has log |M|^2, the point's relative weight in the fit, and then the guess's inputs.
  enum Column { target, emphasis, first_input };

  std::size_t size() const { return numbers.size(); }
  std::size_t width() const { return rows.size() / size(); }
  const float* row(std::size_t index) const { return &rows[index * width()]; }

  void append(std::span<const GlobalIndex> more_numbers, std::span<const float> more_rows);
  /// Sorts by number, which makes the order independent of ranks and threads, and keeps the last `most`.
  void keep_newest(std::size_t most);

  /// Each point's place in its random stream.
  std::vector<GlobalIndex> numbers;
  std::vector<float> rows;
};

}  // namespace kaon::detail::events
