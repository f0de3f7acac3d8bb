#include "kaon/pde/element/quadrature.hpp"
#include "kaon/pde/mesh/adjacency.hpp"
#include "kaon/pde/mesh/nodes.hpp"
#include "support/errors.hpp"

namespace kaon::detail {
namespace {

GlobalIndex exterior_faces(Context& context, const Mesh& mesh) {
  const Adjacency adjacency(context, mesh);
  EXPECT_EQ(adjacency.overlapping_cell, -1);
  const std::vector<LocalIndex> across = download(context, adjacency.across);
  const std::vector<int> labels = download(context, mesh.facet_labels);
  GlobalIndex count = 0;
  for (LocalIndex face = 0; face < std::ssize(across); ++face) {
    EXPECT_EQ(across[face] == Adjacency::exterior, labels[face] % 2 == 1);
    EXPECT_TRUE(across[face] < 0 || across[across[face]] == face);
    count += across[face] == Adjacency::exterior ? 1 : 0;
  }
  return context.communicator().sum(count);
}

TEST(PdeMesh, RefiningABoxKeepsItsMeasureAndItsBoundary) {
  Context context;
  const Mesh rectangle = refine(context, box_mesh(context, {{4, 3, 1}, {-1, 0, 0}, {3, 0.5, 1}}), 2);
  EXPECT_NEAR(measure(context, rectangle), 1.5, 1e-13);
  EXPECT_EQ(rectangle.vertices.halo->partition().global_size(), 13 * 9);
  EXPECT_EQ(exterior_faces(context, rectangle), 2 * (12 + 8));

  const Mesh cuboid = refine(context, box_mesh(context, {{3, 2, 2}, {0, 0, 0}, {2, 3, 4}}), 2);
  EXPECT_NEAR(measure(context, cuboid), 24, 1e-12);
  EXPECT_EQ(geometric_nodes(context, cuboid, 2).halo->partition().global_size(), 17 * 9 * 9);
  EXPECT_EQ(exterior_faces(context, cuboid), 4 * (8 * 4 + 8 * 4 + 4 * 4));
}

TEST(PdeMesh, APeriodicBoxHasNoExterior) {
  Context context;
  EXPECT_EQ(exterior_faces(context, box_mesh(context, parse_grid("4x5"), true)), 0);
  EXPECT_EQ(exterior_faces(context, refine(context, box_mesh(context, parse_grid("4x4x5"), true))), 0);
}

TEST(PdeMesh, RanksMayHaveNoCells) {
  Context context;
  const Mesh square = box_mesh(context, parse_grid("2x2"));
  EXPECT_DOUBLE_EQ(measure(context, square), 1);
  EXPECT_EQ(exterior_faces(context, refine(context, square)), 8);
  EXPECT_REFUSED(square.boundary("left"), "the mesh has");
}

TEST(PdeQuadrature, IsExactUpToItsDegree) {
  for (int dimension = 1; dimension <= 3; ++dimension) {
    for (int degree = 0; degree <= 10; ++degree) {
      const Quadrature rule(dimension, degree);
      for (int first = 0; first <= degree; ++first) {
        const int last = dimension > 1 ? degree - first : 0;
        double sum = 0;
        for (int at = 0; at < rule.size(); ++at)
          sum +=
              rule.weights[at] * std::pow(rule.points[at][0], first) * std::pow(rule.points[at][dimension - 1], last);
        const double exact = std::tgamma(dimension + 1) * std::tgamma(first + 1) * std::tgamma(last + 1) /
                             std::tgamma(dimension + first + last + 1);
        EXPECT_NEAR(sum / exact, 1, 1e-13) << dimension << " dimensions, degree " << degree;
      }
    }
  }
}

}  // namespace
}  // namespace kaon::detail
