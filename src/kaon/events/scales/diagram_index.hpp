#pragma once

// A process's single diagrams, indexed by the sets of legs that their lines carry, in a form that kernels can take.

#include <cstdint>

#include "kaon/amplitude/model/process.hpp"
#include "kaon/events/kinematics/arithmetic.hpp"

namespace kaon::detail::events {

/// What clustering needs to know of a leg's or a line's particle.
struct LineKind {
  /// For a line that only takes a contact vertex apart, which counts as coloured.
  static constexpr int unknown_colour = 2;

  /// The magnitude of the PDG code, and the dimension of the colour representation.
  int code = 0;
  int colour = unknown_colour;
  /// Up to maxjetflavor, and up to asrwgtflavor. The gluon is both.
  bool is_jet = false;
  bool is_parton = false;
  /// It is the parent of a decay in a chain, or an s-channel named after `$`.
  bool is_parent = false;
  bool must_be_off_shell = false;
  double mass = 0;
  double width = 0;

  KAON_INLINE bool is_coloured() const { return colour > 1; }
  KAON_INLINE bool is_gluon() const { return code == 21; }
  bool operator==(const LineKind&) const = default;
};

struct DiagramLine {
  /// Those on the side without the first leg.
  std::uint32_t legs;
  int kind;
};

/// Some diagrams, as the intersection of rows of DiagramIndex::rows.
struct DiagramSelection {
  int rows[2 * most_legs];
  int count = 0;

  KAON_INLINE void add(int row) { rows[count++] = row; }
};

struct DiagramIndex {
  static constexpr int no_row = -1;

  int legs = 0;
  int diagrams = 0;
  /// The legs' kinds come first.
  const LineKind* kinds = nullptr;
  /// As [diagram][legs - 3].
  const DiagramLine* lines = nullptr;
  /// Each diagram's power of g_s.
  const int* strong_powers = nullptr;
  /// Each row has `words` words, with a bit for each diagram. Row n has those with the power n of g_s.
  const std::uint64_t* rows = nullptr;
  int words = 0;
  /// Indexed by a line's legs without leg 0's bit: the row of the diagrams that have it. The next has those in which it
  /// has a width.
  const int* row_of_line = nullptr;

  KAON_INLINE std::uint32_t without_first_leg(std::uint32_t set) const {
    return has_bit(set, 0) ? ((1U << legs) - 1) ^ set : set;
  }
  KAON_INLINE int row_with(std::uint32_t set) const { return row_of_line[without_first_leg(set) / 2]; }
  KAON_INLINE const DiagramLine* lines_of(int diagram) const { return lines + std::ptrdiff_t{legs - 3} * diagram; }

  KAON_INLINE bool holds(int row, int diagram) const {
    return (rows[std::ptrdiff_t{row} * words + diagram / 64] >> diagram % 64 & 1) != 0;
  }

  /// The first of the selected diagrams that `row` has too, or -1.
  KAON_INLINE int first_of(const DiagramSelection& selection, int row) const {
    for (int word = 0; word < words; ++word) {
      std::uint64_t common = rows[std::ptrdiff_t{row} * words + word];
      for (int index = 0; index < selection.count && common != 0; ++index)
        common &= rows[std::ptrdiff_t{selection.rows[index]} * words + word];
      if (common == 0) continue;
      int diagram = 64 * word;
      for (; (common & 1) == 0; common >>= 1) ++diagram;
      return diagram;
    }
    return -1;
  }

  /// The diagram must have that line.
  KAON_INLINE const LineKind& kind_of(int diagram, std::uint32_t set) const {
    const DiagramLine* line = lines_of(diagram);
    while (line->legs != without_first_leg(set)) ++line;
    return kinds[line->kind];
  }
};

}  // namespace kaon::detail::events
