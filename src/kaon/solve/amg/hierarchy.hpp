#pragma once

#include <memory>

#include "kaon/solve/amg/coarsening.hpp"
#include "kaon/solve/amg/multigrid.hpp"
#include "kaon/sparse/formats/slices.hpp"

namespace kaon::detail::amg {

/// The two choices that make a multigrid method of the hierarchy.
struct CycleChoice {
  enum class Smoother { chebyshev, jacobi, incomplete_lu };

  Coarsening::Kind coarsening;
  Smoother smoother;
};

inline constexpr CycleChoice definite_cycle{Coarsening::Kind::galerkin, CycleChoice::Smoother::chebyshev};
inline constexpr CycleChoice polynomial_cycle{Coarsening::Kind::none, CycleChoice::Smoother::chebyshev};
inline constexpr CycleChoice upwind_cycle{Coarsening::Kind::petrov_galerkin, CycleChoice::Smoother::jacobi};
inline constexpr CycleChoice general_cycle{Coarsening::Kind::petrov_galerkin, CycleChoice::Smoother::incomplete_lu};

/// `pattern` may be null. Otherwise it belongs to a sliced copy of the matrix, and the finest level shares its indices.
/// Collective.
std::unique_ptr<ApproximateInverse> make_hierarchy(Context& context, const Matrix& matrix, CycleChoice choice,
                                                   const MultigridOptions& options, const SlicePattern* pattern);

}  // namespace kaon::detail::amg
