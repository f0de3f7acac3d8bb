#include <numeric>

#include "bindings/c_rows.hpp"

namespace kaon::detail {
namespace {

using Numbers = std::vector<double>;

double inner_product_of(const Numbers& x, const Numbers& y) {
  return std::inner_product(x.begin(), x.end(), y.begin(), 0.0);
}

Numbers combination(Numbers x, double factor, const Numbers& y) {
  for (std::size_t row = 0; row < x.size(); ++row) x[row] += factor * y[row];
  return x;
}

class BindingsCPreconditioner : public CRows {
 protected:
  BindingsCPreconditioner() { set("role", "preconditioner"); }

  int set_up(const test::PlainRows& rows) {
    take_share(matrix = rows);
    return kaon_solver_set_up(solver, count(), offsets.data(), columns.data(), values.data(), 0);
  }
  int set_values(const test::PlainRows& rows) {
    take_share(matrix = rows);
    return kaon_solver_set_values(solver, values.data());
  }

  Numbers apply(const Numbers& r) {
    Numbers z(r.size(), 0);
    std::fill_n(z.begin() + mine.begin, count(), NAN);
    EXPECT_TRUE(succeeds(kaon_solver_precondition(solver, r.data() + mine.begin, z.data() + mine.begin)));
    context.communicator().reduce_in_place(std::span(z), MPI_SUM);
    return z;
  }

  bool says(const std::string& words) {
    const char* text = "";
    EXPECT_TRUE(succeeds(kaon_solver_describe(solver, &text)));
    return std::string(text).find(words) != std::string::npos;
  }

  /// Single precision or an inner iteration would miss these bounds by far.
  void expect_linear(bool is_symmetric_and_positive) {
    const Numbers u = test::random_values(matrix.size(), 1), v = test::random_values(matrix.size(), 2);
    const Numbers of_u = apply(u), of_v = apply(v);
    const Numbers defect = combination(apply(combination(u, 0.3, v)), -1, combination(of_u, 0.3, of_v));
    EXPECT_LT(inner_product_of(defect, defect), 1e-22 * inner_product_of(of_u, of_u));
    if (!is_symmetric_and_positive) return;
    EXPECT_GT(inner_product_of(u, of_u), 0);
    EXPECT_NEAR(inner_product_of(v, of_u), inner_product_of(u, of_v), 1e-11 * inner_product_of(u, of_u));
  }

  /// Of GCR, which is GMRES in few lines, to a true residual of 1e-8.
  int iterations() {
    Numbers r = test::multiply(matrix, test::random_values(matrix.size(), 3));
    const double start = inner_product_of(r, r);
    std::vector<Numbers> images;
    while (!(inner_product_of(r, r) < 1e-16 * start) && images.size() < 100) {
      Numbers image = test::multiply(matrix, apply(r));
      for (const Numbers& old : images)
        image = combination(image, -inner_product_of(image, old) / inner_product_of(old, old), old);
      r = combination(r, -inner_product_of(r, image) / inner_product_of(image, image), image);
      images.push_back(image);
    }
    return static_cast<int>(images.size());
  }

  test::PlainRows matrix;
};

TEST_F(BindingsCPreconditioner, IsSymmetricAndPositiveForCg) {
  set("method", "cg");
  for (const char* kind : {"auto", "ilu", "jacobi", "chebyshev", "direct"}) {
    SCOPED_TRACE(kind);
    set("pc", kind);
    for (const double sign : {1, -1}) {
      ASSERT_TRUE(succeeds(set_up(test::scaled(test::plate(50), sign))));
      expect_linear(true);
    }
  }
  set("pc", "auto");
  ASSERT_TRUE(succeeds(set_up(test::plate(50, 0))));
  expect_linear(true);
  EXPECT_LT(iterations(), 15);
}

TEST_F(BindingsCPreconditioner, IsPositiveForMinresWhateverTheMatrixSigns) {
  set("method", "minres");
  for (const test::PlainRows& rows :
       {test::scaled(test::plate(40), -1), test::Flow{30}.rows(), test::shifted(test::plate(40), -1)}) {
    ASSERT_TRUE(succeeds(set_up(rows)));
    expect_linear(true);
  }
}

TEST_F(BindingsCPreconditioner, ChoosesForAMethodThatCannotMoveOn) {
  const std::tuple<test::PlainRows, const char*, int> cases[] = {
      {test::windy_plate(50, 0.5), "Chose multigrid", 20},
      {test::Flow{30}.rows(), "Chose a block", 50},
      {test::Flow{30, 1, 0, 2}.rows(), "Chose a block", 60},
      {test::shifted(test::plate(40), -1), "Chose a direct", 3}};
  for (const auto& [rows, choice, most] : cases) {
    SCOPED_TRACE(choice);
    ASSERT_TRUE(succeeds(set_up(rows)));
    EXPECT_TRUE(says(choice));
    expect_linear(false);
    EXPECT_LE(iterations(), most);
  }
}

TEST_F(BindingsCPreconditioner, TakesEdges) {
  const test::EdgeGrid grid(8);
  take_share(grid.gradient);
  Numbers points;
  for (int node = 0; node < grid.nodes() && context.communicator().is_root(); ++node) {
    for (const auto& axis : grid.coordinates) points.push_back(axis[node]);
  }
  ASSERT_TRUE(succeeds(kaon_solver_set_coordinates(solver, static_cast<int>(points.size() / 3), 3, points.data())));
  ASSERT_TRUE(succeeds(kaon_solver_set_edges(solver, count(), columns.data(), 0)));
  ASSERT_TRUE(succeeds(set_up(grid.rows([](double) { return 1; }))));
  expect_linear(true);
  EXPECT_LT(iterations(), 20);
}

TEST_F(BindingsCPreconditioner, ReordersComponentsAndNodesThatRanksSplit) {
  const test::PlainRows scalar = test::plate(41);
  const GlobalIndex nodes = std::ssize(scalar);
  for (const bool is_by_component : {false, true}) {
    SCOPED_TRACE(is_by_component);
    const auto place = [&](GlobalIndex node, int part) {
      return is_by_component ? part * nodes + node : 2 * node + part;
    };
    test::PlainRows rows(2 * nodes);
    for (GlobalIndex node = 0; node < nodes; ++node) {
      for (const auto& [other, value] : scalar[node]) {
        for (int pair = 0; pair < 4; ++pair)
          rows[place(node, pair / 2)][place(other, pair % 2)] = pair / 2 == pair % 2 ? value : 0.8 * value;
      }
    }
    ASSERT_TRUE(succeeds(set_up(rows)));
    EXPECT_TRUE(says("Block size 2"));
    expect_linear(true);
    EXPECT_LT(iterations(), 25);
  }
}

TEST_F(BindingsCPreconditioner, SolvesDirichletAndEmptyRowsApart) {
  test::PlainRows rows = test::scaled(test::plate(50), -1);
  for (int row = 0; row < 50; ++row) rows[row] = {{row, 4}};
  rows.emplace_back();
  ASSERT_TRUE(succeeds(set_up(rows)));
  EXPECT_TRUE(says("Chose multigrid in double"));
  const Numbers z = apply(Numbers(rows.size(), 1));
  EXPECT_EQ(z[7], 0.25);
  EXPECT_NE(z.back(), 0);
  expect_linear(false);
  EXPECT_LT(iterations(), 15);
}

TEST_F(BindingsCPreconditioner, KeepsItsAggregatesOnlyWhileTheySuit) {
  const test::PlainRows plate = test::plate(50);
  ASSERT_TRUE(succeeds(set_up(plate)));
  ASSERT_TRUE(succeeds(set_values(test::scaled(test::shifted(plate, 0.1), 1e5))));
  EXPECT_TRUE(says("1 from the start, 1 for new values"));
  EXPECT_LT(iterations(), 15);
  test::PlainRows layered = plate;
  for (int row = 50; row < 2500; ++row) test::link(layered, row, row - 50, 1e4);
  ASSERT_TRUE(succeeds(set_values(layered)));
  EXPECT_TRUE(says("2 from the start"));
  EXPECT_LT(iterations(), 20);
  set("reuse", "false");
  ASSERT_TRUE(succeeds(set_values(layered)));
  ASSERT_TRUE(succeeds(set_values(layered)));
  EXPECT_TRUE(says("4 from the start, 1 for new values"));
}

TEST_F(BindingsCPreconditioner, RefusesWhatIsNoFixedMap) {
  Numbers r(300, 1), z(300);
  const test::PlainRows flow = test::Flow{10}.rows();
  EXPECT_TRUE(is_refused(kaon_solver_precondition(solver, r.data(), z.data()), "set it up first"));
  ASSERT_TRUE(succeeds(set_up(flow)));
  EXPECT_TRUE(is_refused(kaon_solver_precondition(solver, r.data(), r.data()), "overlap"));
  EXPECT_TRUE(is_refused(kaon_solver_precondition(solver, r.data(), nullptr), "missing"));
  EXPECT_TRUE(is_refused(kaon_solver_solve(solver, r.data(), z.data(), nullptr, nullptr), "role = solver"));
  set("pc", "jacobi");
  EXPECT_TRUE(is_refused(kaon_solver_precondition(solver, r.data(), z.data()), "zero on the diagonal of row 201"));
  set("pc", "block");
  set("primal.method", "cg");
  EXPECT_TRUE(is_refused(set_up(flow), "primal cannot iterate"));
  set("role", "solver");
  EXPECT_TRUE(is_refused(kaon_solver_precondition(solver, r.data(), z.data()), "role = preconditioner"));
}

}  // namespace
}  // namespace kaon::detail
