#pragma once

#include "kaon/bindings/petsc/petsc_calls.hpp"

namespace kaon::detail::petsc {

/// Whether x is so much larger than b that A x keeps fewer than three digits of b. A Krylov method reaches such an x,
/// a multiple of a null vector, on a singular system that has no solution, and its own residual then looks converged.
/// `guess_size` is the largest entry of its first x. Collective.
bool is_lost_to_rounding(Mat matrix, Vec b, Vec x, double guess_size);

}  // namespace kaon::detail::petsc
