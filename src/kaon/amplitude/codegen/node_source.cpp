#include "kaon/amplitude/codegen/node_source.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "kaon/core/math/place_among.hpp"

namespace kaon::detail::amplitude {
namespace {

/// With more arithmetic than this in line, a CPU's cache of decoded instructions overflows, and calls are faster.
constexpr double most_arithmetic_in_line = 1500;

std::string_view name_of(Op op) {
#define KAON_NAME(name, arithmetic) #name,
  constexpr std::string_view names[] = {KAON_OPERATIONS(KAON_NAME)};
#undef KAON_NAME
  return names[static_cast<int>(op)];
}

/// Nodes that run one after the other, in line or as one call.
using Piece = std::vector<int>;

/// A piece as a routine's body, and the operands that become its arguments.
struct Call {
  std::string body;
  std::vector<Operand> operands;
};

class NodeWriter {
 public:
  NodeWriter(const Table& table, const std::vector<int>& nodes) : table_(table), places_(table.nodes.size()) {
    source_.memory_pairs = table.amplitude_pairs;
    for (const int node : nodes) {
      places_[node] = source_.memory_pairs;
      source_.memory_pairs += table.nodes[node].pairs;
      // A group of helicities' amplitudes and colour sum stay together, so that they pass values in registers.
      if (pieces_.empty() || has_result(node) || has_result(pieces_.back().back())) pieces_.emplace_back();
      pieces_.back().push_back(node);
    }
  }

  NodeSource write() {
    count_possible_calls();
    for (const Piece& piece : pieces_) {
      const Call call = as_call(piece);
      if (uses_[call.body] < 2) {
        source_.calls += source_of(piece, "    ", [&](const Operand& operand) { return offset_of(operand); });
        continue;
      }
      source_.calls += fmt::format("    routine_{}(events, state.memory", number_of(call));
      for (const Operand& operand : call.operands) source_.calls += ", " + offset_of(operand);
      source_.calls += ");\n";
    }
    return std::move(source_);
  }

 private:
  bool has_result(int node) const { return table_.nodes[node].pairs > 0; }

  // Currents are the last to become calls: in line, the compiler finds the arithmetic that their helicities share.
  void count_possible_calls() {
    double in_all = 0;
    double in_currents = 0;
    for (const Piece& piece : pieces_) {
      for (const int node : piece) {
        for (const Step& step : table_.steps_of(node)) {
          in_all += arithmetic_of(step);
          in_currents += has_result(node) ? arithmetic_of(step) : 0;
        }
      }
    }
    for (const Piece& piece : pieces_) {
      if ((has_result(piece[0]) ? in_currents : in_all) > most_arithmetic_in_line) ++uses_[as_call(piece).body];
    }
  }

  std::string offset_of(const Operand& operand) const {
    return in_pairs((operand.node >= 0 ? places_[operand.node] : 0) + operand.offset);
  }

  /// `name_result` gives the source for each operand that is a node's result.
  template <class NameResult>
  std::string source_of(const Piece& piece, std::string_view indent, const NameResult& name_result) const {
    std::string source;
    for (const int node : piece) {
      for (const Step& step : table_.steps_of(node)) {
        std::vector<std::string> arguments;
        for (const Operand& operand : step.args) {
          arguments.push_back(operand.node == Operand::literal      ? std::to_string(operand.offset)
                              : operand.node == Operand::amplitudes ? offset_of(operand)
                                                                    : name_result(operand));
        }
        while (!arguments.empty() && arguments.back() == "0") arguments.pop_back();
        source += fmt::format("{0}operations::{1}(state, {{Op::{1}, {{{2}}}, {3}}});\n", indent, name_of(step.op),
                              fmt::join(arguments, ", "), step.value);
      }
      source += fmt::format("{}state.clear();\n", indent);
    }
    return source;
  }

  Call as_call(const Piece& piece) const {
    Call call;
    call.body = source_of(
        piece, "  ", [&](const Operand& operand) { return fmt::format("at{}", place_among(call.operands, operand)); });
    return call;
  }

  /// Writes the routine when it is first called.
  std::size_t number_of(const Call& call) {
    const auto [found, is_new] = routines_.try_emplace(call.body, routines_.size());
    if (!is_new) return found->second;
    std::string& text = source_.routines;
    text += fmt::format("KAON_ROUTINE void routine_{}(EventPack<double>& events, char* memory", found->second);
    for (std::size_t index = 0; index < call.operands.size(); ++index) text += fmt::format(", Offset at{}", index);
    text += fmt::format(") {{\n  State state{{events, memory}};\n{}}}\n\n", call.body);
    return found->second;
  }

  const Table& table_;
  std::vector<std::uint32_t> places_;
  std::vector<Piece> pieces_;
  /// Both by a routine's body.
  std::map<std::string, int> uses_;
  std::map<std::string, std::size_t> routines_;
  NodeSource source_;
};

}  // namespace

std::string in_pairs(std::uint32_t pairs) { return fmt::format("{} * pair", pairs); }

NodeSource write_nodes(const Table& table, const std::vector<int>& nodes) { return NodeWriter(table, nodes).write(); }

}  // namespace kaon::detail::amplitude
