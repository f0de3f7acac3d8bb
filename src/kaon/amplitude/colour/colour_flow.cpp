#include "kaon/amplitude/colour/colour_flow.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "kaon/amplitude/colour/branched_flows.hpp"
#include "kaon/core/error.hpp"

namespace kaon::detail::amplitude {

ColourFlow ColourFlow::of_leg(const Process& process, int leg) {
  const Colour colour = process.model().particles[process.crossed(leg)].colour;
  ColourFlow flow;
  if (colour == Colour::triplet || colour == Colour::octet || colour == Colour::sextet) flow.link(open, leg);
  if (colour == Colour::antitriplet || colour == Colour::octet || colour == Colour::antisextet) flow.link(leg, open);
  if (colour == Colour::sextet) flow.link(second_open, second_end(process, leg));
  if (colour == Colour::antisextet) flow.link(second_end(process, leg), second_open);
  return flow;
}

int ColourFlow::second_end(const Process& process, int leg) {
  int end = second_open + 1;
  for (int earlier = 0; earlier < leg; ++earlier) end += process.particle(earlier).is_sextet() ? 1 : 0;
  if (end >= first_junction) fail("a process may have {} sextets", most_sextets);
  return end;
}

int ColourFlow::previous(int end) const {
  for (int candidate = 0; candidate < ends; ++candidate) {
    if (next(candidate) == end) return candidate;
  }
  return none;
}

bool ColourFlow::is_branched() const {
  bool leads_beyond = links_[of_branches] != 0;
  for (int leg = 0; leg < most_legs; ++leg) leads_beyond |= next(leg) > open;
  return leads_beyond;
}

std::pair<ColourFlow, double> ColourFlow::join(std::span<const ColourFlow> operands, const VertexFlow& vertex,
                                               int out_slot) {
  ColourFlow joined;
  double coefficient = vertex.coefficient;
  for (const ColourFlow& operand : operands) joined.links_[of_legs] |= operand.links_[of_legs];
  const auto is_unit = [&](int slot) { return slot != out_slot && operands[slot].next(open) == open; };
  for (int from = 0; from < std::ssize(operands); ++from) {
    int to = vertex.next[from];
    if (to == none) continue;
    // A line passes through unit matrices. A loop of nothing else is counted at its lowest slot.
    while (is_unit(to) && (!is_unit(from) || to > from)) to = vertex.next[to];
    if (is_unit(from)) {
      coefficient *= to == from ? colour_count : 1;
      continue;
    }
    const int end = from == out_slot ? open : operands[from].previous(open);
    const int successor = to == out_slot ? open : operands[to].next(open);
    if (end == successor && end != open) coefficient = 0;
    joined.link(end, successor);
  }
  return {joined, coefficient};
}

ColourFlow ColourFlow::relabelled(const std::array<int, most_legs>& names, bool reversed) const {
  ColourFlow result;
  for (int leg = 0; leg < most_legs; ++leg) {
    if (next(leg) == none) continue;
    const int from = names[leg];
    const int to = names[next(leg)];
    result.link(reversed ? to : from, reversed ? from : to);
  }
  return result;
}

ColourTensor normalised(ColourTensor terms) {
  std::sort(terms.begin(), terms.end(), [](const auto& left, const auto& right) { return left.first < right.first; });
  ColourTensor merged;
  for (const auto& term : terms) {
    if (!merged.empty() && merged.back().first == term.first) {
      merged.back().second += term.second;
    } else {
      merged.push_back(term);
    }
  }
  // Coefficients are small integers over powers of N, so what is this small has cancelled.
  std::erase_if(merged, [](const auto& term) { return std::abs(term.second) < 1e-11; });
  return merged;
}

ColourTensor project_on_octets(ColourTensor tensor, const std::vector<int>& gluons) {
  for (const int gluon : gluons) {
    ColourTensor projected = tensor;
    for (auto [flow, coefficient] : tensor) {
      const int successor = flow.next(gluon);
      flow.link(flow.previous(gluon), successor);
      flow.link(gluon, gluon);
      projected.emplace_back(flow, successor == gluon ? -coefficient : -coefficient / colour_count);
    }
    tensor = normalised(std::move(projected));
  }
  return tensor;
}

std::vector<double> contract(ColourFlow conjugated, const std::vector<ColourFlow>& flows) {
  std::vector<double> products;
  products.reserve(flows.size());
  if (conjugated.is_branched()) {
    for (const ColourFlow& flow : flows) products.push_back(contract_branched(conjugated, flow));
    return products;
  }
  std::array<int, most_legs> backwards{};
  unsigned linked = 0;
  for (int leg = 0; leg < most_legs; ++leg) {
    backwards[leg] = conjugated.previous(leg);
    if (conjugated.next(leg) != ColourFlow::none) linked |= 1U << leg;
  }
  for (const ColourFlow& flow : flows) {
    double& product = products.emplace_back(1);
    for (unsigned left = linked; left != 0; product *= colour_count) {
      for (int leg = std::countr_zero(left); (left >> leg & 1) != 0; leg = backwards[flow.next_of_leg(leg)])
        left ^= 1U << leg;
    }
  }
  return products;
}

}  // namespace kaon::detail::amplitude
