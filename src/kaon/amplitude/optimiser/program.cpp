#include "kaon/amplitude/optimiser/program.hpp"

#include <algorithm>
#include <limits>
#include <map>
#include <tuple>

#include "kaon/core/error.hpp"

namespace kaon::detail::amplitude {
namespace {

/// What fetching an instruction and its operands costs, in arithmetic instructions.
constexpr double step_overhead = 40;

class Assembler {
 public:
  Assembler(const Table& table, const ProgramLayout& layout)
      : table_(table), layout_(layout), places_(table.nodes.size()), streams_(layout.workers) {}

  Program assemble() {
    group_by_level();
    program_.memory_pairs = table_.amplitude_pairs;
    program_.totals = in_bytes(reserve(layout_.workers));
    for (std::size_t level = 0; level < levels_.size(); ++level) {
      if (levels_[level].empty()) continue;
      sort_by_shape(levels_[level]);
      for (const int node : levels_[level]) places_[node] = allocate(table_.nodes[node].pairs);
      share_out(levels_[level]);
      for (const int node : last_used_[level]) free_places_[table_.nodes[node].pairs].push_back(places_[node]);
      if (layout_.workers > 1) end_level();
    }
    // Workers leave their sums for each other in the last level, so there must be one even if no helicity contributes.
    if (layout_.workers == 1 || program_.levels == 0) end_level();
    for (const std::uint32_t slot : table_.orbits) program_.orbits.push_back(in_bytes(slot));
    for (const auto& stream : streams_) {
      program_.first_instruction.push_back(static_cast<std::uint32_t>(program_.code.size()));
      program_.code.insert(program_.code.end(), stream.begin(), stream.end());
    }
    if (static_cast<double>(program_.memory_pairs) * layout_.pair_bytes > std::numeric_limits<std::uint32_t>::max()) {
      fail("the process is too large: one event needs {} MB", program_.memory_pairs / 65536);
    }
    return std::move(program_);
  }

 private:
  void group_by_level() {
    const std::vector<int> last_use = last_uses(table_, layout_.magnitudes);
    for (int node = 0; node < std::ssize(table_.nodes); ++node) {
      if (last_use[node] < 0) continue;
      levels_.resize(std::max<std::size_t>(levels_.size(), last_use[node] + 1));
      last_used_.resize(levels_.size());
      levels_[table_.nodes[node].level].push_back(node);
      for (const Step& step : table_.steps_of(node)) program_.arithmetic += arithmetic_of(step);
      if (table_.nodes[node].pairs == 0) continue;
      last_used_[last_use[node]].push_back(node);
      ++program_.currents;
    }
  }

  /// A hash of the node's sequence of operations, whatever their operands.
  std::uint64_t shape_of(int node) const {
    std::uint64_t hash = 0;
    for (const Step& step : table_.steps_of(node))
      hash = hash * 1099511628211 + static_cast<std::uint64_t>(step.op) + 1;
    return hash;
  }

  double cost_of(int node) const {
    double cost = 0;
    for (const Step& step : table_.steps_of(node)) cost += arithmetic_of(step) + step_overhead;
    return cost;
  }

  // Runs of one shape let a CPU predict its branches, and a warp stay together. The dearest come first, so that the
  // cheap ones can even out the workers' loads.
  void sort_by_shape(std::vector<int>& nodes) const {
    std::vector<std::tuple<double, std::uint64_t, int>> keys;
    keys.reserve(nodes.size());
    for (const int node : nodes) keys.emplace_back(-cost_of(node), shape_of(node), node);
    std::sort(keys.begin(), keys.end());
    for (std::size_t index = 0; index < nodes.size(); ++index) nodes[index] = std::get<2>(keys[index]);
  }

  std::uint32_t reserve(int pairs) { return (program_.memory_pairs += pairs) - pairs; }

  std::uint32_t allocate(int pairs) {
    if (pairs == 0) return 0;
    for (auto free = free_places_.lower_bound(pairs); free != free_places_.end(); ++free) {
      if (free->second.empty()) continue;
      const std::uint32_t place = free->second.back();
      free->second.pop_back();
      if (free->first > pairs) free_places_[free->first - pairs].push_back(place + pairs);
      return place;
    }
    return reserve(pairs);
  }

  std::uint32_t in_bytes(std::uint32_t pairs) const { return pairs * layout_.pair_bytes; }

  void emit(int node, int worker) {
    for (const Step& step : table_.steps_of(node)) {
      Instruction<double>& instruction =
          streams_[worker].emplace_back(Instruction<double>{.op = step.op, .value = step.value});
      for (int index = 0; index < argument_count; ++index) {
        const Operand& operand = step.args[index];
        instruction.arg[index] = operand.node == Operand::literal
                                     ? operand.offset
                                     : in_bytes((operand.node >= 0 ? places_[operand.node] : 0) + operand.offset);
      }
    }
  }

  /// Gives each bundle of like nodes to the warp with the least work so far.
  void share_out(const std::vector<int>& nodes) {
    std::vector<double> loads(layout_.workers / layout_.workers_in_step, 0.0);
    for (std::size_t next = 0; next < nodes.size();) {
      const int leader = nodes[next];
      const auto least = std::min_element(loads.begin(), loads.end());
      *least += cost_of(leader);
      for (int lane = 0; lane < layout_.workers_in_step; ++lane) {
        const int worker = static_cast<int>(least - loads.begin()) * layout_.workers_in_step + lane;
        if (lane == 0 || (next < nodes.size() && shape_of(nodes[next]) == shape_of(leader))) {
          emit(nodes[next++], worker);
        } else {
          streams_[worker].resize(streams_[worker].size() + table_.nodes[leader].steps);
        }
      }
    }
  }

  void end_level() {
    for (auto& stream : streams_) stream.push_back({Op::end_of_level});
    ++program_.levels;
  }

  const Table& table_;
  const ProgramLayout& layout_;
  Program program_;
  /// By level: the nodes that it computes, and those that nothing later reads.
  std::vector<std::vector<int>> levels_;
  std::vector<std::vector<int>> last_used_;
  std::vector<std::uint32_t> places_;
  std::map<int, std::vector<std::uint32_t>> free_places_;
  std::vector<std::vector<Instruction<double>>> streams_;
};

}  // namespace

// Operands precede their users, so one backward pass is enough.
std::vector<int> last_uses(const Table& table, bool magnitudes) {
  std::vector<int> last_use(table.nodes.size(), -1);
  for (int node = static_cast<int>(table.nodes.size()) - 1; node >= 0; --node) {
    const int level = table.nodes[node].level;
    if (table.nodes[node].pairs == 0 && (magnitudes || table.steps_of(node)[0].op != Op::magnitude))
      last_use[node] = level;
    if (last_use[node] < 0) continue;
    for (const Step& step : table.steps_of(node)) {
      for (const Operand& operand : step.args) {
        if (operand.node >= 0) last_use[operand.node] = std::max(last_use[operand.node], level);
      }
    }
  }
  return last_use;
}

Program assemble(const Table& table, const ProgramLayout& layout) { return Assembler(table, layout).assemble(); }

}  // namespace kaon::detail::amplitude
