#pragma once

// Systems of several fields on staggered grids, as finite differences give them.

#include <algorithm>
#include <array>
#include <numeric>

#include "support/solving.hpp"

namespace kaon::detail::test {

/// Flow in a square of side x side cells, open on its right unless it is enclosed. The unknowns are the velocities on
/// the cells' right faces, those on their top faces, and the pressures. A velocity on a wall is fixed by its own row.
struct Flow {
  int side = 0;
  double viscosity = 1;
  /// Of Darcy's law, or the inverse of a time step.
  double drag = 0;
  /// Along x, by upwind differences.
  double wind = 0;
  bool is_enclosed = false;

  int cells() const { return side * side; }
  int velocities() const { return 2 * cells(); }

  bool is_on_wall(int velocity) const {
    const int cell = velocity % cells();
    return velocity < cells() ? is_enclosed && cell % side == side - 1 : cell / side == side - 1;
  }

  PlainRows rows() const {
    PlainRows rows(std::size_t{3} * cells());
    for (int velocity = 0; velocity < velocities(); ++velocity) {
      const int cell = velocity % cells(), x = cell % side, y = cell / side;
      rows[velocity][velocity] = drag + 4 * viscosity + wind;
      if (is_on_wall(velocity)) continue;
      const auto couple = [&](bool is_inside, int other, double weight) {
        if (is_inside && weight != 0 && !is_on_wall(other)) rows[velocity][other] = -weight;
      };
      couple(x > 0, velocity - 1, viscosity + wind);
      couple(x + 1 < side, velocity + 1, viscosity);
      couple(y > 0, velocity - side, viscosity);
      couple(y + 1 < side, velocity + side, viscosity);
      const int pressure = velocities() + cell, beyond = pressure + (velocity < cells() ? 1 : side);
      rows[velocity][pressure] = rows[pressure][velocity] = -1;
      if (velocity >= cells() || x + 1 < side) rows[velocity][beyond] = rows[beyond][velocity] = 1;
    }
    return rows;
  }

  std::vector<double> fields() const {
    std::vector<double> fields(std::size_t{3} * cells(), 0);
    std::fill(fields.begin() + velocities(), fields.end(), 1);
    return fields;
  }
};

/// Steering a plate's temperature by a source that costs `cost`: the states, the controls, and the multipliers.
inline PlainRows optimal_control(int side, double cost, double wind = 0) {
  const PlainRows equation = windy_plate(side, wind);
  const GlobalIndex size = std::ssize(equation);
  const double mass = 1.0 / static_cast<double>(size);
  PlainRows rows(3 * size);
  for (GlobalIndex point = 0; point < size; ++point) {
    const GlobalIndex control = size + point, multiplier = 2 * size + point;
    rows[point][point] = mass;
    rows[control][control] = cost * mass;
    rows[control][multiplier] = rows[multiplier][control] = -mass;
    for (const auto& [state, value] : equation[point]) rows[multiplier][state] = rows[state][multiplier] = value;
  }
  return rows;
}

/// The edges of a grid of side^3 nodes in the unit cube, with curl curl + beta on them.
class EdgeGrid {
 public:
  explicit EdgeGrid(int side) : side_(side), steps_{1, side, side * side}, edge_at_(std::size_t{3} * nodes(), -1) {
    for (int node = 0; node < nodes(); ++node) {
      for (int axis = 0; axis < 3; ++axis) {
        coordinates[axis].push_back(place(node, axis) / (side - 1.0));
        if (place(node, axis) + 1 == side) continue;
        edge_at_[3 * node + axis] = static_cast<int>(gradient.size());
        gradient.push_back({{node, -1}, {node + steps_[axis], 1}});
      }
    }
  }

  int nodes() const { return side_ * side_ * side_; }

  /// `beta` is a function of x.
  template <class Coefficient>
  PlainRows rows(const Coefficient& beta) const {
    PlainRows rows(gradient.size());
    for (int node = 0; node < nodes(); ++node) {
      for (int axis = 0; axis < 3; ++axis) {
        const int edge = edge_at_[3 * node + axis], next = (axis + 1) % 3;
        if (edge < 0) continue;
        rows[edge][edge] += beta(coordinates[0][node]) / std::pow(side_ - 1, 2);
        if (place(node, next) + 1 == side_) continue;
        const std::pair<int, double> round_face[] = {{edge, 1},
                                                     {edge_at_[3 * (node + steps_[axis]) + next], 1},
                                                     {edge_at_[3 * (node + steps_[next]) + axis], -1},
                                                     {edge_at_[3 * node + next], -1}};
        for (const auto& [row, row_sign] : round_face) {
          for (const auto& [column, column_sign] : round_face) rows[row][column] += row_sign * column_sign;
        }
      }
    }
    return rows;
  }

  MultigridHints hints(Context& context) const {
    const Partition edges = lopsided(context.communicator(), std::ssize(gradient));
    const Partition points = Partition::even(context.communicator(), nodes());
    MultigridHints hints{.gradient = distribute(context, edges, points, gradient)};
    for (const std::vector<double>& axis : coordinates) hints.coordinates.push_back(distribute(context, points, axis));
    return hints;
  }

  PlainRows gradient;
  std::array<std::vector<double>, 3> coordinates;

 private:
  int place(int node, int axis) const { return node / steps_[axis] % side_; }

  int side_;
  std::array<int, 3> steps_;
  std::vector<int> edge_at_;
};

/// The same system with unknown i in place order[i].
inline PlainRows permuted(const PlainRows& rows, const std::vector<int>& order) {
  PlainRows result(rows.size());
  for (std::size_t row = 0; row < rows.size(); ++row) {
    for (const auto& [column, value] : rows[row]) result[order[row]][order[column]] = value;
  }
  return result;
}

inline std::vector<int> random_order(std::size_t size, unsigned seed = 1) {
  std::vector<int> order(size);
  std::iota(order.begin(), order.end(), 0);
  std::shuffle(order.begin(), order.end(), std::mt19937(seed));
  return order;
}

}  // namespace kaon::detail::test
