#pragma once

#include <complex>

#include "kaon/bindings/c/fixed_preconditioner.hpp"
#include "kaon/sparse/complex.hpp"

namespace kaon::detail::python {

/// A preconditioner for SciPy's methods, which need a fixed map that is linear over the matrix's own numbers. Every
/// member is collective.
class LinearPreconditioner {
 public:
  LinearPreconditioner(Context& context, const ComplexMatrix& matrix, const SolveOptions& options,
                       const MultigridHints& hints);

  /// For a complex matrix, both vectors have both parts.
  void apply(const ComplexVector& r, const ComplexVector& z);
  SolveResult description() const { return inverse_->description(); }

 private:
  Context& context_;
  /// Only for a complex matrix: the rows of its real form.
  std::optional<Partition> real_rows_;
  std::complex<double> rotation_ = 1;
  std::optional<FixedPreconditioner> inverse_;
};

}  // namespace kaon::detail::python
