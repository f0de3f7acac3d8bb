#pragma once

#include <array>
#include <string>
#include <string_view>

#include "kaon/core/index.hpp"

namespace kaon {

/// An interval, rectangle or cuboid with evenly spaced points.
struct Box {
  /// Side 2 * axis is that axis's lower end, and the next side its upper end.
  static constexpr std::array<std::string_view, 6> side_names = {"xmin", "xmax", "ymin", "ymax", "zmin", "zmax"};

  /// The boundary included; 1 along the axes that it lacks.
  std::array<int, 3> points = {1, 1, 1};
  std::array<double, 3> origin = {0, 0, 0};
  std::array<double, 3> size = {1, 1, 1};

  int dimension() const { return points[2] > 1 ? 3 : points[1] > 1 ? 2 : 1; }
  double spacing(int axis) const { return size[axis] / std::max(1, points[axis] - 1); }
  double point_count() const { return static_cast<double>(points[0]) * points[1] * points[2]; }
  double measure() const;
  /// With each interval halved `times` times.
  Box refined(int times) const;
  /// Such as "65x65".
  std::string name() const;
};

/// The unit box with the points of "65", "65x65" or "65x65x65".
Box parse_grid(std::string_view text);

/// Refuses fewer than two points along an axis, and sizes that are not positive.
void validate(const Box& box);

}  // namespace kaon
