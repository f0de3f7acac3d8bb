#pragma once

// The text of a Lorentz structure, multiplied out into products of tensors. An index has a number as its label: a leg's
// is positive, and a summed one's negative.

#include "kaon/amplitude/ufo/lorentz_text.hpp"

namespace kaon::detail::ufo {

/// The label of P(mu, leg)'s momentum is this plus the leg.
inline constexpr int momentum_labels = 1'000'000'000;
inline constexpr int time_label = momentum_labels + 2000;

/// A metric, an epsilon tensor, a gamma matrix, or a diagonal spinor matrix.
struct Tensor {
  std::vector<int> vector_labels;
  /// The row and the column, if it is a spinor matrix.
  std::vector<int> spinor_labels;
  /// On the left- and the right-handed half.
  std::array<double, 2> diagonal{1, 1};

  bool is_metric() const { return vector_labels.size() == 2; }
};

struct TensorProduct {
  Number coefficient = 1;
  std::vector<Tensor> tensors;
};
using TensorSum = std::vector<TensorProduct>;

/// Throws Error for what is no polynomial in the momenta, or has too many terms.
TensorSum multiplied_out(const Expression& text, const StructureLegs& legs, const Formulas& formulas);

}  // namespace kaon::detail::ufo
