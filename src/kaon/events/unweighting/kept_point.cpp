#include "kaon/events/unweighting/kept_point.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <optional>

namespace kaon::events {
namespace {

constexpr int first_colour_line = 500;

struct Resonance {
  Outgoing particles = 0;
  /// From its mass shell, in widths.
  double distance = 0;
  EventParticle line;
};

bool holds(Outgoing whole, Outgoing part) { return (whole & part) == part; }

/// The lines that leave `daughters`, if they are those of one particle with this colour.
std::optional<std::array<int, 2>> open_lines(const std::vector<const EventParticle*>& daughters, Colour colour) {
  std::array<int, 2> open{};
  for (const int end : {0, 1}) {
    for (const EventParticle* daughter : daughters) {
      const int line = daughter->colours[end];
      const auto closes = [&](const EventParticle* other) { return other->colours[1 - end] == line; };
      if (line == 0 || std::ranges::any_of(daughters, closes)) continue;
      if (open[end] != 0) return std::nullopt;
      open[end] = line;
    }
  }
  const bool matches = (open[0] != 0) == (colour == Colour::triplet || colour == Colour::octet) &&
                       (open[1] != 0) == (colour == Colour::antitriplet || colour == Colour::octet);
  return matches ? std::optional(open) : std::nullopt;
}

std::optional<Resonance> resonance_at(const SubprocessGroup& group, const Pole& pole, const EventParticle* outgoing,
                                      double window) {
  const Particle& particle = group.particle_of(pole);
  if (pole.is_spacelike || particle.width == 0) return std::nullopt;
  Resonance found{pole.particles, 0, {particle.pdg, EventParticle::resonance}};
  std::array<double, 4>& p = found.line.momentum;
  for (Outgoing rest = pole.particles; rest != 0; rest &= rest - 1) {
    const EventParticle& daughter = outgoing[std::countr_zero(rest)];
    // A particle that radiates does not decay.
    if (daughter.pdg == particle.pdg) return std::nullopt;
    for (int mu = 0; mu < 4; ++mu) p[mu] += daughter.momentum[mu];
  }
  found.line.mass = std::sqrt(p[0] * p[0] - p[1] * p[1] - p[2] * p[2] - p[3] * p[3]);
  found.distance = std::abs(found.line.mass - particle.mass) / particle.width;
  if (!(found.distance < window)) return std::nullopt;
  std::vector<const EventParticle*> daughters;
  for (Outgoing rest = pole.particles; rest != 0; rest &= rest - 1)
    daughters.push_back(outgoing + std::countr_zero(rest));
  const auto lines = open_lines(daughters, particle.colour);
  if (!lines) return std::nullopt;
  found.line.colours = *lines;
  return found;
}

/// Where resonances compete for a daughter, the one nearer its mass shell wins. Larger ones come first.
std::vector<Resonance> find_resonances(const SubprocessGroup& group, const EventParticle* outgoing, double window) {
  std::vector<Resonance> candidates;
  for (const Pole& pole : group.poles) {
    if (const auto found = resonance_at(group, pole, outgoing, window)) candidates.push_back(*found);
  }
  std::ranges::stable_sort(candidates, {}, &Resonance::distance);
  std::vector<Resonance> chosen;
  for (const Resonance& next : candidates) {
    const auto competes = [&](const Resonance& other) {
      const bool is_nested = holds(other.particles, next.particles) != holds(next.particles, other.particles);
      return (other.particles & next.particles) != 0 && (!is_nested || other.line.pdg == next.line.pdg);
    };
    if (std::ranges::none_of(chosen, competes)) chosen.push_back(next);
  }
  std::ranges::stable_sort(chosen, {}, [](const Resonance& resonance) { return -std::popcount(resonance.particles); });
  return chosen;
}

}  // namespace

void fill_event(const RunSetup& setup, const KeptPoint& point, const std::vector<amplitude::ColourLines>& flow,
                Event& event) {
  const SubprocessGroup& group = setup.groups[point.group];
  const Subprocess& member = group.members[point.member];
  const int incoming = group.process.incoming();
  const std::vector<int> helicities = group.process.helicities(point.helicity);
  event.scale = point.scale;
  event.alpha_qed = setup.alpha_qed;
  event.alpha_s = point.alpha_s;
  std::vector<EventParticle>& lines = event.particles;
  lines.clear();
  for (int leg = 0; leg < group.process.legs(); ++leg) {
    EventParticle& line = lines.emplace_back(
        EventParticle{member.pdg[leg], leg < incoming ? EventParticle::incoming : EventParticle::outgoing});
    for (const int end : {0, 1}) line.colours[end] = flow[leg][end] > 0 ? first_colour_line + flow[leg][end] : 0;
    std::copy_n(point.momenta[leg], 4, line.momentum.begin());
    line.mass = group.process.particle(leg).mass;
    line.helicity = helicities[leg];
  }
  if (member.is_mirrored) std::swap(lines[0], lines[1]);

  std::vector<Resonance> resonances = find_resonances(group, lines.data() + incoming, setup.resonance_window);
  const auto mothers_of = [&](Outgoing set) {
    std::array<int, 2> mothers{1, incoming == 2 ? 2 : 0};
    for (int index = 0; index < std::ssize(resonances); ++index) {
      const Outgoing whole = resonances[index].particles;
      if (whole != set && holds(whole, set)) mothers.fill(incoming + index + 1);
    }
    return mothers;
  };
  for (int index = 0; index < group.outgoing(); ++index) lines[incoming + index].mothers = mothers_of(1U << index);
  for (int index = 0; index < std::ssize(resonances); ++index) {
    resonances[index].line.mothers = mothers_of(resonances[index].particles);
    lines.insert(lines.begin() + incoming + index, resonances[index].line);
  }
}

}  // namespace kaon::events
