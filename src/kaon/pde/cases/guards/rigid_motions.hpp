#pragma once

// The motions that the supports of each part leave free: translations and rotations of a solid, or a constant added to
// a scalar. They are the null space of the equations, which have a solution only if the loads do no work on them.

#include <array>
#include <string>
#include <vector>

#include "kaon/core/communicator.hpp"

namespace kaon::detail {

struct PartNode {
  std::array<double, 3> place{};
  /// The measure that it stands for.
  double weight = 0;
  int part = 0;
  std::array<bool, 3> is_fixed{};
  /// If not zero, the step to a periodic image of it, which must move alike.
  std::array<double, 3> period{};
};

/// A vector holds the components of the first nodes in turn. Any further nodes serve only as supports. Construction,
/// and every member that takes a vector, is collective.
class RigidMotions {
 public:
  RigidMotions(const Communicator& ranks, int dimension, int components, int parts, std::vector<PartNode> nodes);

  /// Three translations, and three rotations about the part's centre, in radians times its radius.
  using Motion = std::array<double, 6>;

  struct Part {
    std::array<double, 3> low{};
    std::array<double, 3> high{};
    std::vector<Motion> free;
  };
  const std::vector<Part>& parts() const { return parts_; }

  /// Such as "move along x" or "turn about (0, 0)".
  std::string name_of(const Part& part, const Motion& motion) const;

  /// For each part and each of its free motions, the work of the loads as a share of their total size.
  std::vector<std::vector<double>> imbalances(const std::vector<double>& load) const;

  /// Subtracts from the loads the inertial forces of the free motions that they would start (inertia relief).
  void balance(std::vector<double>& load) const { project(load, true); }
  /// Leaves the solution that has no free motion on average.
  void remove_from(std::vector<double>& solution) const { project(solution, false); }

 private:
  /// What each of the six motions does to one component of a node.
  Motion motions_at(const PartNode& node, int component) const;
  /// For each part, the sum over unknowns of factor(node, component) times the outer product of motions_at().
  std::vector<double> products(const std::function<double(const PartNode&, int)>& factor) const;
  /// Adds to those sums the same for the differences between periodic images.
  void add_periodic_ties(std::vector<double>& constraints) const;
  void project(std::vector<double>& values, bool are_loads) const;

  const Communicator& ranks_;
  int dimension_;
  int components_;
  std::vector<PartNode> nodes_;
  std::vector<Part> parts_;
};

}  // namespace kaon::detail
