#pragma once

// Gmsh's MSH 2.2, 4.1 and 4.2, as text or binary, read from front to back on one rank.

#include <array>
#include <functional>
#include <map>
#include <set>
#include <vector>

#include "kaon/core/io/input_file.hpp"

namespace kaon::detail {

struct GmshItem {
  static constexpr int node = -1;

  /// `node`, or 1 to 3 for a line, triangle or tetrahedron.
  int dimension = node;
  /// An element's set of physical groups, and its geometric entity counted from 0.
  int groups = 0;
  int entity = 0;
  int order = 1;
  GlobalIndex tag = 0;
  /// The corners, and at second order a node on each edge.
  std::array<GlobalIndex, 10> nodes{};
  std::array<double, 3> position{};

  int node_count() const { return order == 1 ? dimension + 1 : (dimension + 1) * (dimension + 2) / 2; }
};

/// The distinct sets of physical groups that elements belong to, numbered from the empty one.
class GroupSets {
 public:
  /// A dimension and a tag.
  using Group = std::pair<int, GlobalIndex>;

  GroupSets() { number_of({}); }
  int number_of(const std::set<Group>& groups);
  int unite(int first, int second);
  const std::vector<std::set<Group>>& sets() const { return sets_; }

 private:
  std::vector<std::set<Group>> sets_;
  std::map<std::set<Group>, int> numbers_;
};

struct GmshSummary {
  GroupSets groups;
  std::map<GroupSets::Group, std::string> names;
  int entities = 0;
  /// Whether $Periodic joins any entities.
  bool is_periodic = false;
  /// The nodes that it pairs.
  std::vector<std::array<GlobalIndex, 2>> periodic_pairs;
};

/// Gives `take` each node and element, with the share of its section that came before it.
GmshSummary parse_gmsh(InputFile& file, const std::function<void(const GmshItem&, double)>& take);

}  // namespace kaon::detail
