// Matrices with a few dense rows or with hubs, and hints that do not fit their matrix.

#include "kaon/solve/block/hint_check.hpp"
#include "kaon/sparse/files.hpp"
#include "support/staggered.hpp"

namespace kaon::detail {
namespace {

using namespace test;

using SolveStructure = Solving;

/// With a dense first row and column.
PlainRows with_border(const PlainRows& inner, double across, double down, double corner) {
  PlainRows rows(inner.size() + 1);
  if (corner != 0) rows[0][0] = corner;
  for (GlobalIndex row = 1; row < std::ssize(rows); ++row) {
    rows[0][row] = across;
    rows[row][0] = down;
    for (const auto& [column, value] : inner[row - 1]) rows[row][column + 1] = value;
  }
  return rows;
}

TEST_F(SolveStructure, AMultiplierCostsMultigridNoIterations) {
  for (const int side : {60, 150}) {
    for (const double across : {1.0, 1e-5}) {
      const SolveResult result = expect_solved(with_border(plate(side, 0), across, 1, 0));
      EXPECT_EQ(result.preconditioner, Preconditioner::amg);
      EXPECT_LE(result.iterations, 20);
    }
  }
}

TEST_F(SolveStructure, ADenseRowFillsNoFactors) {
  // Dense factors of this size would be refused for their memory.
  const PlainRows tridiagonal = shifted(chain(100'000, 1), 0.5);
  options.fill = 2;
  for (const Preconditioner preconditioner : {Preconditioner::ilu, Preconditioner::direct}) {
    options.preconditioner = preconditioner;
    EXPECT_LE(expect_solved(with_border(tridiagonal, -0.3, 0.1, 3e4)).iterations, 20);
  }
  EXPECT_LE(expect_solved(with_border(chain(100'000, 0), 1, 1, 0)).iterations, 5);
}

TEST_F(SolveStructure, IncompleteFactorsWithADenseFirstRowAreExactWhereNothingIsDropped) {
  // Only the border's own block is filled, so ILU(0) is the whole factorisation.
  PlainRows rows = shifted(PlainRows(5000), 3);
  for (int row = 1; row < 5000; ++row) rows[0][row] = 0.01 * (row % 5);
  rows[1][0] = rows[4999][0] = 1;
  for (int row = 2; row < 5000; ++row) rows[1][row] = rows[4999][row - 1] = 0.02;
  options.preconditioner = Preconditioner::ilu;
  EXPECT_LE(expect_solved(rows).iterations, context.communicator().size() == 1 ? 1 : 5);
}

TEST_F(SolveStructure, ASingularGraphWithHubsGetsJacobiAndMultigridSolvesItToo) {
  constexpr int nodes = 100'000;
  std::mt19937 random(1);
  PlainRows rows(nodes);
  for (int node = 1; node < nodes; ++node) {
    // The degrees have a tail of exponent 2.3.
    for (unsigned links = 1 + random() % 5; links > 0; --links) {
      const auto earlier = static_cast<int>(node * std::pow(std::generate_canonical<double, 53>(random), 13.0 / 3));
      link(rows, node, earlier, 1);
    }
  }
  const SolveResult chosen = expect_solved(rows);
  EXPECT_TRUE(chosen.preconditioner == Preconditioner::jacobi && chosen.iterations <= 40);
  options.preconditioner = Preconditioner::amg;
  const SolveResult result = expect_solved(rows);
  EXPECT_TRUE(result.method == Method::cg && result.notes.size() == 1) << result.notes.back();
  EXPECT_LE(result.iterations, 20);
}

TEST_F(SolveStructure, RootsAreNotSpreadThroughAHub) {
  // Spread roots would each walk the hub's row, and leave sixteen rows to an aggregate.
  constexpr int side = 24, hub = side * side * side;
  PlainRows rows(hub + 1);
  for (int row = 0; row < hub; ++row) {
    for (const int stride : {1, side, side * side}) {
      if (row / stride % side > 0) link(rows, row, row - stride, 1);
    }
    if (row < side * side) rows[row][row] += 1;
    if (row % 5 < 2) link(rows, row, hub, 1e-3);
  }
  const SolveResult result = expect_solved(rows);
  ASSERT_GE(result.levels.size(), 2U);
  EXPECT_GT(result.levels[1].rows, hub / 11);
  EXPECT_LE(result.iterations, 20);
}

TEST_F(SolveStructure, WavesGoStraightToFactors) {
  const SolveResult result = expect_solved(shifted(plate(100), -0.5));
  EXPECT_EQ(result.preconditioner, Preconditioner::direct);
  EXPECT_TRUE(result.iterations <= 2 && result.notes.size() == 1) << result.notes.back();
}

class SolveHints : public testing::Test {
 protected:
  static constexpr int side = 13;

  SolveResult solve(const Matrix& matrix, const MultigridHints& hints) {
    const Vector b = make_vector(context, "kaon::test", matrix.row_partition(), 1);
    return Solver(context, matrix, {}, hints).solve(b, make_vector(context, "kaon::test", b.partition()));
  }

  /// The nodes' coordinates, of which every `stride`-th is taken.
  MultigridHints modes_for(const Matrix& matrix, int stride) {
    constexpr int nodes = side * side * side;
    std::vector<Vector> coordinates;
    for (const int divisor : {1, side, side * side}) {
      std::vector<double> along(nodes);
      for (int node = 0; node < nodes; ++node) along[node] = (node * stride % nodes / divisor) % side;
      coordinates.push_back(distribute(context, Partition::even(context.communicator(), nodes), along));
    }
    return rigid_body_hints(context, matrix.row_partition(), coordinates);
  }

  Context context;
  Matrix by_node = load_matrix(context, "elasticity:13");
};

TEST_F(SolveHints, RowsOrderedByComponentAreFound) {
  const SolveResult expected = solve(by_node, modes_for(by_node, 1));
  EXPECT_TRUE(expected.warnings.empty() && !mentions(expected, "by component"));
  // Interleaving with the number of nodes as the block size is the inverse of interleaving with 3.
  const Matrix by_component = order_by_node(context, by_node.row_partition(), side * side * side).of(by_node);
  const SolveResult result = solve(by_component, modes_for(by_component, 1));
  EXPECT_TRUE(result.converged() && result.warnings.empty() && mentions(result, "by component"));
  EXPECT_LE(result.iterations, expected.iterations + 2);
  EXPECT_LE(solve(by_component, {3}).iterations, solve(by_node, {3}).iterations + 2);
  EXPECT_TRUE(mentions(solve(by_component, {}), "by component"));
}

TEST_F(SolveHints, TheOrderByComponentCostsNoIterations) {
  // A plane truss with an even number of nodes, whose rows could as well be cut into four or six runs. Its stiff bars
  // along one axis leave little misfit even to vectors in the wrong order.
  constexpr int columns = 60, nodes = columns * 30;
  const auto truss = [&](bool is_by_component, double stiffness) {
    const auto place = [&](int node, int axis) { return is_by_component ? axis * nodes + node : 2 * node + axis; };
    PlainRows rows(std::size_t{2} * nodes);
    const auto add_bar = [&](int from, int x, int y, double weight) {
      const int to = from + x + columns * y, along[] = {x, y};
      if (from % columns + x >= columns || to < 0 || to >= nodes) return;
      for (int pair = 0; pair < 4; ++pair) {
        const int row_axis = pair / 2, column_axis = pair % 2;
        const double value = weight * along[row_axis] * along[column_axis];
        for (const int one : {from, to}) {
          for (const int other : {from, to})
            rows[place(one, row_axis)][place(other, column_axis)] += one == other ? value : -value;
        }
      }
    };
    for (int node = 0; node < nodes; ++node) {
      add_bar(node, 1, 0, 1);
      add_bar(node, 0, 1, stiffness);
      for (const int y : {-1, 1}) add_bar(node, 1, y, 0.5);
      for (int axis = 0; axis < 2 && node % columns == 0; ++axis) rows[place(node, axis)][place(node, axis)] += 1;
    }
    return distribute(context, lopsided(context.communicator(), std::ssize(rows)), rows);
  };
  std::vector<double> x(nodes), y(nodes);
  for (int node = 0; node < nodes; ++node) x[node] = node % columns, y[node] = (node - x[node]) / columns;
  const Partition of_nodes = Partition::even(context.communicator(), nodes);
  for (const double stiffness : {1, 30}) {
    const Matrix interleaved = truss(false, stiffness), by_component = truss(true, stiffness);
    const MultigridHints modes = rigid_body_hints(context, interleaved.row_partition(),
                                                  {distribute(context, of_nodes, x), distribute(context, of_nodes, y)});
    for (const MultigridHints& hints : {MultigridHints{}, MultigridHints{2}, modes}) {
      const SolveResult result = solve(by_component, hints);
      EXPECT_TRUE(result.converged() && result.warnings.empty() && mentions(result, "by component"));
      EXPECT_TRUE(mentions(result, "2 unknowns a node"));
      EXPECT_LE(result.iterations, 2 + solve(interleaved, hints).iterations * 5 / 4);
    }
  }
}

TEST_F(SolveHints, ShuffledComponentsAreCoarsenedApart) {
  const Partition& rows = by_node.row_partition();
  const std::vector<int> order = random_order(rows.global_size());
  const Reordering shuffle(context, rows, {order.begin() + rows.owned().begin, order.begin() + rows.owned().end});
  std::vector<double> components(order.size());
  for (std::size_t row = 0; row < order.size(); ++row) components[row] = order[row] % 3;
  const SolveResult result = solve(shuffle.of(by_node), {.fields = distribute(context, rows, components)});
  EXPECT_TRUE(result.converged() && mentions(result, "on each field"));
  EXPECT_EQ(result.preconditioner, Preconditioner::amg);
  EXPECT_LE(result.iterations, 50);
}

TEST_F(SolveHints, CoordinatesInAnotherOrderAreDropped) {
  const SolveResult result = solve(by_node, modes_for(by_node, 1000));
  EXPECT_TRUE(result.converged() && mentions(result, "does without them"));
  EXPECT_LE(result.iterations, solve(by_node, {3}).iterations + 2);
}

}  // namespace
}  // namespace kaon::detail
