#include "kaon/pde/element/basis_table.hpp"

namespace kaon::detail {

BasisTable::BasisTable(Context& context, int dimension, int order, const std::vector<ReferencePoint>& points,
                       std::vector<double> weights) {
  const LagrangeBasis basis(dimension, order);
  std::vector<double> numbers = std::move(weights);
  for (const ReferencePoint& point : points) numbers.insert(numbers.end(), point.begin(), point.end());
  const std::vector<double> shapes = basis.shapes(points);
  numbers.insert(numbers.end(), shapes.begin(), shapes.end());
  numbers_ = upload(context, "kaon::element::basis", numbers);
  const double* first = numbers_.data();
  view_ = {static_cast<int>(points.size()), basis.size(), dimension + 1,
           first + points.size(),           first,        first + 4 * points.size()};
}

BasisTable::BasisTable(Context& context, int dimension, int order, int degree)
    : BasisTable(context, dimension, order, Quadrature(dimension, degree).points,
                 Quadrature(dimension, degree).weights) {}

BasisTable BasisTable::on_faces(Context& context, int dimension, int order, int degree) {
  const Quadrature rule(dimension - 1, degree);
  std::vector<ReferencePoint> points;
  std::vector<double> weights;
  for (int face = 0; face <= dimension; ++face) {
    for (const ReferencePoint& point : rule.points) points.push_back(on_face(dimension, face, point));
    weights.insert(weights.end(), rule.weights.begin(), rule.weights.end());
  }
  return {context, dimension, order, points, weights};
}

BasisTable BasisTable::at_nodes_of_faces(Context& context, int dimension, int order) {
  // Just inside the face, so that a formula which jumps at its rim has the face's own value.
  constexpr double inset = 1e-10;
  std::vector<ReferencePoint> points;
  std::vector<double> weights;
  for (int face = 0; face <= dimension; ++face) {
    for (ReferencePoint node : LagrangeBasis(dimension - 1, order).nodes()) {
      const bool is_vertex = node[0] != 0.5 && node[1] != 0.5;
      const double at_vertex = order == 1 ? 1.0 / dimension : dimension == 2 ? 1.0 / 6 : 0;
      weights.push_back(is_vertex ? at_vertex : dimension == 2 ? 2.0 / 3 : 1.0 / 3);
      for (int axis = 0; axis + 1 < dimension; ++axis) node[axis] += inset * (1.0 / dimension - node[axis]);
      points.push_back(on_face(dimension, face, node));
    }
  }
  return {context, dimension, order, points, weights};
}

BasisTable BasisTable::at_nodes(Context& context, int dimension, int order, int of_order) {
  const std::vector<ReferencePoint> points = LagrangeBasis(dimension, of_order).nodes();
  return {context, dimension, order, points, std::vector<double>(points.size())};
}

}  // namespace kaon::detail
