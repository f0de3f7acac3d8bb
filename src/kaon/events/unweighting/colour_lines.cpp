#include "kaon/events/unweighting/colour_lines.hpp"

#include <algorithm>
#include <bit>

namespace kaon::detail::events {
namespace {

std::vector<int> numbered_lines(std::uint32_t lines) {
  std::vector<int> numbers;
  for (; lines != 0; lines &= lines - 1) numbers.push_back(numbered_line(std::countr_zero(lines)));
  return numbers;
}

}  // namespace

int numbered_line(int line) {
  constexpr int offset = 500;
  return line > 0 ? line + offset : line < 0 ? line - offset : 0;
}

EventColours::EventColours(std::span<const amplitude::ColourLines> flow, int legs, int incoming)
    : flow_(flow), incoming_(incoming) {
  for (int row = legs; row < std::ssize(flow); ++row) {
    if ((row - legs) % 3 == 0) junctions_.push_back({.column = flow[row][0] != 0 ? 0 : 1});
    junctions_.back().lines |= 1U << flow[row][junctions_.back().column];
  }
}

EventColours::Boundary EventColours::boundary_of(std::uint32_t set) const {
  Boundary found;
  // A line that is there in both columns has both its ends in the set.
  const auto add = [&](std::uint32_t lines, int column) {
    found.leaving[column] |= lines & ~found.leaving[1 - column];
    found.leaving[1 - column] &= ~lines;
  };
  for (; set != 0; set &= set - 1) {
    const int leg = std::countr_zero(set);
    for (const int column : {0, 1}) {
      const int line = flow_[leg][column];
      if (line != 0) add(1U << std::abs(line), (line < 0) != (leg < incoming_) ? 1 - column : column);
    }
  }
  // Taking in one junction may bring a second line of the other.
  for (std::size_t turn = 0; turn < 2 * junctions_.size(); ++turn) {
    const std::size_t index = turn % junctions_.size();
    const auto [lines, column] = junctions_[index];
    if ((found.junctions >> index & 1) != 0 || std::popcount(found.leaving[column] & lines) < 2) continue;
    found.junctions |= 1U << index;
    add(lines, 1 - column);
  }
  return found;
}

int EventColours::lines_leaving(std::uint32_t set) const {
  const Lines leaving = boundary_of(set).leaving;
  return std::popcount(leaving[0]) + std::popcount(leaving[1]);
}

std::array<int, 2> EventColours::colours_of(std::uint32_t set) const {
  const Lines leaving = boundary_of(set).leaving;
  std::array<int, 2> colours{};
  for (const int column : {0, 1}) {
    if (leaving[column] == 0) continue;
    colours[column] = numbered_line(std::countr_zero(leaving[column]));
    const std::uint32_t second = leaving[column] & (leaving[column] - 1);
    if (second != 0) colours[1 - column] = -numbered_line(std::countr_zero(second));
  }
  return colours;
}

void EventColours::join_hidden_junctions(std::span<const std::uint32_t> resonances, double random,
                                         std::vector<EventParticle>& particles) const {
  if (junctions_.size() != 2 || junctions_[0].column == junctions_[1].column) return;
  if (std::ranges::any_of(resonances,
                          [&](std::uint32_t set) { return std::popcount(boundary_of(set).junctions) == 1; }))
    return;
  const std::vector<int> from = numbered_lines(junctions_[0].lines & ~junctions_[1].lines);
  std::vector<int> to = numbered_lines(junctions_[1].lines & ~junctions_[0].lines);
  std::vector<std::vector<EventParticle>> choices;
  do {
    std::vector<EventParticle> joined = particles;
    for (EventParticle& particle : joined) {
      for (int& line : particle.colours) {
        const auto found = std::ranges::find(from, std::abs(line));
        if (found != from.end()) line = (line < 0 ? -1 : 1) * to[found - from.begin()];
      }
    }
    // An octet whose colour is its own anticolour would be a singlet.
    const auto is_closed = [](const EventParticle& one) {
      return one.colours[0] != 0 && one.colours[0] == one.colours[1];
    };
    if (std::ranges::none_of(joined, is_closed)) choices.push_back(std::move(joined));
  } while (std::ranges::next_permutation(to).found);
  if (!choices.empty()) particles = choices[static_cast<std::size_t>(random * static_cast<double>(choices.size()))];
}

}  // namespace kaon::detail::events
