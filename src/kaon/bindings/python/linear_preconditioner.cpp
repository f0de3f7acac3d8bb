#include "kaon/bindings/python/linear_preconditioner.hpp"

#include "kaon/solve/interface/real_system.hpp"
#include "kaon/sparse/formats/real_form.hpp"

namespace kaon::detail::python {

LinearPreconditioner::LinearPreconditioner(Context& context, const ComplexMatrix& matrix, const SolveOptions& options,
                                           const MultigridHints& hints)
    : context_(context) {
  if (!matrix.imaginary) {
    inverse_.emplace(context, matrix.real, options, hints);
    return;
  }
  if (hints.gradient) fail("a complex matrix of edge elements has no preconditioner apart from its solver");
  const Partition& rows = real_rows_.emplace(doubled(context.communicator(), matrix.real.row_partition()));
  rotation_ = rotation_to_real_axis(context, matrix);
  inverse_.emplace(context, real_form(context, matrix, rows, rows, rotation_), options,
                   real_hints(context, matrix.real, hints, rows));
}

// The real form's preconditioner M need not commute with i. Its complex-linear part, (M r - i M(i r)) / 2, is at least
// as close to the inverse, which does, and is Hermitian and definite if M is symmetric and definite.
void LinearPreconditioner::apply(const ComplexVector& r, const ComplexVector& z) {
  if (!real_rows_) return inverse_->apply(r.real, z.real);
  const Vector pairs("kaon::python::preconditioned", *real_rows_);
  inverse_->apply(real_form(context_, r, *real_rows_, 0.5 * rotation_), pairs);
  split_real_form(context_, pairs, z.real, *z.imaginary);
  inverse_->apply(real_form(context_, r, *real_rows_, std::complex(0.0, 0.5) * rotation_), pairs);
  const ComplexVector turned = make_complex_vector(context_, "kaon::python::preconditioned", z.real.partition());
  split_real_form(context_, pairs, turned.real, *turned.imaginary);
  add(context_, z.real, *turned.imaginary);
  add(context_, *z.imaginary, turned.real, -1);
}

}  // namespace kaon::detail::python
