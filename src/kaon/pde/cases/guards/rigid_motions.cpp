#include "kaon/pde/cases/guards/rigid_motions.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "kaon/pde/mesh/place_name.hpp"

namespace kaon::detail {
namespace {

using Motion = RigidMotions::Motion;
constexpr std::size_t all_motions = 6;
constexpr std::size_t matrix_size = all_motions * all_motions;

double dot(const Motion& a, const Motion& b) { return std::inner_product(a.begin(), a.end(), b.begin(), 0.0); }

Motion times(const double* matrix, const Motion& motion) {
  Motion product{};
  for (std::size_t entry = 0; entry < matrix_size; ++entry)
    product[entry / all_motions] += matrix[entry] * motion[entry % all_motions];
  return product;
}

/// A step of Gram-Schmidt, in the inner product of a symmetric matrix in which `basis` is orthonormal.
Motion orthogonalised(Motion motion, const std::vector<Motion>& basis, const double* matrix) {
  for (const Motion& other : basis) {
    const double shared = dot(other, times(matrix, motion));
    for (std::size_t at = 0; at < all_motions; ++at) motion[at] -= shared * other[at];
  }
  return motion;
}

Motion normalised(Motion motion, const double* matrix) {
  const double length = std::sqrt(dot(motion, times(matrix, motion)));
  for (double& entry : motion) entry /= length;
  return motion;
}

/// `constraints` gives the square of a motion summed over the fixed unknowns. Translations come first, so that each
/// rotation is taken about the axis that moves the supports least.
std::vector<Motion> null_space(const double* constraints, int components) {
  const std::vector<int> candidates[] = {{0}, {0, 1, 5}, {0, 1, 2, 3, 4, 5}};
  const double scale = *std::max_element(constraints, constraints + matrix_size);
  std::vector<Motion> held;
  std::vector<Motion> free;
  for (const int candidate : candidates[components - 1]) {
    Motion motion{};
    motion[candidate] = 1;
    motion = orthogonalised(orthogonalised(motion, held, constraints), held, constraints);
    if (dot(motion, times(constraints, motion)) > 1e-12 * scale * dot(motion, motion)) {
      held.push_back(normalised(motion, constraints));
    } else {
      free.push_back(motion);
    }
  }
  return free;
}

double radius_of(const RigidMotions::Part& part) {
  return 0.5 * std::hypot(part.high[0] - part.low[0], part.high[1] - part.low[1], part.high[2] - part.low[2]);
}

}  // namespace

RigidMotions::RigidMotions(const Communicator& ranks, int dimension, int components, int parts,
                           std::vector<PartNode> nodes)
    : ranks_(ranks), dimension_(dimension), components_(components), nodes_(std::move(nodes)), parts_(parts) {
  // The highest coordinates, and the highest negated ones.
  std::vector<double> maxima(6 * parts_.size(), -HUGE_VAL);
  for (const PartNode& node : nodes_) {
    for (int side = 0; side < 6; ++side) {
      double& maximum = maxima[6 * node.part + side];
      maximum = std::max(maximum, side < 3 ? node.place[side] : -node.place[side - 3]);
    }
  }
  ranks.reduce_in_place(std::span(maxima), MPI_MAX);
  for (std::size_t entry = 0; entry < 3 * parts_.size(); ++entry) {
    parts_[entry / 3].high[entry % 3] = maxima[entry / 3 * 6 + entry % 3];
    parts_[entry / 3].low[entry % 3] = -maxima[entry / 3 * 6 + 3 + entry % 3];
  }
  std::vector<double> constraints = products([](const PartNode& node, int c) { return node.is_fixed[c] ? 1 : 0; });
  add_periodic_ties(constraints);
  for (std::size_t part = 0; part < parts_.size(); ++part)
    parts_[part].free = null_space(&constraints[part * matrix_size], components);
}

Motion RigidMotions::motions_at(const PartNode& node, int component) const {
  const Part& part = parts_[node.part];
  const double radius = radius_of(part);
  const auto arm = [&](int axis) { return (node.place[axis] - 0.5 * (part.low[axis] + part.high[axis])) / radius; };
  Motion motions{};
  motions[component] = 1;
  motions[3 + (component + 1) % 3] = arm((component + 2) % 3);
  motions[3 + (component + 2) % 3] = -arm((component + 1) % 3);
  return motions;
}

std::vector<double> RigidMotions::products(const std::function<double(const PartNode&, int)>& factor) const {
  std::vector<double> sums(matrix_size * parts_.size());
  for (const PartNode& node : nodes_) {
    for (int c = 0; c < components_; ++c) {
      const double weight = factor(node, c);
      if (weight == 0) continue;
      const Motion motions = motions_at(node, c);
      for (std::size_t entry = 0; entry < matrix_size; ++entry)
        sums[node.part * matrix_size + entry] += weight * motions[entry / all_motions] * motions[entry % all_motions];
    }
  }
  ranks_.reduce_in_place(std::span(sums), MPI_SUM);
  return sums;
}

void RigidMotions::add_periodic_ties(std::vector<double>& constraints) const {
  std::vector<double> sums(constraints.size());
  for (const PartNode& node : nodes_) {
    if (node.period == std::array<double, 3>{}) continue;
    PartNode image = node;
    for (int axis = 0; axis < 3; ++axis) image.place[axis] += node.period[axis];
    for (int c = 0; c < components_; ++c) {
      Motion gap = motions_at(image, c);
      std::ranges::transform(gap, motions_at(node, c), gap.begin(), std::minus());
      for (std::size_t entry = 0; entry < matrix_size; ++entry)
        sums[node.part * matrix_size + entry] += gap[entry / all_motions] * gap[entry % all_motions];
    }
  }
  ranks_.reduce_in_place(std::span(sums), MPI_SUM);
  std::ranges::transform(constraints, sums, constraints.begin(), std::plus());
}

std::string RigidMotions::name_of(const Part& part, const Motion& motion) const {
  const double* turn = &motion[3];
  const double speed = std::hypot(turn[0], turn[1], turn[2]);
  if (speed == 0) return fmt::format("move along {}", "xyz"[std::ranges::max_element(motion) - motion.begin()]);
  const auto tidy = [](double value, double scale) { return std::abs(value) < 1e-7 * scale ? 0 : value; };
  double point[3];
  double direction[3];
  for (int axis = 0; axis < 3; ++axis) {
    const double cross = turn[(axis + 1) % 3] * motion[(axis + 2) % 3] - turn[(axis + 2) % 3] * motion[(axis + 1) % 3];
    point[axis] =
        tidy(0.5 * (part.low[axis] + part.high[axis]) + radius_of(part) * cross / (speed * speed), radius_of(part));
    direction[axis] = tidy(turn[axis] / speed, 1);
  }
  if (dimension_ == 2) return "turn about " + place_name(point, 2);
  return fmt::format("turn about the axis along {} through {}", place_name(direction, 3), place_name(point, 3));
}

std::vector<std::vector<double>> RigidMotions::imbalances(const std::vector<double>& load) const {
  // For each motion the work, and the size of the loads times that of the displacements.
  std::vector<double> sums(2 * all_motions * parts_.size());
  for (std::size_t index = 0; index < load.size() / components_; ++index) {
    const PartNode& node = nodes_[index];
    const std::vector<Motion>& free = parts_[node.part].free;
    for (std::size_t motion = 0; motion < free.size(); ++motion) {
      double* own = &sums[2 * (all_motions * node.part + motion)];
      double force = 0;
      double shift = 0;
      for (int c = 0; c < components_; ++c) {
        const double along = dot(motions_at(node, c), free[motion]);
        own[0] += along * load[index * components_ + c];
        force = std::hypot(force, load[index * components_ + c]);
        shift = std::hypot(shift, along);
      }
      // What rests on a support that cannot move does no work, even by rounding.
      own[1] += force * std::max(shift, 1e-3);
    }
  }
  ranks_.reduce_in_place(std::span(sums), MPI_SUM);
  std::vector<std::vector<double>> shares(parts_.size());
  for (std::size_t part = 0; part < parts_.size(); ++part) {
    for (std::size_t motion = 0; motion < parts_[part].free.size(); ++motion) {
      const double* own = &sums[2 * (all_motions * part + motion)];
      shares[part].push_back(own[1] > 0 ? std::abs(own[0]) / own[1] : 0);
    }
  }
  return shares;
}

void RigidMotions::project(std::vector<double>& values, bool are_loads) const {
  const std::vector<double> inertia = products([](const PartNode& node, int) { return node.weight; });
  std::vector<double> moments(all_motions * parts_.size());
  for (std::size_t unknown = 0; unknown < values.size(); ++unknown) {
    const PartNode& node = nodes_[unknown / components_];
    const Motion motions = motions_at(node, static_cast<int>(unknown % components_));
    for (std::size_t at = 0; at < all_motions; ++at)
      moments[all_motions * node.part + at] += (are_loads ? 1 : node.weight) * values[unknown] * motions[at];
  }
  ranks_.reduce_in_place(std::span(moments), MPI_SUM);

  std::vector<Motion> found(parts_.size());
  for (std::size_t part = 0; part < parts_.size(); ++part) {
    const double* matrix = &inertia[part * matrix_size];
    std::vector<Motion> basis;
    for (const Motion& motion : parts_[part].free) {
      const Motion& unit = basis.emplace_back(normalised(orthogonalised(motion, basis, matrix), matrix));
      const double amount = std::inner_product(unit.begin(), unit.end(), &moments[all_motions * part], 0.0);
      for (std::size_t at = 0; at < all_motions; ++at) found[part][at] += amount * unit[at];
    }
  }
  for (std::size_t unknown = 0; unknown < values.size(); ++unknown) {
    const PartNode& node = nodes_[unknown / components_];
    const auto component = static_cast<int>(unknown % components_);
    if (!node.is_fixed[component])
      values[unknown] -= (are_loads ? node.weight : 1) * dot(motions_at(node, component), found[node.part]);
  }
}

}  // namespace kaon::detail
