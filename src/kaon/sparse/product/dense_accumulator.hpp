#pragma once

// Where a CPU thread sums the terms of one row of a sparse product: in arrays with a place for every column.

#include <cstdlib>
#include <memory>
#include <new>
#include <utility>
#include <vector>

#include "kaon/core/index.hpp"
#include "kaon/core/startup/placement.hpp"

namespace kaon::detail {

/// Zeros that cost memory only where they are touched, since a thread meets few of a matrix's columns.
using LazyZeros = std::unique_ptr<char, decltype(&std::free)>;
inline LazyZeros lazy_zeros(std::size_t bytes) {
  LazyZeros memory(static_cast<char*>(std::calloc(bytes, 1)), &std::free);
  if (!memory) throw std::bad_alloc();
  prefer_huge_pages(memory.get(), bytes);
  return memory;
}

/// For a caller who knows which columns a row will have.
struct UnlistedSums {
  double* sums;

  void add(LocalIndex column, double term) const { sums[column] += term; }
  double take(LocalIndex column) const { return std::exchange(sums[column], 0); }
};

/// A sum for every column, and a list of the columns that the row has met.
class DenseAccumulator {
 public:
  static std::size_t bytes(std::size_t columns) { return (columns + 1) * (sizeof(double) + 2 * sizeof(LocalIndex)); }

  /// `memory` starts as zeros.
  DenseAccumulator(char* memory, std::size_t columns)
      : sums_(reinterpret_cast<double*>(memory)),
        listed_(reinterpret_cast<LocalIndex*>(sums_ + columns + 1)),
        present_(reinterpret_cast<Presence*>(listed_ + columns + 1)) {}

  // No branch, since whether a column is new cannot be predicted.
  void add(LocalIndex column, double term) {
    listed_[size_] = column;
    size_ += 1 - static_cast<int>(std::exchange(present_[column], Presence::present));
    sums_[column] += term;
  }
  LocalIndex size() const { return static_cast<LocalIndex>(size_); }
  const LocalIndex* columns() const { return listed_; }
  double sum(LocalIndex item) const { return sums_[listed_[item]]; }

  UnlistedSums unlisted() const { return {sums_}; }

  /// Appends their number, and then the columns.
  void list_columns(std::vector<LocalIndex>& record) const {
    record.push_back(size());
    record.insert(record.end(), listed_, listed_ + size_);
  }

  void clear() {
    for (; size_ > 0; --size_) {
      sums_[listed_[size_ - 1]] = 0;
      present_[listed_[size_ - 1]] = Presence::absent;
    }
  }

 private:
  // A store to a plain char could alias anything, and would keep the members out of registers.
  enum class Presence : char { absent, present };

  double* sums_;
  LocalIndex* listed_;
  Presence* present_;
  std::int64_t size_ = 0;
};

}  // namespace kaon::detail
