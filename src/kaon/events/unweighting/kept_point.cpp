#include "kaon/events/unweighting/kept_point.hpp"

#include <algorithm>
#include <cmath>

namespace kaon::detail::events {
namespace {

bool holds(OutgoingSet whole, OutgoingSet part) { return (whole & part) == part; }

}  // namespace

void fill_event(const RunSetup& setup, const KeptPoint& point, const std::vector<amplitude::ColourLines>& flow,
                const ResonanceDrawer& drawer, Event& event) {
  const SubprocessGroup& group = setup.groups[point.group];
  const Subprocess& subprocess = group.subprocesses[point.subprocess];
  const int incoming = group.process.incoming();
  const std::vector<int> helicities = group.process.helicities(point.helicity);
  event.scale = point.scale;
  event.alpha_qed = setup.alpha_qed;
  event.alpha_s = point.alpha_s;
  std::vector<EventParticle>& lines = event.particles;
  lines.clear();
  for (int leg = 0; leg < group.process.legs(); ++leg) {
    EventParticle& line = lines.emplace_back(
        EventParticle{subprocess.pdg[leg], leg < incoming ? EventParticle::incoming : EventParticle::outgoing});
    for (const int end : {0, 1}) line.colours[end] = numbered_line(flow[leg][end]);
    std::copy_n(point.momenta[leg], 4, line.momentum.begin());
    line.mass = group.process.particle(leg).mass;
    line.helicity = helicities[leg];
  }
  const EventColours colours(flow, group.process.legs(), incoming);
  std::vector<Resonance> resonances = drawer.draw(lines, colours, point.diagram_random);
  // An interference's helicities were drawn from the square, which has another distribution.
  if (group.process.has_squared_orders()) {
    for (EventParticle& line : lines) line.helicity = EventParticle().helicity;
  }
  if (subprocess.is_mirrored) std::swap(lines[0], lines[1]);

  const auto mothers_of = [&](OutgoingSet set) {
    std::array<int, 2> mothers{1, incoming == 2 ? 2 : 0};
    for (int index = 0; index < std::ssize(resonances); ++index) {
      const OutgoingSet whole = resonances[index].particles;
      if (whole != set && holds(whole, set)) mothers.fill(incoming + index + 1);
    }
    return mothers;
  };
  for (int index = 0; index < group.outgoing(); ++index) lines[incoming + index].mothers = mothers_of(1U << index);
  std::vector<std::uint32_t> decays;
  for (int index = 0; index < std::ssize(resonances); ++index) {
    decays.push_back(resonances[index].particles << incoming);
    resonances[index].line.mothers = mothers_of(resonances[index].particles);
    lines.insert(lines.begin() + incoming + index, resonances[index].line);
  }
  // The draw of the diagram has no use for these late digits.
  colours.join_hidden_junctions(decays, std::fmod(1e9 * point.diagram_random, 1), lines);
}

}  // namespace kaon::detail::events
