#pragma once

// What a kernel captures, by value, to add to a distributed matrix or vector. Any thread may add anywhere.

#include "kaon/core/buckets.hpp"

namespace kaon {

class VectorHandle {
 public:
  /// `unknown` counts this rank's own and then its ghosts.
  KAON_INLINE void add_local(LocalIndex unknown, double value) const {
    adder_.add(unknown < owned_ ? values_ + unknown : outgoing_ + (unknown - owned_), value);
  }

 private:
  friend class VectorAssembler;
  double* values_ = nullptr;
  double* outgoing_ = nullptr;
  LocalIndex owned_ = 0;
  Adder adder_;
};

class MatrixHandle {
 public:
  /// Row and column are global, and counted from 0. The row may be another rank's. An entry that this rank's part of
  /// the pattern lacks makes MatrixAssembler::finish() fail.
  KAON_INLINE void add(GlobalIndex row, GlobalIndex column, double value) const {
    const LocalIndex node = row < 0 ? -1 : local_node(row / block_);
    const LocalIndex other[1] = {column < 0 ? -1 : local_node(column / block_)};
    LocalIndex place[1] = {};
    if (node >= 0 && node < rows_ && find(node, other, place)) {
      add_at(row_values(node, static_cast<int>(row % block_)) + place[0] * block_ + column % block_, value);
    } else {
      note_stray(row, column);
    }
  }

  /// For an element's row, in local node numbers: adds values[n] in the column of `others[n]`.
  template <int N>
  KAON_INLINE void add_local(LocalIndex node, int component, const LocalIndex (&others)[N], int other_component,
                             const double (&values)[N]) const {
    LocalIndex places[N];
    if (!find(node, others, places)) return note_stray(-1, -1);
    double* row = row_values(node, component) + other_component;
    KAON_UNROLL
    for (int n = 0; n < N; ++n) add_at(row + places[n] * block_, values[n]);
  }

 private:
  friend class MatrixAssembler;

  struct Other {
    GlobalIndex global;
    LocalIndex local;

    KAON_INLINE bool operator<(const Other& other) const { return global < other.global; }
  };

  KAON_INLINE LocalIndex local_node(GlobalIndex node) const {
    if (node >= first_ && node < first_ + owned_) return static_cast<LocalIndex>(node - first_);
    const LocalIndex place = count_below(others_, other_count_, Other{node, 0});
    return place < other_count_ && others_[place].global == node ? others_[place].local : -1;
  }

  /// Bisections that run in step and do not branch on what they read. A row is never empty.
  template <int N>
  KAON_INLINE bool find(LocalIndex node, const LocalIndex (&others)[N], LocalIndex (&places)[N]) const {
    const LocalIndex* row = columns_ + offsets_[node];
    KAON_UNROLL
    for (int n = 0; n < N; ++n) places[n] = 0;
    for (LocalIndex length = offsets_[node + 1] - offsets_[node]; length > 1; length -= length / 2) {
      KAON_UNROLL
      for (int n = 0; n < N; ++n)
        places[n] += length / 2 & -static_cast<LocalIndex>(row[places[n] + length / 2] <= others[n]);
    }
    bool found = true;
    KAON_UNROLL
    for (int n = 0; n < N; ++n) found &= row[places[n]] == others[n];
    return found;
  }

  KAON_INLINE double* row_values(LocalIndex node, int component) const {
    const LocalIndex start = (offsets_[node] * block_ + (offsets_[node + 1] - offsets_[node]) * component) * block_;
    return node < owned_ ? values_ + start : outgoing_ + (start - owned_entries_);
  }

  KAON_INLINE void add_at(double* entry, double value) const { adder_.add(entry, value); }

  KAON_INLINE void note_stray(GlobalIndex row, GlobalIndex column) const {
    if (adder_.take_next(strays_) > 0) return;
    strays_[1] = row;
    strays_[2] = column;
  }

  const LocalIndex* offsets_ = nullptr;
  const LocalIndex* columns_ = nullptr;
  double* values_ = nullptr;
  double* outgoing_ = nullptr;
  const Other* others_ = nullptr;
  /// Their number, and one's row and column.
  GlobalIndex* strays_ = nullptr;
  GlobalIndex first_ = 0;
  LocalIndex owned_ = 0;
  LocalIndex rows_ = 0;
  LocalIndex other_count_ = 0;
  LocalIndex owned_entries_ = 0;
  int block_ = 1;
  Adder adder_;
};

}  // namespace kaon
