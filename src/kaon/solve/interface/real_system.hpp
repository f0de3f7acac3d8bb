#pragma once

// What a complex system needs besides its real form, to be solved as a real one. Both are collective.

#include <complex>

#include "kaon/solve/hints.hpp"
#include "kaon/sparse/complex.hpp"

namespace kaon::detail {

/// What turns the diagonal's mean direction to the positive real axis, or one if it has no clear direction or is nearly
/// real. Pivots and smoothers of the real form see only real parts, which are tiny in I + i t H for a long step t.
std::complex<double> rotation_to_real_axis(Context& context, const ComplexMatrix& matrix);

/// Each hint holds for the real parts and for the imaginary parts. `rows` are those of the real form.
MultigridHints real_hints(Context& context, const Matrix& pattern, const MultigridHints& hints, const Partition& rows);

}  // namespace kaon::detail
