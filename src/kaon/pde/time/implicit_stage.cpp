#include "kaon/pde/time/implicit_stage.hpp"

namespace kaon::detail {
namespace {

/// An update above this share of the one before shows that the Jacobian is out of date.
constexpr double slow_contraction = 0.2;
/// With error control, a shorter step is cheaper than more of Newton's.
constexpr std::int64_t most_before_shortening = 12;
constexpr int most_halvings = 20;
/// For estimates of the error.
constexpr double rough_tolerance = 0.03;

/// The automatic choice would leave multigrid for the short steps, and so lose its set-up. It is kept for systems that
/// it solves directly, and for those on which multigrid has failed.
SolveOptions first_choice(const Vector& u) {
  return {.preconditioner = u.partition().global_size() > 2000 ? Preconditioner::amg : Preconditioner::automatic,
          .max_iterations = 200};
}

Matrix among_free_unknowns(Context& context, const Matrix& mass, const Vector& freedom) {
  const Vector of_columns = with_ghosts(context, freedom, mass.halo());
  const double* is_free = of_columns.data();
  const LocalRows& rows = mass.local();
  const auto values = allocate<DeviceView<double>>("kaon::time::mass", mass.local_entries());
  for_each(
      context, {"kaon::time::mass", 0, 16}, mass.local_rows(), KOKKOS_LAMBDA(LocalIndex row) {
        for (LocalIndex entry = rows.offsets(row); entry < rows.offsets(row + 1); ++entry)
          values(entry) = is_free[row] * is_free[rows.columns(entry)] * rows.values(entry);
      });
  return mass.with_values(values);
}

}  // namespace

ImplicitStage::ImplicitStage(Context& context, TransientSystem& system, const TimeOptions& options, double least_shift,
                             TimeResult& result)
    : context_(context),
      system_(system),
      options_(options),
      result_(result),
      free_mass_(among_free_unknowns(context, system.mass, system.freedom)),
      linear_(first_choice(system.solution)),
      least_shift_(least_shift),
      change_("kaon::time::change", system.solution.partition()),
      residual_("kaon::time::residual", system.solution.partition()),
      update_("kaon::time::update", system.solution.partition()) {}

void ImplicitStage::find_inertia(double shift, const Vector& base) {
  assign(context_, change_, system_.solution);
  add(context_, change_, base, -1);
  inertia_ = multiply(context_, system_.mass, change_);
  multiply_entries(context_, inertia_, inertia_, system_.freedom, shift);
}

double ImplicitStage::find_residual(const Vector* known) {
  system_.steady.residual(system_.solution, residual_);
  add(context_, residual_, inertia_);
  if (known != nullptr) add(context_, residual_, *known, -1);
  return norm(context_, residual_);
}

bool ImplicitStage::renew_jacobian() {
  if (jacobian_ && system_.steady.is_linear()) return true;
  jacobian_ = system_.steady.jacobian(system_.solution);
  if (!std::isfinite(norm(context_, multiply_magnitudes(context_, *jacobian_, system_.freedom)))) jacobian_.reset();
  return jacobian_.has_value();
}

bool ImplicitStage::renew_matrix(double shift) {
  shift_ = 0;
  if (!renew_jacobian()) return false;
  if (!solver_) {
    solver_.emplace(context_, matrix_sum(context_, *jacobian_, free_mass_, least_shift_), linear_,
                    system_.steady.hints());
    ++result_.setups;
    shift_ = least_shift_;
  }
  if (!has_shift(shift) && !solver_->set_values(matrix_sum(context_, *jacobian_, free_mass_, shift))) ++result_.setups;
  shift_ = shift;
  return true;
}

bool ImplicitStage::find_update(const Vector& b, double tolerance) {
  fill(context_, update_, 0);
  solver_->set_tolerances(tolerance, 0);
  const SolveResult linear = solver_->solve(b, update_);
  result_.linear_iterations += linear.iterations;
  if (!linear.converged() && linear_.preconditioner == Preconditioner::amg) {
    linear_ = {};
    solver_.emplace(context_, matrix_sum(context_, *jacobian_, free_mass_, shift_), linear_, system_.steady.hints());
    ++result_.setups;
    return find_update(b, tolerance);
  }
  multiply_entries(context_, update_, update_, system_.freedom);
  return linear.converged();
}

bool ImplicitStage::solve(double time, double shift, const Vector& base, const Vector* known) {
  const Vector& u = system_.solution;
  const bool is_linear = system_.steady.is_linear();
  const std::int64_t most =
      options_.step > 0 ? options_.max_iterations : std::min(options_.max_iterations, most_before_shortening);
  if (system_.set_time) system_.set_time(time);
  find_inertia(shift, base);
  double last_size = HUGE_VAL;
  double last_residual = HUGE_VAL;
  for (std::int64_t iteration = 0; iteration < most; ++iteration) {
    double residual = find_residual(known);
    // An update that made matters much worse is taken back by halves.
    for (int halving = 0; iteration > 0 && halving < most_halvings && !(residual < 2 * last_residual); ++halving) {
      assign(context_, update_, update_, 0.5);
      add(context_, u, update_);
      find_inertia(shift, base);
      residual = find_residual(known);
      last_size = 0;
      shift_ = 0;
    }
    if (!std::isfinite(residual)) break;
    last_residual = residual;
    // Far in the tail of a pulse, no solver could reduce it.
    if (residual < 1e-290) return has_shift(shift) || renew_matrix(shift);
    if (!has_shift(shift) && !renew_matrix(shift)) break;
    // The tolerance is relative to the stage's change, of which a good guess already has the most.
    const double gain = is_linear ? std::clamp(norm(context_, inertia_) / residual, 1.0, 1e3) : 0;
    if (!find_update(residual_, is_linear ? std::min(0.1, gain * options_.relative_tolerance) : 1e-3)) break;
    ++result_.nonlinear_iterations;
    add(context_, u, update_, -1);
    find_inertia(shift, base);
    if (is_linear) return true;

    // Updates that shrink by the factor c leave an error of c / (1 - c) times the last.
    const double size = largest_magnitude(context_, update_);
    const double contraction = size / std::exchange(last_size, size);
    const double error = iteration > 0 && contraction < 0.5 ? size * contraction / (1 - contraction) : size;
    const double rounding = 1e-11 * largest_magnitude(context_, u);
    if (error <= options_.relative_tolerance * largest_magnitude(context_, change_) + rounding) return true;
    if (contraction > slow_contraction) shift_ = 0;
  }
  shift_ = 0;
  return false;
}

const Vector& ImplicitStage::damped(const Vector& b) {
  find_update(b, rough_tolerance);
  assign(context_, update_, update_, shift_);
  return update_;
}

void ImplicitStage::linearise() {
  if (!renew_jacobian()) shift_ = 0;
}

// (M + J / s)^-1 M x = x - (s M + J)^-1 J x.
void ImplicitStage::damp(const Vector& x) {
  if (!jacobian_) return;
  const Vector force = multiply(context_, *jacobian_, x);
  const double size = norm(context_, force);
  if (!(size > 0 && size < HUGE_VAL)) return;
  find_update(force, rough_tolerance);
  if (!system_.steady.is_linear()) {
    const Vector rest = multiply(context_, *jacobian_, update_);
    add(context_, rest, multiply(context_, free_mass_, update_), shift_);
    add(context_, rest, force, -1);
    if (norm(context_, rest) > slow_contraction * size && renew_matrix(shift_)) find_update(force, rough_tolerance);
  }
  add(context_, x, update_, -1);
}

}  // namespace kaon::detail
