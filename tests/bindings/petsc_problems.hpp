#pragma once

// Small systems for the PETSc plug-in's tests, which every rank knows whole.

#include <cmath>
#include <map>
#include <vector>

namespace kaon::detail::test {

using Entries = std::vector<std::map<int, double>>;

/// Adds weight * v v^T.
inline void add_square(Entries& rows, double weight, const std::map<int, double>& v) {
  for (const auto& [row, left] : v) {
    for (const auto& [column, right] : v) rows[row][column] += weight * left * right;
  }
}

/// Five points on a square, held at its first row of points by `hold`. With none it is singular.
inline Entries membrane(int side, double hold = 1, double wind = 0) {
  Entries rows(std::size_t{1} * side * side);
  for (int point = 0; point < side * side; ++point) {
    if (point % side > 0) add_square(rows, 1, {{point, 1}, {point - 1, -1}});
    if (point >= side) add_square(rows, 1, {{point, 1}, {point - side, -1}});
    if (point >= side) rows[point][point - side] -= wind;
    rows[point][point] += (point < side ? hold : 0) + wind;
  }
  return rows;
}

enum class Columns { kept, removed };

/// That membrane, in which the first point of each row of points has only this diagonal entry.
inline Entries fixed_on_one_side(int side, double diagonal, Columns columns) {
  Entries rows = membrane(side, 0);
  for (int row = 0; row < side * side; row += side) {
    rows[row] = {{row, diagonal}};
    if (columns == Columns::removed) rows[row + 1].erase(row);
  }
  return rows;
}

/// A cantilever of springs between the neighbours on a unit grid, clamped at x = 0. Nodes run along x first.
inline Entries truss(int length, int height) {
  Entries rows(std::size_t{2} * length * height);
  for (int node = 0; node < length * height; ++node) {
    for (const auto& [dx, dy] : {std::pair(1, 0), {0, 1}, {1, 1}, {-1, 1}}) {
      const int x = node % length + dx, y = node / length + dy, other = x + length * y;
      if (x < 0 || x >= length || y >= height) continue;
      add_square(rows, 1, {{2 * node, dx}, {2 * node + 1, dy}, {2 * other, -dx}, {2 * other + 1, -dy}});
    }
    if (node % length == 0) add_square(rows, 1, {{2 * node, 1}}), add_square(rows, 1, {{2 * node + 1, 1}});
  }
  return rows;
}

/// A row for each edge of a square grid of nodes: those along x, and then those along y.
inline Entries grid_gradient(int side) {
  Entries rows;
  for (const int step : {1, side}) {
    for (int node = 0; node < side * side; ++node) {
      if (node / step % side + 1 < side) rows.push_back({{node, -1}, {node + step, 1}});
    }
  }
  return rows;
}

/// curl curl + 1 on those edges, in the unit square.
inline Entries grid_curl_curl(int side) {
  const int along_x = side * (side - 1);
  Entries rows(std::size_t{2} * along_x);
  for (int cell = 0; cell < (side - 1) * (side - 1); ++cell) {
    const int left = along_x + cell + cell / (side - 1);
    add_square(rows, 1, {{cell, 1}, {left + 1, 1}, {cell + side - 1, -1}, {left, -1}});
  }
  for (int edge = 0; edge < 2 * along_x; ++edge) rows[edge][edge] += std::pow(side - 1, -2);
  return rows;
}

}  // namespace kaon::detail::test
