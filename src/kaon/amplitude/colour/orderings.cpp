#include "kaon/amplitude/colour/orderings.hpp"

#include <algorithm>
#include <map>

#include "kaon/amplitude/colour/branched_flows.hpp"
#include "kaon/amplitude/colour/colour_span.hpp"

namespace kaon::detail::amplitude {
namespace {

using OperandFlows = std::array<ColourFlow, most_slots>;

/// Calls visit(choice) for each way to choose one of count(slot) things in each slot that has a current.
template <class Count, class Visit>
void for_each_choice(std::span<const int> currents, const Count& count, const Visit& visit) {
  Slots counts{}, choice{};
  for (int slot = 0; slot < std::ssize(currents); ++slot) {
    counts[slot] = currents[slot] < 0 ? 1 : static_cast<int>(count(slot));
    if (counts[slot] == 0) return;
  }
  for (std::size_t slot = 0; slot < currents.size();) {
    visit(choice);
    for (slot = 0; slot < currents.size() && ++choice[slot] == counts[slot]; ++slot) choice[slot] = 0;
  }
}

std::span<const int> currents_of(const Fusion& fusion) { return std::span(fusion.currents).first(fusion.slots()); }

bool has_branched_colour(const Diagrams& diagrams) {
  const auto is_branched = [](const VertexFlow& flow) {
    return std::ranges::max(flow.next) >= most_slots || std::ranges::max(std::span(flow.next).subspan(most_slots)) >= 0;
  };
  const auto has_branches = [&](const Fusion& fusion) {
    return std::ranges::any_of(fusion.vertex->parts,
                               [&](const Vertex::Part& part) { return std::ranges::any_of(part.colour, is_branched); });
  };
  return std::ranges::any_of(
      diagrams.currents, [&](const Current& current) { return std::ranges::any_of(current.fusions, has_branches); });
}

/// The vertex of two slots that joins a current of this colour, in the first, to its conjugate.
VertexFlow propagator_flow(Colour colour) {
  VertexFlow line;
  if (colour == Colour::antitriplet || colour == Colour::octet || colour == Colour::antisextet) line.next[0] = 1;
  if (colour == Colour::triplet || colour == Colour::octet || colour == Colour::sextet) line.next[1] = 0;
  if (colour == Colour::antisextet) line.next[VertexFlow::second_index] = VertexFlow::second_index + 1;
  if (colour == Colour::sextet) line.next[VertexFlow::second_index + 1] = VertexFlow::second_index;
  return line;
}

class ColourOrderer {
 public:
  ColourOrderer(const Process& process, const Diagrams& diagrams, Junctions junctions)
      : process_(process),
        diagrams_(diagrams),
        is_branched_(has_branched_colour(diagrams)),
        bases_(diagrams.currents.size()),
        ordered_(diagrams.currents.size()),
        result_{.junctions = junctions} {}

  Orderings order() {
    for (std::size_t current = 0; current < diagrams_.currents.size(); ++current)
      order_current(static_cast<int>(current));
    order_amplitude();
    return std::move(result_);
  }

 private:
  /// Calls visit(flow, coefficient) for each term of what a vertex makes of its operands.
  template <class Visit>
  void join(std::span<const ColourFlow> operands, const VertexFlow& vertex, int out_slot, const Visit& visit) const {
    if (!is_branched_) return std::apply(visit, ColourFlow::join(operands, vertex, out_slot));
    for (const auto& term : join_branched(operands, vertex, out_slot, result_.junctions)) std::apply(visit, term);
  }

  /// Adds the colour tensors that `flows` make of the operands' basis tensors.
  void extend_span(ColourSpan& span, std::span<const int> currents, const std::vector<VertexFlow>& flows,
                   int out_slot) const {
    const auto basis_size = [&](int slot) { return bases_[currents[slot]].size(); };
    for_each_choice(currents, basis_size, [&](const Slots& basis_choice) {
      const auto tensor = [&](int slot) -> const ColourTensor& { return bases_[currents[slot]][basis_choice[slot]]; };
      ColourTensor joined;
      const auto tensor_size = [&](int slot) { return tensor(slot).size(); };
      for_each_choice(currents, tensor_size, [&](const Slots& choice) {
        OperandFlows operands;
        double coefficient = 1;
        for (int slot = 0; slot < std::ssize(currents); ++slot) {
          if (currents[slot] < 0) continue;
          operands[slot] = tensor(slot)[choice[slot]].first;
          coefficient *= tensor(slot)[choice[slot]].second;
        }
        for (const VertexFlow& flow : flows) {
          join(std::span(operands).first(currents.size()), flow, out_slot,
               [&](const ColourFlow& term, double factor) { joined.emplace_back(term, factor * coefficient); });
        }
      });
      span.add(normalised(std::move(joined)));
    });
  }

  /// Calls visit(operands, their flows) for each choice of an ordered current in each slot.
  template <class Visit>
  void for_each_ordering(std::span<const int> currents, const Visit& visit) const {
    const auto ordering_count = [&](int slot) { return ordered_[currents[slot]].size(); };
    for_each_choice(currents, ordering_count, [&](const Slots& choice) {
      Slots operands = empty_slots;
      OperandFlows flows;
      for (int slot = 0; slot < std::ssize(currents); ++slot) {
        if (currents[slot] < 0) continue;
        operands[slot] = ordered_[currents[slot]][choice[slot]];
        flows[slot] = result_.currents[operands[slot]].flow;
      }
      visit(operands, std::span(flows).first(currents.size()));
    });
  }

  int sign_of(std::span<const int> currents) const {
    int sign = 1;
    LegSet earlier = 0;
    for (const int current : currents) {
      if (current < 0) continue;
      sign *= fermion_sign(process_, earlier, diagrams_.currents[current].legs);
      earlier |= diagrams_.currents[current].legs;
    }
    return sign;
  }

  void add_ordered_fusions(const Fusion& fusion, std::map<ColourFlow, std::vector<OrderedFusion>>& by_flow) const {
    const int sign = sign_of(currents_of(fusion));
    for_each_ordering(currents_of(fusion), [&](const auto& operands, const auto& flows) {
      for (const Vertex::Part& part : fusion.vertex->parts) {
        for (const VertexFlow& flow : part.colour) {
          join(flows, flow, fusion.out_slot, [&](const ColourFlow& joined, double coefficient) {
            std::vector<OrderedFusion>& fusions = by_flow[joined];
            if (fusions.empty() || fusions.back().fusion != &fusion || fusions.back().operands != operands) {
              fusions.push_back({&fusion, operands});
            }
            for (int index = 0; index < 3; ++index) {
              fusions.back().couplings[index] += sign * coefficient * part.couplings[index];
            }
          });
        }
      }
    });
  }

  void order_current(int index) {
    const Current& current = diagrams_.currents[index];
    ColourSpan span;
    std::map<ColourFlow, std::vector<OrderedFusion>> by_flow;
    if (current.fusions.empty()) span.add({{ColourFlow::of_leg(process_, std::countr_zero(current.legs)), 1}});
    for (const Fusion& fusion : current.fusions) {
      for (const Vertex::Part& part : fusion.vertex->parts)
        extend_span(span, currents_of(fusion), part.colour, fusion.out_slot);
      add_ordered_fusions(fusion, by_flow);
    }
    add_ordered_currents(index, span, by_flow);
  }

  /// Each flow of the span becomes an ordered current. One that is no pivot gets its relation to those that are.
  void add_ordered_currents(int index, const ColourSpan& span,
                            std::map<ColourFlow, std::vector<OrderedFusion>>& by_flow) {
    const Current& current = diagrams_.currents[index];
    std::map<ColourFlow, int> numbers;
    const auto number_of = [&](ColourFlow flow) {
      const auto [found, is_new] = numbers.emplace(flow, result_.currents.size());
      if (is_new) {
        result_.currents.push_back({&current, flow, std::move(by_flow[flow])});
        ordered_[index].push_back(found->second);
      }
      return found->second;
    };
    for (const auto& [pivot, tensor] : span.basis()) {
      bases_[index].push_back(tensor);
      const int independent = number_of(pivot);
      for (const auto& [flow, coefficient] : tensor) {
        const int dependent = number_of(flow);
        if (dependent != independent) result_.currents[dependent].relation.emplace_back(independent, coefficient);
      }
    }
  }

  void order_amplitude() {
    ColourSpan span;
    std::map<ColourFlow, std::vector<OrderedCut>> by_flow;
    for (const TreeCut& cut : diagrams_.cuts) {
      const VertexFlow line =
          propagator_flow(process_.model().particles[diagrams_.currents[cut.branch].particle].colour);
      const std::array sides{cut.branch, cut.rest};
      extend_span(span, sides, {line}, -1);
      const double sign = sign_of(sides);
      for_each_ordering(sides, [&](const auto& operands, const auto& flows) {
        join(flows, line, -1, [&](const ColourFlow& joined, double coefficient) {
          if (coefficient != 0) by_flow[joined].push_back({&cut, operands[0], operands[1], sign * coefficient});
        });
      });
    }
    if (span.basis().empty())
      throw NoDiagram(fmt::format("the colour factors of the process '{}' vanish", process_.name()));
    for (auto& [flow, cuts] : by_flow) {
      const auto pivot = span.basis().find(flow);
      result_.amplitudes.push_back(
          {flow, std::move(cuts), pivot == span.basis().end() ? ColourTensor() : pivot->second});
    }
  }

  const Process& process_;
  const Diagrams& diagrams_;
  bool is_branched_;
  /// For each current of the diagrams: a basis of its colour tensors, and its ordered currents.
  std::vector<std::vector<ColourTensor>> bases_;
  std::vector<std::vector<int>> ordered_;
  Orderings result_;
};

}  // namespace

Orderings order_by_colour(const Process& process, const Diagrams& diagrams, Junctions junctions) {
  return ColourOrderer(process, diagrams, junctions).order();
}

}  // namespace kaon::detail::amplitude
