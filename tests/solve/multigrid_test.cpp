#include "kaon/solve/amg/multigrid.hpp"

#include "kaon/solve/amg/hierarchy.hpp"
#include "kaon/solve/automatic/inspection.hpp"
#include "kaon/sparse/files.hpp"
#include "support/errors.hpp"
#include "support/solving.hpp"
#include "support/staggered.hpp"

namespace kaon::detail {
namespace {

using namespace test;

class SolveMultigrid : public Solving {
 protected:
  SolveMultigrid() { options.preconditioner = Preconditioner::amg; }

  SolveResult solve_ones(Solver& solver, const Partition& rows) {
    SolveResult result =
        solver.solve(make_vector(context, "kaon::test", rows, 1), make_vector(context, "kaon::test", rows));
    EXPECT_TRUE(result.converged()) << result.message;
    return result;
  }
  SolveResult solve_model(const std::string& name, const MultigridHints& hints = {}) {
    const Matrix matrix = load_matrix(context, name);
    Solver solver(context, matrix, options, hints);
    return solve_ones(solver, matrix.row_partition());
  }
};

TEST_F(SolveMultigrid, TakesFewIterationsAndLittleMemoryOnTheModelProblems) {
  for (const char* name : {"poisson7:30", "poisson27:24", "aniso:30", "jump:24", "convection:24"}) {
    const SolveResult result = solve_model(name);
    EXPECT_LE(result.iterations, 25) << name;
    EXPECT_LE(result.levels.back().rows, 500) << name;
    EXPECT_EQ(result.levels.back().ranks, 1) << name;
    EXPECT_LT(result.levels[1].entries, result.levels[0].entries) << name;
  }
}

TEST_F(SolveMultigrid, JacobiSmoothsAnUpwindedVortex) {
  const Matrix matrix = load_matrix(context, "convection:32");
  options = {.method = Method::gmres};
  options.user_preconditioner = amg::make_hierarchy(context, matrix, amg::upwind_cycle, {}, nullptr);
  Solver solver(context, matrix, options);
  EXPECT_LE(solve_ones(solver, matrix.row_partition()).iterations, 15);
}

TEST_F(SolveMultigrid, IterationsHardlyGrowWithTheGrid) {
  EXPECT_LE(expect_solved(plate(200)).iterations, expect_solved(plate(40)).iterations + 3);
  EXPECT_LE(expect_solved(plate(10)).iterations, 3);
}

/// Bilinear elements on a square, with one diffusivity along the rows and another across them.
PlainRows bilinear_plate(int side, double along, double across) {
  const auto stiffness = [](int step) { return step == 0 ? 2.0 : -1.0; };
  const auto mass = [](int step) { return step == 0 ? 4.0 / 6 : 1.0 / 6; };
  PlainRows rows(std::size_t{1} * side * side);
  for (int node = 0; node < side * side; ++node) {
    for (const int x : {-1, 0, 1}) {
      for (const int y : {-1, 0, 1}) {
        if (std::min(node % side + x, node / side + y) < 0 || std::max(node % side + x, node / side + y) >= side)
          continue;
        rows[node][node + x + side * y] = along * stiffness(x) * mass(y) + across * mass(x) * stiffness(y);
      }
    }
  }
  return rows;
}

TEST_F(SolveMultigrid, CoarsensStretchedBilinearElementsAlongTheirStrongAxis) {
  for (const double weak : {0.1, 1e-4}) {
    EXPECT_LE(expect_solved(bilinear_plate(120, 1, weak)).iterations, 20) << weak;
    EXPECT_LE(expect_solved(bilinear_plate(120, weak, 1)).iterations, 20) << weak;
  }
}

TEST_F(SolveMultigrid, KeepsStretchedLinesApartWhereTheirAggregatesAreStaggered) {
  // A GPU's random roots stagger them, and so does a CPU's sweep through rows in no order.
  const PlainRows lines = bilinear_plate(120, 1, 1e-4);
  for (unsigned seed = 1; seed <= 8; ++seed)
    EXPECT_LE(expect_solved(permuted(lines, random_order(lines.size(), seed))).iterations, 22) << seed;
}

TEST_F(SolveMultigrid, AScalarStencilWhoseColumnsCancelIsNoSystem) {
  const Matrix matrix = distribute(context, lopsided(context.communicator(), 3600), bilinear_plate(60, 1e-6, 1));
  EXPECT_EQ(inspect(context, matrix).block_size, 1);
}

TEST_F(SolveMultigrid, IsSymmetricAndPositiveDefinite) {
  const Partition rows = lopsided(context.communicator(), 3000);
  const auto cycle =
      make_multigrid(context, distribute(context, rows, random_definite(3000, 2, 40, 1)), {.single_precision = false});
  const Vector u = distribute(context, rows, random_values(3000, 1));
  const Vector v = distribute(context, rows, random_values(3000, 2));
  const Vector result("kaon::test", rows);
  cycle->apply(u, result);
  const double one_way = dot(context, v, result);
  EXPECT_GT(dot(context, u, result), 0);
  cycle->apply(v, result);
  EXPECT_NEAR(dot(context, u, result), one_way, 1e-10 * std::abs(one_way));
}

TEST_F(SolveMultigrid, EitherSmootherFollowsNewValues) {
  const Partition rows = lopsided(context.communicator(), 3600);
  const Vector r = distribute(context, rows, random_values(3600, 1));
  const Vector before("kaon::test", rows), after("kaon::test", rows);
  for (const auto make : {make_multigrid, make_general_multigrid}) {
    for (const bool keeps_transfers : {false, true}) {
      const auto cycle = make(context, distribute(context, rows, plate(60)),
                              {.single_precision = false, .keeps_transfers = keeps_transfers});
      cycle->apply(r, before);
      cycle->set_values(distribute(context, rows, scaled(plate(60), 4)));
      cycle->apply(r, after);
      add(context, after, before, -0.25);
      EXPECT_GT(dot(context, r, before), 0);
      EXPECT_LE(norm(context, after), 1e-10 * norm(context, before)) << keeps_transfers;
    }
  }
}

TEST_F(SolveMultigrid, RoundingDoesNotShapeTheLevels) {
  const Partition rows = lopsided(context.communicator(), 8100);
  const Vector r = distribute(context, rows, random_values(8100, 1));
  for (const auto make : {make_multigrid, make_general_multigrid}) {
    const auto cycle_in_units = [&](double unit) {
      const Vector z("kaon::test", rows);
      make(context, distribute(context, rows, scaled(plate(90), unit)), {.single_precision = false})->apply(r, z);
      assign(context, z, z, unit);
      return z;
    };
    const Vector expected = cycle_in_units(1);
    for (const double unit : {0.1, 3.0, 1.7e5}) {
      const Vector difference = cycle_in_units(unit);
      add(context, difference, expected, -1);
      EXPECT_LE(norm(context, difference), 1e-9 * norm(context, expected)) << unit;
    }
  }
}

TEST_F(SolveMultigrid, CopesWithSingularMatrices) {
  EXPECT_LE(expect_solved(plate(60, 0)).iterations, 20);
  EXPECT_EQ(solve(plate(60, 0), std::vector<double>(3600, 1.0)).result.reason, StopReason::inconsistent);
  PlainRows islands(3000);
  for (int row = 0; row < 3000; ++row) {
    if (row % 3 > 0) link(islands, row, row - 1, 0.1 * (1 + row % 7));
  }
  EXPECT_LE(expect_solved(islands).iterations, 20);
}

TEST_F(SolveMultigrid, NoMagnitudeOverflowsSinglePrecision) {
  const std::int64_t iterations = expect_solved(plate(40)).iterations;
  for (const double units : {0x1p-800, 0x1p800})
    EXPECT_EQ(expect_solved(scaled(plate(40), units)).iterations, iterations);
  PlainRows uneven = plate(40);
  for (int row = 0; row < 40; ++row) uneven[row][row] = 1e80;
  EXPECT_TRUE(solve(uneven, random_values(1600, 1)).result.converged());
}

TEST_F(SolveMultigrid, StiffInclusionsCostFewMoreIterations) {
  PlainRows rows = plate(60);
  for (int row = 60; row < 3600; ++row) {
    if (row % 15 < 8 || row / 60 % 15 < 8) continue;
    link(rows, row, row - 1, 1e8);
    link(rows, row, row - 60, 1e8);
  }
  EXPECT_LE(expect_solved(rows).iterations, 20);
}

TEST_F(SolveMultigrid, RotationsHelpElasticityHoweverTheNodesAreSplit) {
  const int side = 14;
  const GlobalIndex nodes = GlobalIndex{side} * side * side;
  std::vector<Vector> coordinates;
  for (const int stride : {1, side, side * side}) {
    std::vector<double> along(nodes);
    for (int node = 0; node < nodes; ++node) along[node] = 1e6 + node / stride % side;
    coordinates.push_back(distribute(context, lopsided(context.communicator(), nodes), along));
  }
  const Partition rows = Partition::even(context.communicator(), 3 * nodes);
  const std::int64_t scalar = solve_model("elasticity:14", {.block_size = 1}).iterations;
  const std::int64_t detected = solve_model("elasticity:14").iterations;
  const std::int64_t rigid = solve_model("elasticity:14", rigid_body_hints(context, rows, coordinates)).iterations;
  EXPECT_LT(detected, scalar);
  EXPECT_LT(rigid, detected);
  EXPECT_LE(rigid, 20);
  EXPECT_REFUSED(rigid_body_hints(context, Partition::even(context.communicator(), 10), coordinates), "matrix has 10");
}

TEST_F(SolveMultigrid, AGivenNearNullVectorUndoesAScaling) {
  PlainRows rows = plate(50);
  std::vector<double> mode = random_values(2500, 3);
  for (double& value : mode) value = std::copysign(1 + std::abs(value), value);
  for (int row = 0; row < 2500; ++row) {
    for (auto& entry : rows[row]) entry.second /= mode[row] * mode[entry.first];
  }
  const Partition partition = lopsided(context.communicator(), 2500);
  const Matrix matrix = distribute(context, partition, rows);
  Solver plain(context, matrix, options);
  Solver hinted(context, matrix, options, {1, {distribute(context, partition, mode)}});
  EXPECT_LT(2 * solve_ones(hinted, partition).iterations, solve_ones(plain, partition).iterations);
}

using SolveReuse = Solving;

TEST_F(SolveReuse, NewValuesRedoOnlyTheNumericPart) {
  const Partition partition = lopsided(context.communicator(), 2500);
  const std::vector<double> b = random_values(2500, 1);
  for (const Preconditioner kind :
       {Preconditioner::jacobi, Preconditioner::ilu, Preconditioner::amg, Preconditioner::direct}) {
    for (const double wind : {0.0, 0.5}) {
      options.preconditioner = kind;
      const auto expect_as_fresh = [&](Solver& solver, const PlainRows& rows) {
        const Vector x = make_vector(context, "kaon::test", partition);
        const SolveResult result = solver.solve(distribute(context, partition, b), x);
        EXPECT_LE(relative_residual(rows, collect(context, x), b), 1.01e-8);
        EXPECT_LE(result.iterations, solve(rows, b).result.iterations * 6 / 5 + 2);
      };
      Solver solver(context, distribute(context, partition, windy_plate(50, wind)), options);
      PlainRows rows = scaled(shifted(windy_plate(50, wind), 0.05), 1e40);
      EXPECT_TRUE(solver.set_values(distribute(context, partition, rows)));
      expect_as_fresh(solver, rows);
      link(rows, 3, 2000, 1e40);
      EXPECT_FALSE(solver.set_values(distribute(context, partition, rows)));
      expect_as_fresh(solver, rows);
      EXPECT_REFUSED(solver.set_values(load_matrix(context, "diagonal:5")), "5 rows");
    }
  }
}

}  // namespace
}  // namespace kaon::detail
