// Advection and the Euler equations, stepped through time by discontinuous Galerkin.

#include "kaon/pde/cases/guards/samples.hpp"
#include "kaon/pde/dg/time_stepping.hpp"
#include "kaon/pde/discontinuous_galerkin.hpp"
#include "kaon/pde/euler.hpp"
#include "kaon/pde/output/pieces.hpp"

namespace kaon::detail {
namespace {

/// The conditions, by a facet's label.
struct ExteriorConditions {
  ExteriorConditions(CaseRun& run, BoundaryCondition::Kind usual) {
    const std::size_t labels = 2 * static_cast<std::size_t>(run.mesh->group_sets);
    std::vector<Expression> kinds(labels, static_cast<double>(usual));
    std::vector<std::vector<Expression>> values(run.problem.components(), std::vector<Expression>(labels));
    for (const BoundaryCondition& condition : run.problem.boundaries) {
      // A flow passes through interior facets as if they had no condition.
      run.require_on_exterior(condition, "a flow takes conditions");
      for (const int facet : run.facets_of(condition)) {
        kinds[facet] = static_cast<double>(condition.kind);
        for (std::size_t c = 0; c < condition.values.size(); ++c) values[c][facet] = condition.values[c];
      }
    }
    kind = run.formulas.add(kinds);
    for (std::size_t c = 0; c < values.size(); ++c) state.of[c] = run.formulas.add(values[c]);
  }

  Formula kind;
  FormulaVector state;
};

template <int D>
struct Advection {
  static constexpr int dimension = D;
  static constexpr int components = 1;

  FormulaVector velocity;
  Formula inflow;
  /// Below this, a flow through the boundary is the rounding of one along it.
  double least_speed;
  bool is_steady;

  KAON_INLINE void flux(const auto& at, auto& flux) const {
    KAON_UNROLL
    for (int axis = 0; axis < D; ++axis) flux[0][axis] = velocity.of[axis](at) * at.u[0];
  }

  KAON_INLINE double waves(const Place& at, double (&drift)[D]) const {
    for (int axis = 0; axis < D; ++axis) drift[axis] = velocity(at, axis);
    return 0;
  }
  KAON_INLINE bool has_steady_speed() const { return is_steady; }

  template <class Real>
  KAON_INLINE Real through(const PlaceOf<Real>& at, const Real (&normal)[D]) const {
    Real sum{};
    KAON_UNROLL
    for (int axis = 0; axis < D; ++axis) sum += velocity.of[axis](at) * normal[axis];
    return sum;
  }

  /// Where nothing enters, the condition is no bound for the limiter either.
  template <class Real>
  KAON_INLINE void outside(const ValueAt<Real, Real, 1>& at, const Real (&normal)[D], Real (&state)[1]) const {
    state[0] = choose(through<Real>(at, normal) < -least_speed, inflow(at), at.u[0]);
  }

  template <class Real>
  KAON_INLINE void numerical_flux(const auto& inner, const auto& outer, const Real (&normal)[D],
                                  Real (&flux)[1]) const {
    const Real outward = through<Real>(inner, normal);
    flux[0] = outward * choose(outward > 0, inner.u[0], outer.u[0]);
  }
};

template <int D>
struct EulerWithConditions : Euler<D> {
  ExteriorConditions exterior;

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

/// The flow's speed, or the size of its divergence by central differences: the largest at some times, negated for
/// find_least().
struct FlowMeasure {
  FormulaVector velocity;
  int dimension;
  double end_time;
  int times;
  /// Of the differences; zero for the speed.
  double step;

  KAON_INLINE double operator()(Place at) const {
    double most = 0;
    for (int moment = 0; moment < times; ++moment) {
      at.t = end_time * (moment + 0.382) / times;
      double sum = 0;
      for (int axis = 0; axis < dimension; ++axis) {
        Place sides[2] = {at, at};
        sides[0].x[axis] -= step;
        sides[1].x[axis] += step;
        sum += step > 0 ? (velocity(sides[1], axis) - velocity(sides[0], axis)) / (2 * step)
                        : std::abs(velocity(at, axis));
      }
      most = math::max(most, std::abs(sum));
    }
    return -most;
  }
};

void require_physical_start(CaseRun& run) {
  const std::vector<Expression>& state = run.problem.initial;
  Expression energy = state.back();
  for (int axis = 1; axis <= run.problem.dimension; ++axis)
    energy = energy - 0.5 * state[axis] * state[axis] / state[0];
  run.require_between(run.formulas.add({state[0]}), "the initial density", 0, HUGE_VAL);
  run.require_between(run.formulas.add({(run.problem.gamma - 1) * energy}), "the initial pressure", 0, HUGE_VAL);
}

void step_through_time(CaseRun& run, DgSystem& system, ScalarBounds bounds) {
  const Case& problem = run.problem;
  CaseResult& result = run.result;
  system.set_state(run.formulas.add_components(problem.initial));
  run.require_finite(system.solution(), problem.name + ": the initial state");
  if (system.is_gas() && std::isinf(system.max_crossing_rate(system.solution(), 0, 0))) require_physical_start(run);
  result.initial_mass = integral_of(run.context, system.function(), 0);

  const auto make_piece = [&] { return vtk_piece(run.context, system.function()); };
  run.step_through_time(make_piece, [&](TimeOptions options) {
    options.bounds = bounds;
    return advance(run.context, system, options);
  });
  result.mass = integral_of(run.context, system.function(), 0);
  run.measure_error(system.function());
  run.finish(system.solution(), make_piece);
}

template <class Law>
void solve_law(CaseRun& run, const Law& law, ScalarBounds bounds = ScalarBounds::none) {
  DiscontinuousGalerkin system(run.context, run.mesh.value(), run.problem.order, law);
  step_through_time(run, system, bounds);
}

}  // namespace

void run_advection(CaseRun& run) {
  const FormulaVector velocity = run.formulas.add_components(run.problem.materials[0].velocity);
  for (int axis = 0; axis < run.problem.dimension; ++axis)
    run.require_between(velocity.of[axis], "velocity", -HUGE_VAL, HUGE_VAL);
  const Formula inflow = ExteriorConditions(run, BoundaryCondition::dirichlet).state.of[0];

  const Case& problem = run.problem;
  const auto& formulas = problem.materials[0].velocity;
  const bool is_uniform = std::ranges::all_of(formulas, [](const Expression& v) { return v.constant().has_value(); });
  const bool is_steady = std::ranges::none_of(formulas, [](const Expression& v) { return v.uses(Variable::t); });
  const auto greatest = [&](double step) {
    const FlowMeasure measure{velocity, problem.dimension, problem.end_time, is_steady ? 1 : 5, step};
    return -find_least(run.context, DomainSamples(run, is_uniform), measure).value;
  };
  // Along a path u changes at the rate -u div v, so only a flow that compresses nothing keeps the data's range.
  const double step = 1e-6 * std::pow(run.result.domain_measure, 1.0 / problem.dimension);
  const ScalarBounds bounds = greatest(step) * problem.end_time < 1e-3 ? ScalarBounds::range : ScalarBounds::sign;
  const double least_speed = 1e-12 * greatest(0);
  problem.dimension == 2 ? solve_law(run, Advection<2>{velocity, inflow, least_speed, is_steady}, bounds)
                         : solve_law(run, Advection<3>{velocity, inflow, least_speed, is_steady}, bounds);
}

void run_euler(CaseRun& run) {
  const ExteriorConditions exterior(run, BoundaryCondition::wall);
  const double gamma = run.problem.gamma;
  run.problem.dimension == 2 ? solve_law(run, EulerWithConditions<2>{{gamma}, exterior})
                             : solve_law(run, EulerWithConditions<3>{{gamma}, exterior});
}

}  // namespace kaon::detail
