#pragma once

// The recursion taken apart, so that each ordered current is a single subdiagram.

#include "kaon/amplitude/colour/orderings.hpp"
#include "kaon/amplitude/recursion/widths.hpp"
#include "kaon/amplitude/table/diagram_table.hpp"

namespace kaon::detail::amplitude {

/// What a diagram or a subdiagram holds.
struct DiagramTree {
  /// A vertex, with the legs that lie behind each of its lines.
  struct Node {
    const Vertex* vertex = nullptr;
    std::vector<LegSet> branches;
  };

  std::vector<SingleDiagram::Line> lines;
  std::vector<Node> nodes;

  int largest_vertex() const;
  DiagramTree operator+(DiagramTree other) const;
};

/// Diagrams whose amplitudes are added up, and the detail that the square of their sum goes to.
struct DiagramSum {
  std::vector<int> diagrams;
  int detail = 0;
};

/// Numbers a process's diagrams from 0. Where the model has one of MadGraph's vertices in several pieces, each piece
/// makes a diagram.
class DiagramTrees {
 public:
  /// `process` must outlive this. Throws Error if there are too many diagrams; `purpose` is that message's subject.
  DiagramTrees(const Process& process, std::string_view purpose);
  DiagramTrees(const DiagramTrees&) = delete;
  DiagramTrees& operator=(const DiagramTrees&) = delete;

  static constexpr std::int64_t most_diagrams = 20'000;

  int size() const { return static_cast<int>(whole_.size()); }
  DiagramTree tree(int diagram) const { return trees_[whole_[diagram].branch] + trees_[whole_[diagram].rest]; }
  /// Its power of g_s.
  int strong(int diagram) const { return whole_[diagram].cut->orders.strong; }
  /// The colour flows to which it contributes at leading colour.
  std::vector<std::vector<ColourLines>> leading_flows(int diagram) const;

  /// A table of the sums' squares, as MadGraph's AMP2 has them: without colour factors, and summed over all
  /// combinations of helicities but those `left_out`. It computes no value.
  Table table(const TableOptions& options, std::span<const DiagramSum> sums, std::span<const int> left_out) const;

 private:
  SingleDiagram::Line line_of(const Current& current) const;
  DiagramTree top_of(const Current& current, const Fusion& fusion) const;
  Couplings colourless_couplings(const Fusion& fusion) const;
  void add_trees(const Current& current);
  void choose_operands(const Current& current, OrderedFusion& ordered, int slot, const DiagramTree& tree);
  void add_tree(const Current& current, std::vector<OrderedFusion> fusions, const DiagramTree& tree);
  int copy_subdiagram(int ordered, Diagrams& single) const;

  const Process& process_;
  Diagrams diagrams_;
  Orderings orderings_;
  /// For each ordered current.
  std::vector<DiagramTree> trees_;
  /// For each current of the recursion, its ordered currents.
  std::vector<std::vector<int>> trees_of_;
  std::vector<OrderedCut> whole_;
};

}  // namespace kaon::detail::amplitude
