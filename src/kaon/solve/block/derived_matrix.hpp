#pragma once

#include <functional>
#include <memory>

#include "kaon/solve/approximate_inverse.hpp"

namespace kaon::detail {

/// Sets up the preconditioner that another one wraps.
using MakePreconditioner = std::function<std::unique_ptr<ApproximateInverse>(const Matrix&)>;

/// A preconditioner that is set up for a simpler matrix, which is derived from each one that it is given.
class ForDerivedMatrix final : public ApproximateInverse {
 public:
  using Derive = std::function<Matrix(const Matrix&)>;

  ForDerivedMatrix(const Matrix& matrix, Derive derive, const MakePreconditioner& make)
      : derive_(std::move(derive)), inner_(make(derive_(matrix))) {}

  void apply(const Vector& r, const Vector& z) override { inner_->apply(r, z); }
  void set_values(const Matrix& matrix) override { inner_->set_values(derive_(matrix)); }
  void describe(SolveResult& result) const override { inner_->describe(result); }

 private:
  Derive derive_;
  std::unique_ptr<ApproximateInverse> inner_;
};

}  // namespace kaon::detail
