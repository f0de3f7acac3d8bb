// Every success is accurate, and every accurate answer is a success, however a system is scaled. The seeds are fixed,
// and every rank draws the same.

#include "kaon/solve/automatic/inspection.hpp"
#include "kaon/solve/automatic/prepared_system.hpp"
#include "kaon/solve/nonlinear/newton.hpp"
#include "kaon/sparse/algebra.hpp"
#include "support/solving.hpp"

namespace kaon::detail {
namespace {

using namespace test;

enum class Boundary { penalty, identity_rows, elimination };
enum class Scaling { none, rows, unknowns, both, symmetric };

struct System {
  PlainRows rows;
  std::vector<double> b;
  std::vector<double> solution;

  /// The largest error of any unknown, relative to that unknown.
  double error_of(const std::vector<double>& x) const {
    double largest = 0;
    for (std::size_t row = 0; row < x.size(); ++row) largest = std::max(largest, std::abs(x[row] / solution[row] - 1));
    return std::isnan(x.front() + x.back()) ? HUGE_VAL : largest;
  }
};

/// A temperature between 200 and 400 that the first row of the plate's nodes is held to.
System held_plate(const PlainRows& floating, int side, Boundary boundary, double penalty) {
  System system{floating};
  for (int row = 0; row < side * side; ++row)
    system.solution.push_back(300 + 100 * std::sin(3.0 * (row % side) / side) * std::cos(2.0 * row / side / side));
  for (int row = 0; row < side * side; ++row) {
    auto& entries = system.rows[row];
    if (row < side && boundary == Boundary::penalty) entries[row] *= penalty;
    if (row < side && boundary != Boundary::penalty) entries = {{row, 1}};
    if (row >= side && boundary == Boundary::elimination) entries.erase(entries.begin(), entries.lower_bound(side));
  }
  system.b = multiply(system.rows, system.solution);
  return system;
}

/// A linear system as Newton's method sees it.
class AsNonlinear final : public NonlinearSystem {
 public:
  AsNonlinear(Context& context, Matrix matrix, Vector b)
      : context_(context), matrix_(std::move(matrix)), b_(std::move(b)) {}

  Vector make_state() const override { return make_vector(context_, "kaon::test", b_.partition()); }
  void residual(const Vector& u, const Vector& r) override {
    assign(context_, r, multiply(context_, matrix_, u));
    add(context_, r, b_, -1);
  }
  const Matrix& jacobian(const Vector&) override { return matrix_; }

 private:
  Context& context_;
  Matrix matrix_;
  Vector b_;
};

class SolveScaled : public Solving, public testing::WithParamInterface<int> {
 protected:
  int below(int count) { return static_cast<int>(random() % count); }
  double power_between(double least, double most) {
    return std::pow(10, std::uniform_real_distribution(least, most)(random));
  }

  /// Each row has a scale of its own, or each of a few runs of them.
  std::vector<double> draw_scales(int size, bool in_runs) {
    std::vector<double> scales(size);
    for (int row = 0; row < size; ++row)
      scales[row] = row > 0 && in_runs && below(size) > 4 ? scales[row - 1] : power_between(-15, 15);
    return scales;
  }

  System draw_system() {
    const auto boundary = static_cast<Boundary>(GetParam() % 3);
    const auto scaling = static_cast<Scaling>(GetParam() / 3 % 5);
    const int side = below(2) == 0 ? 5 + below(20) : 46 + below(10);
    const bool is_windy = below(3) == 0;
    const PlainRows floating = is_windy ? windy_plate(side, 0.3) : plate(side, 0);
    System system = held_plate(scaled(floating, power_between(-12, 12)), side, boundary, power_between(8, 40));
    const int size = side * side;
    const bool in_runs = below(3) == 0;
    drawn_ = fmt::format("side {}, wind {}, boundary {}, scaling {}, in runs {}", side, is_windy,
                         static_cast<int>(boundary), static_cast<int>(scaling), in_runs);
    const std::vector<double> ones(size, 1.0), drawn = draw_scales(size, in_runs);
    const std::vector<double> of_rows = scaling == Scaling::none || scaling == Scaling::unknowns ? ones : drawn;
    const std::vector<double> of_unknowns = scaling == Scaling::both ? draw_scales(size, in_runs)
                                            : scaling == Scaling::none || scaling == Scaling::rows ? ones
                                                                                                   : drawn;
    for (int row = 0; row < size; ++row) {
      for (auto& [column, value] : system.rows[row]) value *= of_rows[row] * of_unknowns[column];
      system.b[row] *= of_rows[row];
      system.solution[row] /= of_unknowns[row];
    }
    return system;
  }

  void TearDown() override { EXPECT_FALSE(HasFailure()) << drawn_; }

  std::string drawn_;
  std::mt19937 random{static_cast<unsigned>(GetParam())};
};

TEST_P(SolveScaled, IsSolvedAccuratelyWithNoOptions) {
  const System system = draw_system();
  const auto [result, x] = solve(system.rows, system.b);
  EXPECT_TRUE(result.converged()) << result.message;
  EXPECT_LT(system.error_of(x), 1e-5) << testing::PrintToString(result.notes)
                                      << testing::PrintToString(result.warnings);
  EXPECT_LT(result.iterations, 1000) << testing::PrintToString(result.notes);
}

// A GPU first tries multigrid with Jacobi's smoother on unsymmetric matrices, and that may diverge.
TEST_P(SolveScaled, IsSolvedAccuratelyByTheAttemptsOfAGpu) {
  const System system = draw_system();
  const Partition partition = lopsided(context.communicator(), std::ssize(system.b));
  const Matrix matrix = distribute(context, partition, system.rows);
  MatrixTraits traits = inspect(context, matrix);
  traits.has_slow_sweeps = true;
  const Vector x = make_vector(context, "kaon::test", partition);
  const SolveResult result = PreparedSystem(context, matrix, traits, options, {1}, nullptr, nullptr)
                                 .solve(distribute(context, partition, system.b), x);
  EXPECT_TRUE(result.converged()) << result.message;
  EXPECT_LT(system.error_of(collect(context, x)), 1e-5);
  EXPECT_LT(result.iterations, 1000) << testing::PrintToString(result.notes);
  // Where an attempt was left, the history has the residual from which the next one started.
  constexpr std::string_view before_number = "after iteration ";
  for (const std::string& note : result.notes) {
    const std::size_t place = note.find(before_number);
    if (place == std::string::npos) continue;
    EXPECT_LE(result.history.at(std::stoi(note.substr(place + before_number.size()))), 1 + 1e-12) << note;
  }
}

TEST_P(SolveScaled, GetsATrueVerdictFromAnyMethod) {
  const System system = draw_system();
  options.method = static_cast<Method>(below(6));
  options.preconditioner = static_cast<Preconditioner>(below(6));
  options.max_iterations = below(4) == 0 ? 1 + below(30) : 1000;
  const auto [result, x] = solve(system.rows, system.b);
  SCOPED_TRACE(fmt::format("{} with {}: {}", name_of(result.method), name_of(result.preconditioner), result.message));
  EXPECT_EQ(result.converged(), system.error_of(x) < (result.converged() ? 1e-4 : 1e-12)) << system.error_of(x);
}

TEST_P(SolveScaled, GetsATrueVerdictFromNewton) {
  const System system = draw_system();
  const Partition partition = lopsided(context.communicator(), std::ssize(system.b));
  AsNonlinear nonlinear(context, distribute(context, partition, system.rows), distribute(context, partition, system.b));
  const Vector u = nonlinear.make_state();
  const NonlinearResult result = solve_newton(context, nonlinear, u);
  EXPECT_TRUE(result.converged) << result.message;
  EXPECT_LT(system.error_of(collect(context, u)), 1e-5);
}

INSTANTIATE_TEST_SUITE_P(Solve, SolveScaled, testing::Range(0, 90));

using SolveVerdict = Solving;

TEST_F(SolveVerdict, APenaltyHidesNothingFromAMatrixFreeOperator) {
  const Partition partition = lopsided(context.communicator(), 400);
  for (const Symmetry symmetry : {Symmetry::positive_definite, Symmetry::symmetric, Symmetry::none}) {
    std::optional<Matrix> matrix;
    const auto product = [&](const Vector& x, const Vector& y) { assign(context, y, multiply(context, *matrix, x)); };
    Solver solver(context, MatrixFree{partition, product, symmetry});
    for (const double penalty : {1e12, 1.0, 1e30}) {
      const System system = held_plate(plate(20, 0), 20, Boundary::penalty, penalty + 1);
      matrix = distribute(context, partition, system.rows);
      const Vector x = make_vector(context, "kaon::test", partition);
      const SolveResult result = solver.solve(distribute(context, partition, system.b), x);
      EXPECT_TRUE(result.converged()) << penalty << ": " << result.message;
      EXPECT_EQ(testing::PrintToString(result.notes).find("scaled down") != std::string::npos, penalty > 1);
      EXPECT_LT(result.iterations, symmetry == Symmetry::none ? 3000 : 500) << penalty;
      EXPECT_LT(system.error_of(collect(context, x)), 1e-5) << penalty;
    }
  }
}

TEST_F(SolveVerdict, AnAnswerAtRoundingIsASuccessThatKnowsItsError) {
  const System system = held_plate(scaled(plate(46, 0), 2e11), 46, Boundary::identity_rows, 1);
  std::vector<double> b(system.b.size(), 0.0);
  std::fill_n(b.begin(), 46, 350);
  const auto [result, x] = solve(system.rows, b);
  EXPECT_TRUE(result.converged() && mentions(result, "as good as rounding allows")) << result.message;
  const double error = std::max(std::ranges::max(x) / 350 - 1, 1 - std::ranges::min(x) / 350);
  EXPECT_LT(error, 1e-11);
  EXPECT_LT(result.estimated_error.value_or(1), 1e-11);
  EXPECT_GT(result.estimated_error.value_or(0), error / 10);
}

TEST_F(SolveVerdict, AnAnswerThatRoundingLeavesMeaninglessIsNoSuccess) {
  for (const int side : {20, 50}) {
    // The plate's weights are no powers of two, so its rows add up to rounding errors, beside which the hold is lost.
    const PlainRows rows = scaled(plate(side, 1e-15), 0.1);
    const SolveResult result = solve(shifted(rows, 1e-16), random_values(rows.size(), 3)).result;
    EXPECT_FALSE(result.converged()) << result.estimated_error.value_or(0);
    EXPECT_TRUE(mentions(result, "singular")) << result.message;
  }
}

TEST_F(SolveVerdict, APenaltyDoesNotHideAPartWithoutASolution) {
  options.max_iterations = 2000;
  for (int variant = 0; variant < 24; ++variant) {
    const int side = variant % 2 == 0 ? 50 : 12, first = side * side, end = first + 30 - variant / 2 * 4 % 25;
    System system = held_plate(plate(side, 0), side, Boundary::penalty, 1e30);
    system.rows.resize(end);
    for (int row = first; row + 1 < end; ++row) link(system.rows, row, row + 1, 0.1 * (row % 7 + 1));
    system.b.resize(end, variant % 8 < 4 ? 1 : 0.1);
    const auto [result, x] = solve(system.rows, system.b);
    EXPECT_FALSE(result.converged()) << variant << ": x = " << x.back() << testing::PrintToString(result.notes)
                                     << testing::PrintToString(result.warnings);
  }
}

TEST_F(SolveVerdict, RoundingDoesNotHideASmallLoadOnAFloatingPart) {
  // In a few of these systems, a sample of the rounding errors cancels along the null vector.
  options.max_iterations = 2000;
  for (int variant = 0; variant < 98; ++variant) {
    const int side = 6 + variant % 7, first = side * side, end = first + 16 + variant / 7;
    System system = held_plate(plate(side, 0), side, Boundary::penalty, 1e30);
    system.rows.resize(end);
    for (int row = first; row + 1 < end; ++row) link(system.rows, row, row + 1, 0.1 * (row % 7 + 1));
    system.b.resize(end, 1e-3);
    // A null vector may have both signs, as a rotation does.
    for (int row = first; variant % 2 == 1 && row < end; ++row) {
      for (auto& [column, value] : system.rows[row]) value = column == row ? value : -value;
      system.b[row] *= row % 2 == 0 ? 1 : -1;
    }
    const auto [result, x] = solve(system.rows, system.b);
    EXPECT_FALSE(result.converged()) << variant << ": x = " << x.back();
  }
}

TEST_F(SolveVerdict, ANearMissOfTheScaledTestsCostsFewIterations) {
  options.method = Method::cg;
  options.preconditioner = Preconditioner::jacobi;
  const System system = held_plate(plate(20, 0), 20, Boundary::penalty, 1e8);
  const auto iterations_from = [&](double error) {
    std::vector<double> guess = system.solution;
    guess[210] += error;
    const auto [result, x] = solve(system.rows, system.b, guess);
    EXPECT_TRUE(result.converged()) << result.message;
    return result.iterations;
  };
  double least_error_that_fails = 1e-6;
  while (iterations_from(least_error_that_fails) == 0) least_error_that_fails *= 1.5;
  EXPECT_LE(iterations_from(least_error_that_fails), 2);
  EXPECT_GT(iterations_from(4 * least_error_that_fails), 10);
}

TEST_F(SolveVerdict, ASolutionThatDiesAwayIsNotFollowedToTheLastDigit) {
  PlainRows rows = shifted(chain(3000, 1e30), 1);
  std::vector<double> b(3000, 0.0);
  b[0] = 1e30;
  const auto [result, x] = solve(rows, b);
  EXPECT_TRUE(result.converged());
  EXPECT_LT(result.iterations, 40);
  EXPECT_NEAR(x[5], std::pow((3 - std::sqrt(5.0)) / 2, 5), 1e-7);
}

}  // namespace
}  // namespace kaon::detail
