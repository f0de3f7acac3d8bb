#include "kaon/amplitude/colour/branched_flows.hpp"

#include <algorithm>
#include <map>

#include "kaon/core/error.hpp"

namespace kaon::detail::amplitude {
namespace {

using Junction = std::array<int, 3>;

/// Sorts, and returns the permutation's sign.
int sort_with_sign(Junction& ends) {
  const int swaps = (ends[0] > ends[1] ? 1 : 0) + (ends[0] > ends[2] ? 1 : 0) + (ends[1] > ends[2] ? 1 : 0);
  std::ranges::sort(ends);
  return swaps % 2 == 0 ? 1 : -1;
}

/// Pieces of line that are to be joined. Points below ColourFlow::ends are the result's own ends, and a line passes
/// through any other that has a successor.
class LineGraph {
 public:
  /// The points where lines leave a piece, and where they enter it.
  static int exit(int port) { return ColourFlow::ends + 2 * port; }
  static int entry(int port) { return exit(port) + 1; }

  /// Adds a piece whose ends from `first_junction` on are junctions. `point` names the others, as starts or as
  /// finishes.
  template <class Next, class Point>
  void add(int ends, int first_junction, const Next& next, const Point& point, bool reversed = false) {
    const int base = std::exchange(free_point_, free_point_ + ends);
    const auto name = [&](int end, bool is_start) {
      if (end < first_junction) return point(end, is_start);
      if ((end - first_junction) % 3 == 0) (is_start != reversed ? sources_ : sinks_).push_back(base + end);
      return base + end;
    };
    for (int end = 0; end < ends; ++end) {
      if (next(end) == ColourFlow::none) continue;
      const int from = name(end, true), to = name(next(end), false);
      next_[reversed ? to : from] = reversed ? from : to;
    }
  }

  void add_flows_to(ColourTensor& sum, double coefficient, Junctions junctions = Junctions::reduced) const {
    if (junctions == Junctions::kept && std::ssize(sources_) + std::ssize(sinks_) > most_junctions)
      fail("events can list resonances beside at most {} epsilon tensors of colour", most_junctions);
    if (junctions == Junctions::kept || sources_.empty() || sinks_.empty()) return add_flow_to(sum, coefficient);
    Junction order{0, 1, 2};
    do {
      LineGraph deltas = *this;
      deltas.sources_.pop_back();
      deltas.sinks_.pop_back();
      for (int line = 0; line < 3; ++line) deltas.next_[sinks_.back() + line] = sources_.back() + order[line];
      Junction sorted = order;
      deltas.add_flows_to(sum, coefficient * sort_with_sign(sorted));
    } while (std::ranges::next_permutation(order).found);
  }

 private:
  void add_flow_to(ColourTensor& sum, double coefficient) const {
    std::map<int, int> unused = next_;
    const auto follow = [&](int point) {
      do point = unused.extract(point).mapped();
      while (point >= ColourFlow::ends && unused.contains(point));
      return point;
    };
    ColourFlow flow;
    std::map<int, int> partner_of_junction;
    for (int end = 0; end < ColourFlow::ends; ++end) {
      if (!unused.contains(end)) continue;
      const int finish = follow(end);
      if (finish == end && end < most_legs) return;
      finish < ColourFlow::ends ? flow.link(end, finish) : static_cast<void>(partner_of_junction[finish] = end);
    }
    std::vector<Junction> junctions;
    for (const int first : sources_) {
      junctions.push_back({follow(first), follow(first + 1), follow(first + 2)});
      // A line from one junction to another is known to both by the point where it ends.
      for (const int finish : junctions.back()) partner_of_junction[finish] = finish;
    }
    for (const int first : sinks_)
      junctions.push_back({partner_of_junction[first], partner_of_junction[first + 1], partner_of_junction[first + 2]});
    for (; !unused.empty(); coefficient *= colour_count) follow(unused.begin()->first);
    coefficient *= link_junctions(junctions, flow);
    sum.emplace_back(flow, coefficient);
  }

  /// In a standard order, whose sign it returns.
  int link_junctions(std::vector<Junction> junctions, ColourFlow& flow) const {
    if (std::ssize(junctions) > most_junctions)
      fail("a process may have {} more epsilon tensors of colour than conjugate ones", most_junctions);
    int sign = 1;
    for (Junction& partners : junctions) sign *= sort_with_sign(partners);
    if (sources_.empty() || sinks_.empty()) std::ranges::sort(junctions);
    int end = ColourFlow::first_junction;
    for (std::size_t index = 0; index < junctions.size(); ++index) {
      for (const int partner : junctions[index]) {
        // Shared lines sort last in both junctions, and so have the same places there.
        const bool is_shared = partner >= ColourFlow::ends;
        if (index < sources_.size()) flow.link(end, is_shared ? end + 3 : partner);
        if (index >= sources_.size() && !is_shared) flow.link(partner, end);
        ++end;
      }
    }
    return sign;
  }

  std::map<int, int> next_;
  /// The first of each junction's three points.
  std::vector<int> sources_, sinks_;
  int free_point_ = exit(ColourFlow::ends);
};

}  // namespace

ColourTensor join_branched(std::span<const ColourFlow> operands, const VertexFlow& vertex, int out_slot,
                           Junctions junctions) {
  LineGraph graph;
  for (int slot = 0; slot < std::ssize(operands); ++slot) {
    const auto point = [&](int end, bool is_start) {
      if (end != ColourFlow::open && end != ColourFlow::second_open) return end;
      const int port = end == ColourFlow::open ? slot : VertexFlow::second_index + slot;
      return is_start ? LineGraph::entry(port) : LineGraph::exit(port);
    };
    graph.add(
        ColourFlow::ends, ColourFlow::first_junction, [&](int end) { return operands[slot].next(end); }, point);
  }
  const auto point = [&](int port, bool is_start) {
    if (port % most_slots == out_slot) return port == out_slot ? ColourFlow::open : ColourFlow::second_open;
    return is_start ? LineGraph::exit(port) : LineGraph::entry(port);
  };
  graph.add(
      VertexFlow::ends, VertexFlow::first_junction, [&](int end) { return vertex.next[end]; }, point);
  ColourTensor joined;
  graph.add_flows_to(joined, vertex.coefficient, junctions);
  return joined;
}

double contract_branched(const ColourFlow& conjugated, const ColourFlow& flow) {
  LineGraph graph;
  const auto point = [](int end, bool is_start) { return is_start ? LineGraph::entry(end) : LineGraph::exit(end); };
  for (const bool reversed : {false, true}) {
    const ColourFlow& piece = reversed ? conjugated : flow;
    graph.add(
        ColourFlow::ends, ColourFlow::first_junction, [&](int end) { return piece.next(end); }, point, reversed);
  }
  ColourTensor numbers;
  graph.add_flows_to(numbers, 1);
  double sum = 0;
  for (const auto& term : numbers) sum += term.second;
  return sum;
}

}  // namespace kaon::detail::amplitude
