#include "kaon/amplitude/table/diagram_trees.hpp"

#include <algorithm>
#include <cmath>

#include "kaon/amplitude/colour/leading_flows.hpp"

namespace kaon::detail::amplitude {

int DiagramTree::largest_vertex() const {
  std::size_t largest = 0;
  for (const Node& node : nodes) largest = std::max(largest, node.branches.size());
  return static_cast<int>(largest);
}

DiagramTree DiagramTree::operator+(DiagramTree other) const {
  other.lines.insert(other.lines.end(), lines.begin(), lines.end());
  other.nodes.insert(other.nodes.end(), nodes.begin(), nodes.end());
  return other;
}

DiagramTrees::DiagramTrees(const Process& process, std::string_view purpose)
    : process_(process), diagrams_(find_diagrams(process, false)) {
  if (const std::int64_t count = count_diagrams(process); count > most_diagrams)
    fail("{} is for processes of up to {} diagrams, and '{}' has {}", purpose, most_diagrams, process.name(), count);
  for (const Current& current : diagrams_.currents) add_trees(current);
  for (const TreeCut& cut : diagrams_.cuts) {
    const double sign = fermion_sign(process, diagrams_.currents[cut.branch].legs, diagrams_.currents[cut.rest].legs);
    for (const int branch : trees_of_[cut.branch]) {
      for (const int rest : trees_of_[cut.rest]) whole_.push_back({&cut, branch, rest, sign});
    }
  }
}

SingleDiagram::Line DiagramTrees::line_of(const Current& current) const {
  return {without_first_leg(process_, current.legs), particle_away_from_first_leg(process_, current),
          must_be_off_shell(process_, current)};
}

/// A current's own line and vertex. A large vertex joins its branches one by one, the outgoing ones first.
DiagramTree DiagramTrees::top_of(const Current& current, const Fusion& fusion) const {
  DiagramTree tree;
  if (current.has_propagator()) tree.lines.push_back(line_of(current));
  std::vector<LegSet> branches{all_legs(process_) ^ current.legs};
  for (const int operand : fusion.currents) {
    if (operand >= 0) branches.push_back(diagrams_.currents[operand].legs);
  }
  const LegSet beams = (LegSet{1} << process_.incoming()) - 1;
  std::ranges::sort(branches, {}, [&](LegSet legs) { return std::pair(legs & beams, legs); });
  LegSet joined = branches[0];
  for (int branch = 1; branch + 2 < fusion.slots(); ++branch)
    tree.lines.push_back({without_first_leg(process_, joined |= branches[branch])});
  tree.nodes.push_back({fusion.vertex, std::move(branches)});
  return tree;
}

/// With the sign of the fermions' order. The model's generators are larger than MadGraph's by sqrt(2), so its couplings
/// are smaller by that for each generator or structure constant. Octets alone take two fewer of those than they are.
Couplings DiagramTrees::colourless_couplings(const Fusion& fusion) const {
  int octets = 0, coloured = 0;
  for (const int particle : fusion.vertex->particles) {
    octets += process_.model().particles[particle].colour == Colour::octet ? 1 : 0;
    coloured += process_.model().particles[particle].colour != Colour::singlet ? 1 : 0;
  }
  double factor = std::exp2((octets < coloured ? octets : std::max(octets - 2, 0)) / 2.0);
  LegSet earlier = 0;
  for (const int operand : fusion.currents) {
    if (operand < 0) continue;
    factor *= fermion_sign(process_, earlier, diagrams_.currents[operand].legs);
    earlier |= diagrams_.currents[operand].legs;
  }
  Couplings couplings = fusion.vertex->parts[0].couplings;
  for (double& coupling : couplings) coupling *= factor;
  return couplings;
}

void DiagramTrees::add_trees(const Current& current) {
  trees_of_.emplace_back();
  if (process_.model().particles[current.particle].is_colour_trace) return;
  if (current.fusions.empty()) add_tree(current, {}, {});
  for (const Fusion& fusion : current.fusions) {
    OrderedFusion ordered{&fusion, empty_slots, colourless_couplings(fusion)};
    choose_operands(current, ordered, 0, top_of(current, fusion));
  }
}

void DiagramTrees::choose_operands(const Current& current, OrderedFusion& ordered, int slot, const DiagramTree& tree) {
  if (slot == ordered.fusion->slots()) return add_tree(current, {ordered}, tree);
  if (slot == ordered.fusion->out_slot) return choose_operands(current, ordered, slot + 1, tree);
  for (const int operand : trees_of_[ordered.fusion->currents[slot]]) {
    ordered.operands[slot] = operand;
    choose_operands(current, ordered, slot + 1, tree + trees_[operand]);
  }
}

void DiagramTrees::add_tree(const Current& current, std::vector<OrderedFusion> fusions, const DiagramTree& tree) {
  trees_of_.back().push_back(static_cast<int>(trees_.size()));
  trees_.push_back(tree);
  orderings_.currents.push_back({&current, {}, std::move(fusions)});
}

/// Adds an ordered current to a recursion that has one diagram only, and returns its place there.
int DiagramTrees::copy_subdiagram(int ordered, Diagrams& single) const {
  const Current& whole = *orderings_.currents[ordered].current;
  Current current{whole.legs, whole.particle, whole.orders, whole.amputated};
  for (const OrderedFusion& top : orderings_.currents[ordered].fusions) {
    Fusion& fusion = current.fusions.emplace_back(*top.fusion);
    for (int slot = 0; slot < fusion.slots(); ++slot) {
      if (slot != fusion.out_slot) fusion.currents[slot] = copy_subdiagram(top.operands[slot], single);
    }
  }
  single.currents.push_back(std::move(current));
  return static_cast<int>(single.currents.size()) - 1;
}

// No tree has the U(1) part of a gluon, so all its flows are leading ones.
std::vector<std::vector<ColourLines>> DiagramTrees::leading_flows(int diagram) const {
  Diagrams single;
  single.cuts.push_back(
      {copy_subdiagram(whole_[diagram].branch, single), copy_subdiagram(whole_[diagram].rest, single)});
  Table flows;
  try {
    find_leading_flows(process_, order_by_colour(process_, single), flows);
  } catch (const NoDiagram&) {
    return {};
  }
  return flows.colour_flows;
}

}  // namespace kaon::detail::amplitude
