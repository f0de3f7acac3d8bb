#include "kaon/pde/cases/case_run.hpp"

#include <numeric>

#include "kaon/core/launch.hpp"
#include "kaon/core/text/choice.hpp"
#include "kaon/pde/cases/guards/samples.hpp"
#include "kaon/pde/cases/results/presentation.hpp"
#include "kaon/pde/mesh/nodes.hpp"
#include "kaon/pde/mesh/place_name.hpp"

namespace kaon::detail {
namespace {

/// Negative where a coefficient lies outside an open interval.
struct RangeCheck {
  Formula coefficient;
  double above;
  double below;

  KAON_INLINE double operator()(const Sample& at) const {
    const double value = coefficient(at);
    return value > above && value < below ? 0 : -1;
  }
};

struct AtTime {
  FormulaVector formulas;
  double time;

  KAON_INLINE double operator()(Place place, int component) const {
    place.t = time;
    return formulas(place, component);
  }
};

double value_at(Context& context, const Formula& coefficient, const Place& place) {
  return sum_each<1>(
      context, {"kaon::case::check"}, 1,
      KOKKOS_LAMBDA(LocalIndex, Sums<1> & sums) { sums[0] += coefficient(place); })[0];
}

}  // namespace

std::vector<Expression> CaseRun::by_region(const std::function<Expression(const Material&)>& pick) const {
  std::vector<Expression> by_label(problem.materials.size() > 1 ? mesh->group_sets : 1, pick(problem.materials[0]));
  for (const Material& material : std::span(problem.materials).subspan(1)) {
    for (const int region : mesh->region(material.region)) by_label[region] = pick(material);
  }
  return by_label;
}

Formula CaseRun::coefficient(const std::function<Expression(const Material&)>& pick) {
  return formulas.add(by_region(pick));
}

void CaseRun::require_between(const Formula& coefficient, std::string_view name, double above, double below) const {
  const DomainSamples samples(*this, coefficient.is_constant());
  const LeastSample worst = find_least(context, samples, RangeCheck{coefficient, above, below});
  if (worst.value >= 0) return;
  const double value = value_at(context, coefficient, worst.at);
  const std::string place = place_name(worst.at.x, problem.dimension);
  if (std::isnan(value)) fail("{}: {} is missing, or is not a number, at {}", problem.name, name, place);
  fail("{}: {} is {:.6g} at {}, but must lie above {} and below {}", problem.name, name, value, place, above, below);
}

void CaseRun::reject(const std::string& cause) {
  result.converged = false;
  result.message = cause;
}

std::string CaseRun::objection_to_range(const Interval& range) const {
  if (!problem.radiates() || range.low >= -0.01 * std::abs(range.high)) return {};
  return fmt::format("u falls to {:.6g}, but radiation needs absolute temperatures, in kelvin", range.low);
}

void CaseRun::require_finite(const Vector& vector, std::string_view what) const {
  if (!std::isfinite(norm(context, vector))) fail("{} is not finite everywhere", what);
}

Labels CaseRun::facets_of(const BoundaryCondition& condition) const {
  const auto sides = std::span(Box::side_names).first(2 * static_cast<std::size_t>(problem.dimension));
  if (!condition.name.empty()) {
    try {
      return mesh ? mesh->boundary(condition.name) : Labels{parse_choice<int>("boundary", sides, condition.name)};
    } catch (const Error& error) {
      fail("{}: {}", condition.origin, error.what());
    }
  }
  Labels rest(sides.size());
  std::iota(rest.begin(), rest.end(), 0);
  if (mesh) rest = mesh->exterior();
  for (const BoundaryCondition& other : problem.boundaries) {
    for (const int named : other.name.empty() ? Labels() : facets_of(other)) std::erase(rest, named);
  }
  return rest;
}

void CaseRun::require_on_exterior(const BoundaryCondition& condition, std::string_view what) const {
  Labels interior = facets_of(condition);
  std::erase_if(interior, [](int label) { return label % 2 == 1; });
  if (context.communicator().any(select_faces(context, mesh.value(), interior).size() > 0))
    fail("{}: this group has facets inside the mesh, and {} only on its exterior", condition.origin, what);
}

std::function<void(double)> CaseRun::exchange_check(const BoundaryCondition& exchange) {
  const RangeCheck check{formulas.add({exchange.is_valid}), 0, 2};
  const Labels facets = facets_of(exchange);
  const DeviceView<LocalIndex> faces = mesh ? select_faces(context, *mesh, facets) : DeviceView<LocalIndex>();
  return [this, &exchange, check, facets, faces](double time) {
    const auto look_at = [&](const DomainSamples& samples) {
      const LeastSample worst = find_least(context, samples, check);
      if (worst.value >= 0) return;
      fail("{}: this needs {}, unlike at {}{}", exchange.origin, exchange.requirement,
           place_name(worst.at.x, problem.dimension), time > 0 ? fmt::format(" when t = {:.6g}", time) : "");
    };
    if (mesh) return look_at({*this, faces});
    for (const int side : facets) look_at(DomainSamples::on_side(*this, side));
  };
}

void CaseRun::step_through_time(const std::function<VtkPiece()>& make_piece,
                                const std::function<TimeResult(TimeOptions)>& advance) {
  TimeOptions stepping{problem.end_time, problem.steps, problem.cfl, problem.time_step};
  if (options.monitor) {
    stepping.monitor = [&](std::int64_t step, double time) {
      options.monitor(fmt::format("step {}, t = {:.4g} of {:.4g}", step, time, problem.end_time));
    };
  }
  stepping.frames = series ? problem.frames : 0;
  stepping.on_frame = [&](double time) {
    const Stopwatch writing;
    series->add(time, presented(make_piece(), problem));
    result.write_seconds += context.wall_seconds(writing);
  };
  TimeResult stepped;
  time_solve([&] { stepped = advance(stepping); });
  result.solve_seconds -= result.write_seconds;
  result.converged = stepped.finished();
  result.message = stepped.message;
  result.steps = stepped.steps;
  result.limited_steps = stepped.limited_steps;
  result.rejected_steps = stepped.rejected_steps;
  result.time = stepped.time;
  result.nonlinear_iterations = stepped.nonlinear_iterations;
  result.linear_iterations = stepped.linear_iterations;
  result.setups = stepped.setups;
  result.estimated_error = stepped.estimated_error;
}

void CaseRun::time_solve(const std::function<void()>& solve) {
  result.setup_seconds = context.wall_seconds(setting_up) - result.solve_seconds;
  const Stopwatch solving;
  solve();
  result.solve_seconds += context.wall_seconds(solving);
}

void CaseRun::measure_error(const MeshFunction& function) {
  if (problem.exact.empty()) return;
  result.l2_error = l2_error(context, function, AtTime{formulas.add_components(problem.exact), result.time});
}

void CaseRun::finish(const Vector& u, const std::function<VtkPiece()>& make_piece) {
  if (result.converged) std::ranges::copy(solver_warnings, std::back_inserter(result.warnings));
  result.unknowns = u.partition().global_size();
  const Interval range = presented_range(context, u, problem);
  result.min_u = range.low;
  result.max_u = range.high;
  if (const std::string cause = objection_to_range(range); result.converged && !cause.empty()) reject(cause);
  if (!result.converged) return;

  const Stopwatch writing;
  const bool writes_piece = !options.output.empty() && !series;
  if (writes_piece || options.take_solution) {
    const VtkPiece piece = presented(make_piece(), problem);
    if (options.take_solution) options.take_solution(piece);
    if (writes_piece) write_vtk(context.communicator(), options.output, piece);
  }
  if (series) series->commit();
  const std::string stale =
      series ? series->first_stale_frame() : first_stale_piece(context.communicator(), options.output);
  if (!stale.empty()) {
    result.warnings.push_back(fmt::format(
        "{} and any files numbered after it are not from this run; open {}, which leaves them out, or delete them",
        stale, options.output));
  }
  if (!options.output.empty()) result.write_seconds += context.wall_seconds(writing);
}

}  // namespace kaon::detail
