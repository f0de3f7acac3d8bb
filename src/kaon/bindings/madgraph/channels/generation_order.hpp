#pragma once

// The order in which MadGraph finds a process's diagrams, and so numbers them.
//
// It works from the outside in. In each round it joins some groups of lines at vertices, and goes on with the lines
// that these make, until one vertex or one line is left. A diagram is thus found by peeling off, round by round, all
// its vertices that have only one inner line left. Within a round, smaller groups are tried first, then those of
// earlier legs, and last the model's vertices in their order. A decay is peeled towards its parent, and a chain's
// decays vary faster than the part that produces them.

#include <vector>

#include "kaon/amplitude/table/diagram_trees.hpp"

namespace kaon::detail::madgraph {

/// Where MadGraph's order of the vertices comes from. A UFO model has them in that order, and a built-in one does not.
enum class VertexOrder { as_listed, sm, loop_sm };

VertexOrder vertex_order_of(std::string_view model_name);

class GenerationOrder {
 public:
  /// With `by_families`, particles that have the same family_code() count as one. `model` must outlive this.
  GenerationOrder(const Model& model, VertexOrder order, bool by_families);

  /// Diagrams come in the order of their keys. Those with one key are one diagram to MadGraph.
  std::vector<int> key_of(const Process& process, const amplitude::DiagramTree& tree) const;

 private:
  void append_part(const Process& process, const ProcessPart& part, const amplitude::DiagramTree& tree,
                   std::vector<int>& key) const;
  void append_rank(const Vertex* vertex, std::vector<int>& key) const;

  const Model& model_;
  /// For each vertex of the model.
  std::vector<std::vector<int>> ranks_;
};

}  // namespace kaon::detail::madgraph
