#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "kaon/bindings/petsc/petsc_calls.hpp"

namespace kaon::detail::petsc {

/// A table of this rank's, row after row. All ranks have the same number of columns, which is zero for no table.
struct HintTable {
  int columns = 0;
  std::vector<double> numbers;

  std::int32_t rows() const { return static_cast<std::int32_t>(numbers.size() / columns); }
  bool operator==(const HintTable&) const = default;
};

/// What a program has told the PC, by calls that it wrote for GAMG, hypre or a field split.
struct Told {
  HintTable coordinates;
  Owned<Mat> gradient;
  std::vector<Owned<IS>> splits;
};

/// The hints of kaon.h, for this rank.
struct Hints {
  /// Zero leaves it to Kaon.
  int block_size = 0;
  HintTable near_null_space;
  HintTable coordinates;
  /// The coordinates are the DM's, and nobody has said that the problem is elasticity.
  bool are_guessed = false;
  std::optional<std::vector<std::int32_t>> fields;
  std::optional<std::vector<std::int64_t>> edges;

  bool operator==(const Hints&) const = default;
};

/// From the matrix, the calls and the DM, which may be null. What does not fit the matrix is left out. Collective.
Hints find_hints(Mat matrix, const Told& told, DM dm);

}  // namespace kaon::detail::petsc
