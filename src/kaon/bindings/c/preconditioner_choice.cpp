#include "kaon/bindings/c/preconditioner_choice.hpp"

#include "kaon/solve/convergence/magnitudes.hpp"
#include "kaon/solve/solver.hpp"
#include "kaon/sparse/algebra.hpp"

namespace kaon::detail {
namespace {

constexpr const char* choice_label = "kaon::preconditioner::trial";
constexpr int trial_iterations = 40;
/// Complete factors that nobody asked for may take this many nominal seconds.
constexpr double most_direct_seconds = 1800;

std::vector<Preconditioner> kinds_for(const MatrixTraits& traits, Method method) {
  std::vector<Preconditioner> kinds;
  if (traits.has_edges && traits.diagonal_sign != 0) kinds.push_back(Preconditioner::maxwell);
  // Both signs on an unsymmetric matrix's diagonal need not mean any structure.
  if (traits.is_saddle_point() && !is_cg(method) &&
      (traits.is_nearly_symmetric() || traits.has_fields || !traits.has_both_signs))
    kinds.push_back(Preconditioner::block);
  const bool is_wavy = traits.has_waves && !needs_symmetry(method);
  if (!is_wavy && !traits.has_edges && (!traits.has_zero_on_diagonal || traits.has_border()))
    kinds.push_back(Preconditioner::amg);
  if (needs_symmetry(method)) {
    kinds.push_back(traits.has_zero_on_diagonal ? Preconditioner::none : Preconditioner::jacobi);
  } else {
    kinds.insert(kinds.end(), {Preconditioner::direct, Preconditioner::ilu});
  }
  return kinds;
}

/// The factors M of a singular matrix drop a part of each residual. A method that preconditions on the left would never
/// see that part, and would report success on a system that has no solution. So this map is M + S (I - A M), for a
/// diagonal S, which differs from M only for residuals outside the range of A.
class CompletedFactors final : public ApproximateInverse {
 public:
  CompletedFactors(Context& context, const Matrix& matrix, std::unique_ptr<ApproximateInverse> factors)
      : context_(context), factors_(std::move(factors)), rest_(choice_label, matrix.row_partition()) {
    keep(matrix);
  }

  void apply(const Vector& r, const Vector& z) override {
    factors_->apply(r, operand_);
    matrix_->residual(r, operand_, rest_);
    multiply_entries(context_, z, rest_, scales_);
    add(context_, z, operand_);
  }
  void set_values(const Matrix& matrix) override {
    factors_->set_values(matrix);
    keep(matrix);
  }
  void describe(SolveResult& result) const override { factors_->describe(result); }

 private:
  void keep(const Matrix& matrix) {
    operand_ = matrix_.emplace(context_, matrix).make_operand(choice_label);
    const Vector ones = make_vector(context_, choice_label, matrix.row_partition(), 1);
    scales_ = reciprocals(context_, multiply_magnitudes(context_, matrix, ones));
  }

  Context& context_;
  std::unique_ptr<ApproximateInverse> factors_;
  std::optional<SlicedMatrix> matrix_;
  Vector scales_, operand_, rest_;
};

}  // namespace

std::vector<Attempt> fixed_candidates(const MatrixTraits& traits, const SolveOptions& options, Method method) {
  using Multigrid = PreconditionerSpec::Multigrid;
  const bool is_named = options.preconditioner != Preconditioner::automatic;
  std::vector<Attempt> candidates;
  for (const Preconditioner kind : is_named ? std::vector{options.preconditioner} : kinds_for(traits, method)) {
    SolveOptions of_kind = options;
    of_kind.method = needs_symmetry(method) ? method : Method::automatic;
    of_kind.preconditioner = kind;
    for (const Attempt& planned : plan_attempts(traits, of_kind)) {
      Attempt attempt{needs_symmetry(method) ? method : Method::gmres, planned.preconditioner};
      PreconditionerSpec& spec = attempt.preconditioner;
      if (spec.multigrid == Multigrid::single_precision) spec.multigrid = Multigrid::double_precision;
      if (kind == Preconditioner::direct && !is_named) spec.most_seconds = most_direct_seconds;
      if (kind == Preconditioner::jacobi || kind == Preconditioner::none) spec.definite = needs_symmetry(method);
      if (std::ranges::count(candidates, attempt) == 0) candidates.push_back(attempt);
    }
  }
  return candidates;
}

std::string name_alone(const Attempt& attempt) {
  constexpr std::string_view joint = " with ";
  const std::string name = attempt.name();
  return name.substr(name.find(joint) + joint.size());
}

bool is_dependable(const Attempt& attempt, const MatrixTraits& traits) {
  return attempt.is_direct() || needs_symmetry(attempt.method) ||
         (attempt.preconditioner.definite && traits.may_be_definite());
}

Vector noise_vector(Context& context, const Partition& rows) {
  Vector vector(choice_label, rows);
  multiply_by_noise(context, make_vector(context, choice_label, rows, 1), 0, vector);
  return vector;
}

double trial_residual(Context& context, const Matrix& matrix, const std::shared_ptr<ApproximateInverse>& inverse) {
  const Partition& rows = matrix.row_partition();
  const auto product = [&](const Vector& x, const Vector& y) { assign(context, y, multiply(context, matrix, x)); };
  Solver solver(context, MatrixFree{rows, product},
                {.method = Method::gmres,
                 .relative_tolerance = trial_tolerance,
                 .max_iterations = trial_iterations,
                 .restart = trial_iterations,
                 .user_preconditioner = inverse});
  // A product has a solution even if the matrix is singular.
  const Vector b = multiply(context, matrix, noise_vector(context, rows));
  const double residual = solver.solve(b, make_vector(context, choice_label, rows)).relative_residual;
  return std::isnan(residual) ? HUGE_VAL : residual;
}

std::shared_ptr<ApproximateInverse> set_up_candidate(Context& context, const Matrix& matrix, const Attempt& attempt,
                                                     const SetupInputs& inputs) {
  std::unique_ptr<ApproximateInverse> inverse = make_preconditioner(context, matrix, attempt, inputs);
  if (!attempt.is_direct()) return inverse;
  return std::make_shared<CompletedFactors>(context, matrix, std::move(inverse));
}

}  // namespace kaon::detail
