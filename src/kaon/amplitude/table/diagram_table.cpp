#include "kaon/amplitude/table/diagram_table.hpp"

#include <algorithm>

#include "kaon/amplitude/table/current_cache.hpp"

namespace kaon::detail::amplitude {
namespace {

constexpr std::int64_t most_diagrams = 20'000;

/// Takes the recursion apart, so that each ordered current is a single subdiagram.
class DiagramTrees {
 public:
  DiagramTrees(const Process& process, TChannelWidths widths)
      : process_(process), diagrams_(find_diagrams(process, false)), widths_(process, diagrams_, widths) {
    for (const Current& current : diagrams_.currents) add_trees(current);
  }

  std::vector<SingleDiagram> list() const {
    std::vector<SingleDiagram> found;
    for (const OrderedCut& diagram : with_smallest_vertices())
      found.push_back({tree_of(diagram).lines, diagram.cut->orders.strong});
    return found;
  }

  Table table(const TableOptions& options, std::span<const int> details, std::span<const int> left_out) const {
    const std::vector<OrderedCut> diagrams = with_smallest_vertices();
    Table table{.lowest_qcd = diagrams_.lowest_qcd, .details = std::ranges::max(details) + 1};
    TableWriter writer(table);
    CurrentCache currents(process_, orderings_, widths_, all_legs(), 0, options, writer);
    for (int combination = 0; combination < process_.helicity_combinations(); ++combination) {
      const std::optional<LegStates> helicities = states_of(combination);
      if (!helicities || std::ranges::count(left_out, combination) > 0) continue;
      for (std::size_t index = 0; index < diagrams.size(); ++index) {
        const CutProducts products = currents.products({&diagrams[index], 1}, *helicities);
        std::vector<Step> steps = sum_steps({&products, 1}, {}, {-1, -1})[0].steps;
        if (!steps.empty()) writer.add_recorded_square(std::move(steps), details[index]);
      }
      writer.close_level();
      writer.add_barrier();
    }
    return table;
  }

 private:
  /// What a subdiagram holds.
  struct Tree {
    std::vector<SingleDiagram::Line> lines;
    int largest_vertex = 3;

    Tree operator+(Tree other) const {
      other.lines.insert(other.lines.end(), lines.begin(), lines.end());
      other.largest_vertex = std::max(largest_vertex, other.largest_vertex);
      return other;
    }
  };

  LegSet all_legs() const { return (LegSet{1} << process_.legs()) - 1; }
  LegSet without_first_leg(LegSet legs) const { return has_leg(legs, 0) ? all_legs() ^ legs : legs; }

  SingleDiagram::Line line_of(const Current& current) const {
    const LegSet legs = without_first_leg(current.legs);
    const int particle =
        has_leg(current.legs, 0) ? current.particle : process_.model().particles[current.particle].antiparticle;
    if (widths_.is_spacelike(current) || process_.decay_to(legs) != nullptr) return {legs, particle};
    const auto part = std::ranges::find_if(process_.parts(), [&](const ProcessPart& candidate) {
      return (candidate.legs & legs) == legs && candidate.legs != legs;
    });
    return {legs, particle, std::ranges::count(part->off_shell, particle) > 0};
  }

  /// A current's own line and vertex. A large vertex joins its branches one by one, the outgoing ones first.
  Tree top_of(const Current& current, const Fusion& fusion) const {
    Tree tree{.largest_vertex = fusion.slots()};
    if (current.has_propagator()) tree.lines.push_back(line_of(current));
    std::vector<LegSet> branches{all_legs() ^ current.legs};
    for (const int operand : fusion.currents) {
      if (operand >= 0) branches.push_back(diagrams_.currents[operand].legs);
    }
    const LegSet beams = (LegSet{1} << process_.incoming()) - 1;
    std::ranges::sort(branches, {}, [&](LegSet legs) { return std::pair(legs & beams, legs); });
    LegSet joined = branches[0];
    for (int branch = 1; branch + 2 < fusion.slots(); ++branch)
      tree.lines.push_back({without_first_leg(joined |= branches[branch])});
    return tree;
  }

  void add_trees(const Current& current) {
    trees_of_.emplace_back();
    if (process_.model().particles[current.particle].is_colour_trace) return;
    if (current.fusions.empty()) add_tree(current, {}, {});
    for (const Fusion& fusion : current.fusions) {
      OrderedFusion ordered{&fusion, empty_slots, fusion.vertex->parts[0].couplings};
      choose_operands(current, ordered, 0, top_of(current, fusion));
    }
  }

  void choose_operands(const Current& current, OrderedFusion& ordered, int slot, const Tree& tree) {
    if (slot == ordered.fusion->slots()) return add_tree(current, {ordered}, tree);
    if (slot == ordered.fusion->out_slot) return choose_operands(current, ordered, slot + 1, tree);
    for (const int operand : trees_of_[ordered.fusion->currents[slot]]) {
      ordered.operands[slot] = operand;
      choose_operands(current, ordered, slot + 1, tree + trees_[operand]);
    }
  }

  void add_tree(const Current& current, std::vector<OrderedFusion> fusions, const Tree& tree) {
    trees_of_.back().push_back(static_cast<int>(trees_.size()));
    trees_.push_back(tree);
    orderings_.currents.push_back({&current, {}, std::move(fusions)});
  }

  Tree tree_of(const OrderedCut& diagram) const { return trees_[diagram.branch] + trees_[diagram.rest]; }

  std::vector<OrderedCut> with_smallest_vertices() const {
    std::vector<OrderedCut> diagrams;
    int smallest = most_slots;
    for (const TreeCut& cut : diagrams_.cuts) {
      // Our couplings are smaller by sqrt(2) for each gluon, since our generators are larger.
      const double coefficient = std::exp2(cut.orders.strong / 2.0);
      for (const int branch : trees_of_[cut.branch]) {
        for (const int rest : trees_of_[cut.rest]) {
          diagrams.push_back({&cut, branch, rest, coefficient});
          smallest = std::min(smallest, tree_of(diagrams.back()).largest_vertex);
        }
      }
    }
    std::erase_if(diagrams, [&](const OrderedCut& diagram) { return tree_of(diagram).largest_vertex > smallest; });
    return diagrams;
  }

  /// Nothing if a polarisation rules the combination out.
  std::optional<LegStates> states_of(int combination) const {
    std::array<int, most_legs> states{};
    for (int leg = process_.legs() - 1; leg >= 0; --leg) {
      states[leg] = combination % process_.particle(leg).spin_states();
      combination /= process_.particle(leg).spin_states();
      if (!process_.has_state(leg, states[leg])) return std::nullopt;
    }
    return LegStates(process_, states);
  }

  const Process& process_;
  Diagrams diagrams_;
  Widths widths_;
  Orderings orderings_;
  /// For each ordered current.
  std::vector<Tree> trees_;
  /// For each current of the diagrams, its ordered currents.
  std::vector<std::vector<int>> trees_of_;
};

}  // namespace

std::vector<SingleDiagram> channel_diagrams(const Process& process, std::string_view purpose) {
  if (const std::int64_t count = count_diagrams(process); count > most_diagrams)
    fail("{} is for processes of up to {} diagrams, and '{}' has {}", purpose, most_diagrams, process.name(), count);
  return DiagramTrees(process, TChannelWidths::kept).list();
}

Table build_diagram_table(const Process& process, const TableOptions& options, std::span<const int> details,
                          std::span<const int> left_out) {
  return DiagramTrees(process, options.t_channel_widths).table(options, details, left_out);
}

}  // namespace kaon::detail::amplitude
