#include "kaon/pde/cases/equations/diffusion.hpp"
#include "kaon/pde/cases/equations/diffusivity_tensor.hpp"
#include "kaon/pde/finite_elements.hpp"

namespace kaon::detail {
namespace {

/// It has kernels of its own, so that a scalar diffusivity pays nothing for the tensor.
template <int D>
struct AnisotropicDiffusion {
  static constexpr int dimension = D;
  static constexpr int components = 1;

  DiffusionFormulas formulas;
  DiffusivityTensor tensor;

  template <class Real, class T>
  KAON_INLINE void flux(const StateAt<Real, T, 1, D>& at, T (&flux)[1][D]) const {
    const T scalar = formulas.diffusivity(at);
    KAON_UNROLL
    for (int axis = 0; axis < D; ++axis) flux[0][axis] = scalar * at.gradient[0][axis];
    tensor.add_flux(at, at.gradient[0], flux[0]);
  }
  KAON_INLINE auto reaction(const auto& at) const { return formulas.reaction(at); }

  bool is_linear() const { return formulas.is_linear(); }
  int quadrature_degree(int order) const {
    return tensor.is_constant() ? formulas.quadrature_degree(order) : 2 * order;
  }
};

template <int D>
void solve_anisotropic(CaseRun& run) {
  const DiffusionFormulas formulas(run);
  FiniteElements system(run.context, run.mesh.value(), run.problem.order,
                        AnisotropicDiffusion<D>{formulas, DiffusivityTensor(run)});
  solve_diffusion(run, system, formulas);
}

}  // namespace

void run_anisotropic_diffusion(CaseRun& run) {
  run.problem.dimension == 2 ? solve_anisotropic<2>(run) : solve_anisotropic<3>(run);
}

}  // namespace kaon::detail
