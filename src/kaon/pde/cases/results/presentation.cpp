#include "kaon/pde/cases/results/presentation.hpp"

#include "kaon/core/launch.hpp"

namespace kaon::detail {
namespace {

/// A vector needs three components for ParaView to draw it.
VtkPiece::PointField take_components(const VtkPiece::PointField& all, const std::string& name, int first, int count) {
  VtkPiece::PointField field{name, count == 1 ? 1 : 3};
  for (std::size_t at = first; at < all.values.size(); at += all.components) {
    for (int c = 0; c < field.components; ++c) field.values.push_back(c < count ? all.values[at + c] : 0);
  }
  return field;
}

std::vector<VtkPiece::PointField> gas_fields(const VtkPiece::PointField& state, const Case& problem) {
  const auto density = take_components(state, "density", 0, 1);
  auto velocity = take_components(state, "velocity", 1, problem.dimension);
  auto pressure = take_components(state, "pressure", problem.dimension + 1, 1);
  for (std::size_t at = 0; at < velocity.values.size(); ++at) {
    const double momentum = velocity.values[at];
    velocity.values[at] /= density.values[at / 3];
    pressure.values[at / 3] -= 0.5 * momentum * velocity.values[at];
  }
  for (double& value : pressure.values) value *= problem.gamma - 1;
  return {density, velocity, pressure};
}

}  // namespace

VtkPiece presented(VtkPiece piece, const Case& problem) {
  if (problem.equation == Equation::elasticity)
    piece.fields[0] = take_components(piece.fields[0], "u", 0, problem.dimension);
  if (problem.equation == Equation::euler) piece.fields = gas_fields(piece.fields[0], problem);
  return piece;
}

Interval presented_range(Context& context, const Vector& u, const Case& problem) {
  const int components = problem.components();
  const int length = problem.equation == Equation::elasticity ? problem.dimension : 1;
  const double* values = u.data();
  using Range = Kokkos::MinMax<double>;
  const auto widen = KOKKOS_LAMBDA(LocalIndex node, Range::value_type & range) {
    const double* own = values + std::ptrdiff_t{node} * components;
    double value = own[0];
    for (int c = 1; c < length; ++c) value = std::hypot(value, own[c]);
    range.min_val = math::min(range.min_val, value);
    range.max_val = math::max(range.max_val, value);
  };
  const auto range =
      reduce_each<Range>(context, {"kaon::case::extremes", u.owned_bytes()}, u.local_size() / components, widen);
  return {context.communicator().min(range.min_val), context.communicator().max(range.max_val)};
}

}  // namespace kaon::detail
