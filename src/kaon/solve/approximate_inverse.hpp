#pragma once

#include "kaon/solve/options.hpp"
#include "kaon/sparse/matrix.hpp"

namespace kaon {

/// A preconditioner that is set up. Every member is collective.
class ApproximateInverse {
 public:
  virtual ~ApproximateInverse() = default;

  /// z is about A^-1 r. They are different vectors.
  virtual void apply(const Vector& r, const Vector& z) = 0;
  /// Redoes the numeric part of the set-up for a matrix with the same pattern.
  virtual void set_values(const Matrix& matrix) = 0;
  /// Adds what a person should know of the set-up.
  virtual void describe(SolveResult&) const {}
};

/// Why a preconditioner cannot be set up for a matrix. Thrown on every rank.
class Unsuitable : public Error {
 public:
  /// `text` may hold {row}, for a row that is counted from 0 here.
  Unsuitable(StopReason reason, const std::string& text, GlobalIndex row = -1)
      : Error(naming(text, row)), reason_(reason), text_(text), row_(row) {}

  StopReason reason() const { return reason_; }
  /// Negative if no row is to blame.
  GlobalIndex row() const { return row_; }
  Unsuitable for_row(GlobalIndex row) const { return {reason_, text_, row}; }

 private:
  static std::string naming(const std::string& text, GlobalIndex row) {
    return row < 0 ? text : fmt::format(fmt::runtime(text), fmt::arg("row", row + 1));
  }

  StopReason reason_;
  std::string text_;
  GlobalIndex row_;
};

}  // namespace kaon
