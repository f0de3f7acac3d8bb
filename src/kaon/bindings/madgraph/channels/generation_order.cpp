#include "kaon/bindings/madgraph/channels/generation_order.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "kaon/amplitude/model/built_in_models.hpp"
#include "kaon/bindings/madgraph/channels/caller_numbering.hpp"

namespace kaon::detail::madgraph {
namespace {

using amplitude::LegSet;
using TreeNode = amplitude::DiagramTree::Node;

/// Vertices compete only where they differ in one particle. The built-in models have them in the order of that one.
std::vector<int> rank_in_built_in_model(std::vector<int> codes, VertexOrder order) {
  constexpr int gluon = 21, photon = 22, z = 23, higgs = 25, pseudoscalar = 9000006;
  // Two gluons make a Higgs boson before they make a third.
  if (codes == std::vector{gluon, gluon, gluon}) codes.back() = z;
  const auto bosons = order == VertexOrder::sm ? std::array{photon, gluon, higgs, pseudoscalar, z}
                                               : std::array{gluon, photon, higgs, pseudoscalar, z};
  for (int& code : codes) {
    const auto* found = std::ranges::find(bosons, code);
    code = found != bosons.end() ? static_cast<int>(found - bosons.end()) : std::abs(code);
  }
  std::ranges::sort(codes);
  return codes;
}

/// The vertices of a part: those that keep each of its `ends` in one branch.
std::vector<const TreeNode*> nodes_between(const amplitude::DiagramTree& tree, const std::vector<LegSet>& ends) {
  const auto splits_an_end = [&](LegSet branch) {
    return std::ranges::any_of(ends, [&](LegSet end) { return (end & branch) != 0 && (end & branch) != end; });
  };
  std::vector<const TreeNode*> nodes;
  for (const TreeNode& node : tree.nodes) {
    if (std::ranges::none_of(node.branches, splits_an_end)) nodes.push_back(&node);
  }
  return nodes;
}

/// Takes out of `nodes` those that join `lines` into one more line, and adds that. Returns them by the first legs of
/// the lines that they join.
std::map<std::vector<int>, const Vertex*> peel(std::vector<const TreeNode*>& nodes, std::set<LegSet>& lines) {
  std::map<std::vector<int>, const Vertex*> round;
  const std::set<LegSet> earlier = lines;
  std::erase_if(nodes, [&](const TreeNode* node) {
    std::vector<int> first_legs;
    LegSet joined = 0;
    for (const LegSet branch : node->branches) {
      if (!earlier.contains(branch)) continue;
      first_legs.push_back(std::countr_zero(branch));
      joined |= branch;
    }
    if (first_legs.size() + 1 != node->branches.size()) return false;
    std::ranges::sort(first_legs);
    round[first_legs] = node->vertex;
    lines.insert(joined);
    return true;
  });
  return round;
}

}  // namespace

VertexOrder vertex_order_of(std::string_view model_name) {
  if (!amplitude::BuiltInModel::named(model_name)) return VertexOrder::as_listed;
  return model_name.starts_with("loop_sm") ? VertexOrder::loop_sm : VertexOrder::sm;
}

GenerationOrder::GenerationOrder(const Model& model, VertexOrder order, bool by_families) : model_(model) {
  std::map<std::pair<std::vector<int>, std::vector<int>>, int> places;
  for (const Vertex& vertex : model.vertices) {
    std::vector<int> codes;
    for (const int particle : vertex.particles)
      codes.push_back(by_families ? family_code(model.particles[particle]) : model.particles[particle].pdg);
    std::ranges::sort(codes);
    const int place = places.emplace(std::pair(codes, vertex.orders), places.size()).first->second;
    ranks_.push_back(order == VertexOrder::as_listed ? std::vector{place} : rank_in_built_in_model(codes, order));
  }
}

std::vector<int> GenerationOrder::key_of(const Process& process, const amplitude::DiagramTree& tree) const {
  std::vector<int> key;
  append_part(process, process.parts().back(), tree, key);
  return key;
}

void GenerationOrder::append_part(const Process& process, const ProcessPart& part, const amplitude::DiagramTree& tree,
                                  std::vector<int>& key) const {
  const bool is_decay = part.parent >= 0 || process.incoming() == 1;
  std::vector<LegSet> ends = part.members;
  ends.push_back(((LegSet{1} << process.legs()) - 1) ^ part.legs);
  std::vector<const TreeNode*> nodes = nodes_between(tree, ends);
  std::set<LegSet> lines(part.members.begin(), part.members.end());
  if (is_decay) lines.erase(1);
  // A last vertex comes before any further round, and a round before those that have its groups and more.
  constexpr int end_of_groups = 0;
  while (std::ssize(nodes) > (is_decay ? 0 : 1)) {
    const std::map<std::vector<int>, const Vertex*> round = peel(nodes, lines);
    for (const auto& [first_legs, vertex] : round) {
      key.push_back(static_cast<int>(first_legs.size()));
      key.insert(key.end(), first_legs.begin(), first_legs.end());
    }
    key.push_back(end_of_groups);
    for (const auto& [first_legs, vertex] : round) append_rank(vertex, key);
  }
  key.push_back(end_of_groups);
  if (!nodes.empty()) append_rank(nodes[0]->vertex, key);
  for (const LegSet member : part.members) {
    if (const ProcessPart* decay = process.decay_to(member)) append_part(process, *decay, tree, key);
  }
}

void GenerationOrder::append_rank(const Vertex* vertex, std::vector<int>& key) const {
  const std::vector<int>& rank = ranks_[vertex - model_.vertices.data()];
  key.insert(key.end(), rank.begin(), rank.end());
}

}  // namespace kaon::detail::madgraph
