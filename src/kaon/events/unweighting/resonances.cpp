#include "kaon/events/unweighting/resonances.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "kaon/amplitude/colour/orderings.hpp"
#include "kaon/amplitude/model/lorentz_structure.hpp"
#include "kaon/amplitude/recursion/widths.hpp"
#include "kaon/events/kinematics/square.hpp"
#include "kaon/events/phase_space/peak_resolution.hpp"

namespace kaon::detail::events {
namespace {

using amplitude::Current;
using amplitude::Fusion;
using amplitude::LegSet;
using LabMomentum = std::array<double, 4>;

/// For the left- and the right-handed field of a fermion line. A boson has only the first.
using ByChirality = std::array<double, 2>;

double squared_mass(const LabMomentum& p) { return p[0] * p[0] - p[1] * p[1] - p[2] * p[2] - p[3] * p[3]; }

/// The total momentum of the legs in `set`, with incoming ones counted negative.
LabMomentum momentum_of(std::span<const EventParticle> legs, LegSet set) {
  LabMomentum sum{};
  for (; set != 0; set &= set - 1) {
    const EventParticle& leg = legs[std::countr_zero(set)];
    for (int mu = 0; mu < 4; ++mu)
      sum[mu] += leg.status == EventParticle::incoming ? -leg.momentum[mu] : leg.momentum[mu];
  }
  return sum;
}

/// Whether all vertices have fused operations, and their fermions are a Dirac particle and an antiparticle.
bool has_plain_fermion_lines(const Model& model, const amplitude::Diagrams& diagrams) {
  const auto is_plain = [&](const Fusion& fusion) {
    const Vertex& vertex = *fusion.vertex;
    if (vertex.lorentz != Lorentz::ffv && vertex.lorentz != Lorentz::ffs) return vertex.lorentz != Lorentz::general;
    return model.particles[vertex.particles[0]].pdg < 0 && model.particles[vertex.particles[1]].pdg > 0;
  };
  return std::ranges::all_of(diagrams.currents,
                             [&](const Current& current) { return std::ranges::all_of(current.fusions, is_plain); });
}

/// The sum of a vertex's squared couplings, each times the power of `s` that makes it a pure number.
double strength_of(const Model& model, const Vertex& vertex, double s) {
  double dimension = -4;
  for (const int particle : vertex.particles) dimension += model.particles[particle].is_fermion() ? 1.5 : 1;
  double sum = 0;
  for (const double coupling : vertex.parts[0].couplings) sum += square(coupling);
  if (vertex.lorentz != Lorentz::general)
    return sum * std::pow(s, dimension + (vertex.lorentz == Lorentz::vvv ? 1 : 0));
  double terms = 0;
  for (const auto& [term, coefficient] : vertex.structure->terms) {
    int momenta = 0;
    amplitude::LorentzTerm(term).for_each_symbol(
        [&](const auto& symbol) { momenta += symbol.kind == amplitude::VectorSymbol::momentum ? 1 : 0; });
    terms += std::norm(coefficient) * std::pow(s, dimension + momenta);
  }
  return sum * terms;
}

/// Picks the first alternative whose running share exceeds `random`, and rescales that to serve the next choice.
std::size_t pick(const std::vector<double>& weights, double& random) {
  double left = 0;
  for (const double weight : weights) left += random * weight;
  std::size_t chosen = 0;
  for (std::size_t index = 0; index < weights.size() && left >= 0; ++index) {
    if (!(weights[index] > 0)) continue;
    chosen = index;
    random = std::min(left / weights[index], 1.0);
    left -= weights[index];
  }
  return chosen;
}

}  // namespace

/// One event's sums over each current's sub-diagrams, and the descent that picks one diagram from them.
class ResonanceDrawer::DiagramDraw {
 public:
  DiagramDraw(const ResonanceDrawer& drawer, std::span<const EventParticle> legs, const EventColours& colours,
              double random)
      : drawer_(drawer),
        currents_(drawer.diagrams_.currents),
        legs_(legs),
        colours_(colours),
        random_(random),
        s_(squared_mass(momentum_of(legs, (1U << drawer.process_.incoming()) - 1))) {}

  /// From the mass shell, in widths. A peak that is too narrow to resolve counts as wide as its window. The parent of a
  /// decay in a chain is always listed.
  double distance(int current) const {
    if (drawer_.process_.decay_to(currents_[current].legs) != nullptr) return -1;
    const Particle& particle = particle_of(current);
    const double mass = std::sqrt(squared_mass(momentum_of(legs_, decay_legs(current))));
    return std::abs(mass - particle.mass) / std::max(particle.width, drawer_.resolution_ / particle.mass);
  }

  /// The currents of the drawn diagram that can resonate.
  std::vector<int> resonant_currents() {
    sums_.reserve(currents_.size());
    for (int current = 0; current < std::ssize(currents_); ++current) add_sums(current);
    std::vector<double> weights;
    for (const auto& cut : drawer_.diagrams_.cuts) {
      for (const int side : {0, 1}) weights.push_back(sums_[cut.branch][side] * sums_[cut.rest][side]);
    }
    const std::size_t chosen = pick(weights, random_);
    if (!(weights[chosen] > 0)) return {};
    const auto& cut = drawer_.diagrams_.cuts[chosen / 2];
    for (const int current : {cut.branch, cut.rest}) descend(current, static_cast<int>(chosen % 2));
    return std::move(found_);
  }

  Resonance resonance(int current) const {
    const Particle& particle = particle_of(current);
    const bool flows_out = amplitude::has_leg(currents_[current].legs, 0);
    const int pdg = flows_out ? particle.pdg : drawer_.process_.model().particles[particle.antiparticle].pdg;
    Resonance found{drawer_.decays_[current], {pdg, EventParticle::resonance}};
    found.line.momentum = momentum_of(legs_, decay_legs(current));
    found.line.mass = std::sqrt(squared_mass(found.line.momentum));
    found.line.colours = colours_.colours_of(decay_legs(current));
    return found;
  }

 private:
  const Particle& particle_of(int current) const {
    return drawer_.process_.model().particles[currents_[current].particle];
  }
  LegSet decay_legs(int current) const { return drawer_.decays_[current] << drawer_.process_.incoming(); }

  void add_sums(int index) {
    const Current& current = currents_[index];
    if (current.fusions.empty()) return sums_.push_back(of_external(std::countr_zero(current.legs)));
    const ByChirality propagator = current.amputated ? ByChirality{1, 0} : of_propagator(index);
    if (propagator[0] == 0) return sums_.push_back({});
    ByChirality at_vertex{};
    for (const Fusion& fusion : current.fusions) {
      for (const int side : {0, 1}) at_vertex[chirality_in(fusion, fusion.out_slot, side)] += of_fusion(fusion, side);
    }
    sums_.push_back({propagator[0] * at_vertex[0] + propagator[1] * at_vertex[1],
                     propagator[0] * at_vertex[1] + propagator[1] * at_vertex[0]});
  }

  /// A mass lets a fermion's helicity differ from its field's chirality, by m / (E + |p|) in the amplitude.
  ByChirality of_external(int leg) const {
    const EventParticle& particle = legs_[leg];
    if (drawer_.process_.particle(leg).spin != Spin::fermion || !drawer_.follows_chirality_) return {1, 0};
    const double energy = energy_of(leg);
    const double flipped =
        square(particle.mass / (energy + std::sqrt(std::max(square(energy) - square(particle.mass), 0.0))));
    return (particle.helicity < 0) == (particle.pdg > 0) ? ByChirality{1, flipped} : ByChirality{flipped, 1};
  }

  /// In the collision's rest frame, where helicities are defined.
  double energy_of(int leg) const {
    const LabMomentum outflow = momentum_of(legs_, (1U << drawer_.process_.incoming()) - 1);
    const LabMomentum& p = legs_[leg].momentum;
    return (p[1] * outflow[1] + p[2] * outflow[2] + p[3] * outflow[3] - p[0] * outflow[0]) / std::sqrt(s_);
  }

  /// The squared propagator, where it keeps a chirality and where it flips it. Its numerator is the scale that the
  /// vertices at its ends bring. It is zero if the colour flow has other lines there than the particle carries.
  ByChirality of_propagator(int current) const {
    const Particle& particle = particle_of(current);
    const LegSet legs = currents_[current].legs;
    const int lines = particle.colour == Colour::singlet                         ? 0
                      : particle.colour == Colour::octet || particle.is_sextet() ? 2
                                                                                 : 1;
    if (particle.is_colour_trace || colours_.lines_leaving(legs) != lines) return {};
    const double virtuality = squared_mass(momentum_of(legs_, legs));
    const double pole = square(particle.mass);
    const double pole_width = particle.mass * particle.width;
    const double resolution = drawer_.resolution_;
    const bool is_spread =
        drawer_.decays_[current] != 0 && std::max(pole_width, std::abs(virtuality - pole)) < resolution;
    const double denominator = is_spread ? 2 * pole_width * resolution / std::numbers::pi
                                         : std::max(square(virtuality - pole) + square(pole_width), square(resolution));
    const bool is_fermion = particle.is_fermion();
    const double scale = virtuality < 0 && !is_fermion ? s_ : std::max({std::abs(virtuality), pole, resolution});
    return {s_ * scale / denominator, is_fermion && drawer_.follows_chirality_ ? s_ * pole / denominator : 0};
  }

  /// `side` is the chirality of a vertex's unbarred fermion. A scalar gives the barred one the other.
  int chirality_in(const Fusion& fusion, int slot, int side) const {
    const Lorentz lorentz = fusion.vertex->lorentz;
    if (!drawer_.follows_chirality_ || slot > 1 || (lorentz != Lorentz::ffv && lorentz != Lorentz::ffs)) return 0;
    return lorentz == Lorentz::ffs && slot == 0 ? 1 - side : side;
  }

  double of_vertex(const Vertex& vertex, int side) const {
    if (!drawer_.follows_chirality_) return side == 0 ? strength_of(drawer_.process_.model(), vertex, s_) : 0;
    const bool has_fermions = vertex.lorentz == Lorentz::ffv || vertex.lorentz == Lorentz::ffs;
    if (side == 1 && !has_fermions) return 0;
    const double weight = square(vertex.parts[0].couplings[vertex.lorentz == Lorentz::vvvv ? 1 : side]);
    // A cubic coupling of a scalar to bosons is a mass.
    return vertex.particles.size() == 3 && !has_fermions && vertex.lorentz != Lorentz::vvv ? weight / s_ : weight;
  }

  double of_fusion(const Fusion& fusion, int side) const {
    double weight = of_vertex(*fusion.vertex, side);
    for (int slot = 0; slot < fusion.slots(); ++slot) {
      if (slot != fusion.out_slot) weight *= sums_[fusion.currents[slot]][chirality_in(fusion, slot, side)];
    }
    return weight;
  }

  /// Picks one of a current's vertices by its share of the sum, and goes on into that vertex's operands.
  void descend(int index, int chirality) {
    const Current& current = currents_[index];
    if (current.fusions.empty()) return;
    if (drawer_.decays_[index] != 0) found_.push_back(index);
    const ByChirality propagator = current.amputated ? ByChirality{1, 0} : of_propagator(index);
    std::vector<double> weights;
    for (const Fusion& fusion : current.fusions) {
      for (const int side : {0, 1}) {
        weights.push_back(propagator[chirality_in(fusion, fusion.out_slot, side) ^ chirality] *
                          of_fusion(fusion, side));
      }
    }
    const std::size_t chosen = pick(weights, random_);
    const Fusion& fusion = current.fusions[chosen / 2];
    for (int slot = 0; slot < fusion.slots(); ++slot) {
      if (slot != fusion.out_slot)
        descend(fusion.currents[slot], chirality_in(fusion, slot, static_cast<int>(chosen % 2)));
    }
  }

  const ResonanceDrawer& drawer_;
  const std::vector<Current>& currents_;
  std::span<const EventParticle> legs_;
  const EventColours& colours_;
  double random_;
  /// The collision's squared energy, which makes all weights pure numbers.
  double s_;
  std::vector<ByChirality> sums_;
  std::vector<int> found_;
};

ResonanceDrawer::ResonanceDrawer(const RunSetup& setup, const SubprocessGroup& group)
    : process_(group.process),
      diagrams_(amplitude::find_diagrams(process_, false)),
      follows_chirality_(has_plain_fermion_lines(process_.model(), diagrams_)),
      window_(setup.resonance_window),
      resolution_(peak_resolution(setup.beams).window) {
  const amplitude::Widths widths(process_, diagrams_, TChannelWidths::gauge_invariant);
  for (const Current& current : diagrams_.currents) {
    const bool resonates = current.has_propagator() && widths.is_resonant(current);
    if (resonates) resonant_.push_back(static_cast<int>(decays_.size()));
    decays_.push_back(resonates ? widths.products(current) >> process_.incoming() : 0);
  }
}

Junctions ResonanceDrawer::junctions() const {
  return !resonant_.empty() && amplitude::has_epsilon_tensor(diagrams_) ? Junctions::kept : Junctions::reduced;
}

void ResonanceDrawer::require_colour_lines() const {
  if (junctions() == Junctions::kept) amplitude::order_by_colour(process_, diagrams_, Junctions::kept);
}

std::vector<Resonance> ResonanceDrawer::draw(std::span<const EventParticle> legs, const EventColours& colours,
                                             double random) const {
  DiagramDraw event(*this, legs, colours, random);
  const auto is_near = [&](int current) { return event.distance(current) < window_; };
  if (std::ranges::none_of(resonant_, is_near)) return {};
  std::vector<int> currents = event.resonant_currents();
  std::ranges::stable_sort(currents, {}, [&](int current) { return event.distance(current); });
  std::vector<Resonance> chosen;
  for (const int current : currents) {
    if (!is_near(current)) break;
    // A particle that radiates before it decays is listed once, where it is nearer to its mass.
    const Resonance next = event.resonance(current);
    const auto repeats = [&](const Resonance& other) {
      return other.line.pdg == next.line.pdg && (other.particles & next.particles) != 0;
    };
    if (std::ranges::none_of(chosen, repeats)) chosen.push_back(next);
  }
  std::ranges::stable_sort(chosen, {}, [](const Resonance& resonance) { return -std::popcount(resonance.particles); });
  return chosen;
}

}  // namespace kaon::detail::events
