// ILU(k) keeps the entries whose level of fill is at most k. The matrix's own have level 0, and eliminating pivot p
// gives entry (i, j) the level min(level(i, j), level(i, p) + level(p, j) + 1).

#include "kaon/solve/factor/factor_pattern.hpp"

#include <numeric>
#include <queue>

#include "kaon/core/partition.hpp"
#include "kaon/solve/factor/dense_rows.hpp"

namespace kaon::detail {
namespace {

/// An entry's value and column, and the copies of the column while the pattern grows.
constexpr double bytes_for_entry = 22;

/// Adds to a row the entries that elimination creates up to a level of fill. A dense row creates none, since it would
/// fill all that depend on it.
class LevelsOfFill {
 public:
  LevelsOfFill(LocalIndex rows, std::int64_t entries, int most_level)
      : levels_(most_level > 0 ? rows : 0, absent),
        most_level_(most_level),
        most_entries_(most_sparse_entries(rows, entries)) {}

  void add_to(std::vector<LocalIndex>& columns, LocalIndex row, const TrianglePattern& upper) {
    for (const LocalIndex column : columns) mark(column, row, 0);
    while (!pivots_.empty()) {
      const LocalIndex pivot = pivots_.top();
      pivots_.pop();
      if (upper.offsets[pivot + 1] - upper.offsets[pivot] > most_entries_) continue;
      for (LocalIndex entry = upper.offsets[pivot]; entry < upper.offsets[pivot + 1]; ++entry) {
        const LocalIndex column = upper.columns[entry];
        const int level = levels_[pivot] + upper_levels_[entry] + 1;
        if (level > most_level_ || column == row) continue;
        if (levels_[column] == absent) columns.push_back(column);
        mark(column, row, level);
      }
    }
    std::sort(columns.begin(), columns.end());
    for (const LocalIndex column : columns) {
      if (column > row) upper_levels_.push_back(levels_[column]);
      levels_[column] = absent;
    }
  }

 private:
  static constexpr std::uint8_t absent = 255;

  void mark(LocalIndex column, LocalIndex row, int level) {
    if (column < row && levels_[column] == absent) pivots_.push(column);
    levels_[column] = std::min(levels_[column], static_cast<std::uint8_t>(level));
  }

  std::vector<std::uint8_t> levels_;
  std::vector<std::uint8_t> upper_levels_;
  std::priority_queue<LocalIndex, std::vector<LocalIndex>, std::greater<>> pivots_;
  int most_level_;
  double most_entries_;
};

}  // namespace

FactorPattern factor_pattern(std::span<const LocalIndex> offsets, std::span<const LocalIndex> columns, int fill,
                             double memory_limit) {
  const auto rows = static_cast<LocalIndex>(offsets.size() - 1);
  FactorPattern pattern;
  for (TrianglePattern* triangle : {&pattern.lower, &pattern.upper}) {
    triangle->offsets.reserve(offsets.size());
    triangle->columns.reserve(columns.size() / 2);
  }
  LevelsOfFill created(rows, std::ssize(columns), fill);
  std::vector<LocalIndex> kept;
  for (LocalIndex row = 0; row < rows; ++row) {
    kept.clear();
    for (LocalIndex entry = offsets[row]; entry < offsets[row + 1]; ++entry) {
      if (columns[entry] < rows && columns[entry] != row) kept.push_back(columns[entry]);
    }
    if (std::adjacent_find(kept.begin(), kept.end(), std::greater_equal<>()) != kept.end()) {
      std::sort(kept.begin(), kept.end());
      kept.erase(std::unique(kept.begin(), kept.end()), kept.end());
    }
    if (fill > 0) {
      created.add_to(kept, row, pattern.upper);
      const auto size = static_cast<double>(pattern.lower.columns.size() + pattern.upper.columns.size());
      if (bytes_for_entry * size > memory_limit) {
        fail("incomplete factors with a fill of {} need more than a rank's {:.3g} GB of memory; ask for less fill",
             fill, memory_limit / 1e9);
      }
      require_local_indices("entries of incomplete factors", size, size * rows / (row + 1));
    }
    for (const LocalIndex column : kept) (column < row ? pattern.lower : pattern.upper).columns.push_back(column);
    for (TrianglePattern* triangle : {&pattern.lower, &pattern.upper}) {
      triangle->offsets.push_back(static_cast<LocalIndex>(triangle->columns.size()));
    }
  }
  return pattern;
}

SweepOrder order_sweep(const TrianglePattern& triangle, int direction, const SweepWorkers& workers) {
  const auto rows = static_cast<LocalIndex>(triangle.offsets.size() - 1);
  const LocalIndex start = direction > 0 ? 0 : rows - 1;
  SweepOrder in_turn{{{start, rows}}, {0, 1}};
  if (rows <= workers.least_stage_rows) return in_turn;
  std::vector<RowRun> runs;
  std::vector<LocalIndex> stages;
  std::vector<LocalIndex> run_of(rows);
  for (LocalIndex row = start; row >= 0 && row < rows; row += direction) {
    const auto needs =
        std::span(triangle.columns).subspan(triangle.offsets[row], triangle.offsets[row + 1] - triangle.offsets[row]);
    if (!workers.prefers_runs || needs.empty() || (direction > 0 ? needs.back() : needs.front()) != row - direction) {
      runs.push_back({row, 0});
      stages.push_back(0);
    }
    ++runs.back().count;
    run_of[row] = static_cast<LocalIndex>(runs.size() - 1);
    for (const LocalIndex needed : needs) {
      if (run_of[needed] != run_of[row]) stages.back() = std::max(stages.back(), stages[run_of[needed]] + 1);
    }
  }
  const LocalIndex stage_count = *std::max_element(stages.begin(), stages.end()) + 1;
  if (rows / stage_count < workers.least_stage_rows) return in_turn;
  SweepOrder order{std::vector<RowRun>(runs.size()), std::vector<LocalIndex>(stage_count + 1, 0)};
  for (const LocalIndex stage : stages) ++order.stage_offsets[stage];
  std::partial_sum(order.stage_offsets.begin(), order.stage_offsets.end(), order.stage_offsets.begin());
  for (std::size_t run = runs.size(); run-- > 0;) order.runs[--order.stage_offsets[stages[run]]] = runs[run];
  return order;
}

}  // namespace kaon::detail
