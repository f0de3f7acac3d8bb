// Advection and the Euler equations, stepped through time by discontinuous Galerkin.

#include "kaon/pde/cases/case_run.hpp"
#include "kaon/pde/dg/time_stepping.hpp"
#include "kaon/pde/discontinuous_galerkin.hpp"
#include "kaon/pde/euler.hpp"
#include "kaon/pde/output/pieces.hpp"

namespace kaon::detail {
namespace {

/// The conditions, by a facet's label.
struct Exterior {
  Exterior(CaseRun& run, BoundaryCondition::Kind usual) {
    const std::size_t labels = 2 * static_cast<std::size_t>(run.mesh->group_sets);
    std::vector<Expression> kinds(labels, static_cast<double>(usual));
    std::vector<std::vector<Expression>> values(run.problem.components(), std::vector<Expression>(labels));
    for (const BoundaryCondition& condition : run.problem.boundaries) {
      for (const int facet : run.facets_of(condition)) {
        kinds[facet] = static_cast<double>(condition.kind);
        for (std::size_t c = 0; c < condition.values.size(); ++c) values[c][facet] = condition.values[c];
      }
    }
    kind = run.formulas.add(kinds);
    for (std::size_t c = 0; c < values.size(); ++c) state.of[c] = run.formulas.add(values[c]);
  }

  Formula kind;
  Formulas state;
};

template <int D>
struct Advection {
  static constexpr int dimension = D;
  static constexpr int components = 1;

  Formulas velocity;
  Formula inflow;

  KAON_INLINE void flux(const auto& at, auto& flux) const {
    KAON_UNROLL
    for (int axis = 0; axis < D; ++axis) flux[0][axis] = velocity.of[axis](at) * at.u[0];
  }

  KAON_INLINE double speed(const Place& at) const {
    double square = 0;
    for (int axis = 0; axis < D; ++axis) {
      const double component = velocity(at, axis);
      square += component * component;
    }
    return std::sqrt(square);
  }

  KAON_INLINE void outside(const auto& at, const auto&, auto& state) const { state[0] = inflow(at); }

  template <class Real>
  KAON_INLINE void numerical_flux(const auto& inner, const auto& outer, const Real (&normal)[D],
                                  Real (&flux)[1]) const {
    Real through{};
    KAON_UNROLL
    for (int axis = 0; axis < D; ++axis) through += velocity.of[axis](inner) * normal[axis];
    flux[0] = through * choose(through > 0, inner.u[0], outer.u[0]);
  }
};

template <int D>
struct BoundedGas : Euler<D> {
  Exterior exterior;

  template <class Real>
  KAON_INLINE void outside(const auto& at, const Real (&normal)[D], Real (&state)[D + 2]) const {
    Euler<D>::outside(at, normal, state);
    const Real kind = exterior.kind(at);
    KAON_UNROLL
    for (int c = 0; c < D + 2; ++c) {
      state[c] = choose(kind == static_cast<double>(BoundaryCondition::outflow), at.u[c], state[c]);
      state[c] = choose(kind == static_cast<double>(BoundaryCondition::dirichlet), exterior.state.of[c](at), state[c]);
    }
  }
};

struct AtTime {
  Formulas formulas;
  double time;

  KAON_INLINE double operator()(Place place, int component) const {
    place.t = time;
    return formulas(place, component);
  }
};

void step_through_time(CaseRun& run, DgSystem& system) {
  const Case& problem = run.problem;
  CaseResult& result = run.result;
  system.set_state(run.formulas.add_components(problem.initial));
  run.require_finite(system.solution(), problem.name + ": the initial state");
  result.initial_mass = integral_of(run.context, system.function(), 0);

  TimeOptions options{problem.end_time, problem.steps, problem.cfl, problem.time_step};
  if (run.options.monitor) {
    options.monitor = [&](std::int64_t step, double time) {
      run.options.monitor(fmt::format("step {}, t = {:.4g} of {:.4g}", step, time, problem.end_time));
    };
  }
  run.time_solve([&] {
    const TimeResult stepped = advance(run.context, system, options);
    result.converged = stepped.finished();
    result.message = stepped.message;
    result.steps = stepped.steps;
    result.time = stepped.time;
  });
  result.mass = integral_of(run.context, system.function(), 0);
  if (!problem.exact.empty())
    result.l2_error =
        l2_error(run.context, system.function(), AtTime{run.formulas.add_components(problem.exact), result.time});
  run.finish(system.solution(), [&] { return vtk_piece(run.context, system.function()); });
}

template <class Law>
void solve(CaseRun& run, const Law& law) {
  DiscontinuousGalerkin system(run.context, run.mesh.value(), run.problem.order, law);
  step_through_time(run, system);
}

}  // namespace

void run_advection(CaseRun& run) {
  const Formulas velocity = run.formulas.add_components(run.problem.materials[0].velocity);
  for (int axis = 0; axis < run.problem.dimension; ++axis)
    run.require_between(velocity.of[axis], "velocity", -HUGE_VAL, HUGE_VAL);
  const Formula inflow = Exterior(run, BoundaryCondition::dirichlet).state.of[0];
  run.problem.dimension == 2 ? solve(run, Advection<2>{velocity, inflow}) : solve(run, Advection<3>{velocity, inflow});
}

void run_euler(CaseRun& run) {
  const Exterior exterior(run, BoundaryCondition::wall);
  const double gamma = run.problem.gamma;
  run.problem.dimension == 2 ? solve(run, BoundedGas<2>{{gamma}, exterior})
                             : solve(run, BoundedGas<3>{{gamma}, exterior});
}

}  // namespace kaon::detail
