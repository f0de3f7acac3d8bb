#include "kaon/events/unweighting/kept_point.hpp"

#include <cmath>

#include "kaon/events/kinematics/rest_frame.hpp"

namespace kaon::detail::events {
namespace {

bool holds(OutgoingSet whole, OutgoingSet part) { return (whole & part) == part; }

/// Half a turn about the x axis, if the point's subprocess is mirrored.
FourMomentum turned(const RunSetup& setup, const KeptPoint& point, const FourMomentum& p) {
  return setup.groups[point.group].subprocesses[point.subprocess].is_mirrored ? FourMomentum{p.e, p.x, -p.y, -p.z} : p;
}

double collision_rapidity(const RunSetup& setup, const KeptPoint& point) {
  return setup.is_decay ? 0 : turned(setup, point, point.momenta[0] + point.momenta[1]).rapidity();
}

}  // namespace

LegMomenta in_collision_frame(const RunSetup& setup, const KeptPoint& point) {
  LegMomenta momenta{};
  const double rapidity = collision_rapidity(setup, point);
  for (int leg = 0; leg < setup.groups[point.group].process.legs(); ++leg)
    momenta[leg] = turned(setup, point, point.momenta[leg]).boosted_along_z(-rapidity);
  // A single particle is at rest, where its spin is taken along z, and rounding must not turn that round.
  if (!setup.is_decay && setup.groups[point.group].outgoing() == 1) momenta[2].z = 0;
  return momenta;
}

LegMomenta in_helicity_frame(const RunSetup& setup, const KeptPoint& point) {
  LegMomenta momenta = in_collision_frame(setup, point);
  if (setup.helicity_frame != 0)
    to_rest_frame_of(setup.helicity_frame, momenta.data(), setup.groups[point.group].process.legs());
  return momenta;
}

LegMomenta in_laboratory(const RunSetup& setup, const KeptPoint& point, LegMomenta momenta) {
  const double rapidity = collision_rapidity(setup, point);
  for (FourMomentum& p : momenta) p = turned(setup, point, p.boosted_along_z(rapidity));
  return momenta;
}

void fill_event(const RunSetup& setup, const SubprocessGroup& group, const Subprocess& subprocess,
                const KeptPoint& point, const std::vector<amplitude::ColourLines>& flow, const ResonanceDrawer& drawer,
                Event& event) {
  const int incoming = group.process.incoming();
  const std::vector<int> helicities = group.process.helicities(point.helicity);
  event.scale = point.scale;
  event.renormalisation_scale = point.renormalisation;
  event.alpha_qed = setup.alpha_qed;
  event.alpha_s = point.alpha_s;
  std::vector<EventParticle>& lines = event.particles;
  lines.clear();
  for (int leg = 0; leg < group.process.legs(); ++leg) {
    EventParticle& line = lines.emplace_back(
        EventParticle{subprocess.pdg[leg], leg < incoming ? EventParticle::incoming : EventParticle::outgoing});
    for (const int end : {0, 1}) line.colours[end] = numbered_line(flow[leg][end]);
    line.momentum = {point.momenta[leg].e, point.momenta[leg].x, point.momenta[leg].y, point.momenta[leg].z};
    if (setup.scales.clustering.matches && leg >= incoming)
      line.jet_scale = point.jet_scales[leg] > 0 ? point.jet_scales[leg] : std::sqrt(setup.beams.s);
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
  // The random number's digits from the tenth on hardly affect the diagram, and so serve as a second number.
  colours.join_hidden_junctions(decays, std::fmod(1e9 * point.diagram_random, 1), lines);
}

}  // namespace kaon::detail::events
