#include "kaon/pde/cases/equations/diffusion.hpp"
#include "kaon/pde/cases/equations/loads.hpp"
#include "kaon/pde/finite_differences.hpp"

namespace kaon::detail {
namespace {

template <int D>
void solve_on_grid(CaseRun& run) {
  const DiffusionFormulas formulas(run);
  FiniteDifferences system(run.context, Grid(run.context, run.problem.grid.value()), Diffusion<D>{formulas});
  add_exchanges(run, system);
  solve_diffusion(run, system, formulas);
}

}  // namespace

void run_diffusion_on_grid(CaseRun& run) { run.problem.dimension < 3 ? solve_on_grid<2>(run) : solve_on_grid<3>(run); }

}  // namespace kaon::detail
