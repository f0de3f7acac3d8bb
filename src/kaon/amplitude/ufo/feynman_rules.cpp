#include "kaon/amplitude/ufo/feynman_rules.hpp"

#include <numeric>

#include "kaon/amplitude/model/colour_traces.hpp"
#include "kaon/amplitude/model/model_assembly.hpp"
#include "kaon/amplitude/model/process_syntax.hpp"
#include "kaon/amplitude/ufo/colour_text.hpp"
#include "kaon/amplitude/ufo/lorentz_text.hpp"
#include "kaon/amplitude/ufo/particle_names.hpp"
#include "kaon/core/text/text.hpp"

namespace kaon::detail::ufo {
namespace {

using amplitude::LorentzStructure;

constexpr std::size_t most_particles = 2000;

/// Runs `work`, and puts the place in the model's files before its error unless that has one.
template <class Work>
auto explained(const std::string& origin, std::string_view what, const Work& work) {
  try {
    return work();
  } catch (const Error& error) {
    if (has_origin(error.what())) throw;
    fail("{}: {}: {}", origin, what, error.what());
  }
}

Colour colour_of(int dimension) {
  const std::map<int, Colour> known = {{1, Colour::singlet}, {3, Colour::triplet}, {-3, Colour::antitriplet},
                                       {8, Colour::octet},   {6, Colour::sextet},  {-6, Colour::antisextet}};
  if (!known.contains(dimension)) fail("its colour is {}, and not 1, 3, 6 or 8", dimension);
  return known.at(dimension);
}

class RuleMaker {
 public:
  RuleMaker(const UfoModel& ufo, const ModelInputs& inputs, const ParamCard& card)
      : ufo_(ufo), inputs_(inputs), values_(inputs.values_for(card)) {}

  Model make() && {
    model_.alpha_s = values_.alpha_s;
    model_.warnings = values_.warnings;
    model_.orders = ufo_.orders;
    add_particles();
    for (const VertexEntry& vertex : ufo_.vertices) add_vertices(vertex);
    amplitude::add_colour_traces(model_);
    const auto bottom = std::ranges::find(ufo_.particles, 5, &ParticleEntry::pdg);
    amplitude::add_usual_multiparticles(model_, bottom != ufo_.particles.end() && inputs_.is_always_zero(bottom->mass));
    return std::move(model_);
  }

 private:
  /// What the terms of one Vertex have in common.
  struct TermKind {
    std::vector<int> orders;
    std::optional<int> strong_power;
    int colour = 0;

    auto operator<=>(const TermKind&) const = default;
  };

  void add_particles() {
    if (ufo_.particles.size() > most_particles) fail("a model may have {} particles", most_particles);
    int count = 0;
    for (const ParticleEntry& entry : ufo_.particles) places_.push_back(entry.is_unphysical ? -1 : count++);
    for (const ParticleEntry& entry : ufo_.particles) {
      if (entry.is_unphysical) continue;
      model_.particles.push_back(explained(entry.origin, quote(entry.name), [&] { return particle_of(entry); }));
    }
    give_usual_names(model_.particles);
  }

  Particle particle_of(const ParticleEntry& entry) const {
    amplitude::require_plain_name(entry.name);
    for (const Particle& other : model_.particles) {
      if (other.name == entry.name || other.pdg == entry.pdg)
        fail("{} has the same name or PDG code", quote(other.name));
    }
    if (entry.spin < 1 || entry.spin > 5) fail("its 2 s + 1 is {}, and not from 1 to 5", entry.spin);
    const double mass = values_.formulas.value_of(entry.mass).real();
    Particle particle{entry.name,
                      entry.pdg,
                      places_[entry.antiparticle],
                      static_cast<Spin>(entry.spin - 1),
                      colour_of(entry.colour),
                      std::abs(mass)};
    particle.width = mass == 0 ? 0 : std::abs(values_.formulas.value_of(entry.width).real());
    particle.has_negative_mass = mass < 0 && particle.is_fermion();
    particle.charge = entry.charge;
    if (entry.propagator) particle.propagator = own_propagator(*entry.propagator, particle);
    return particle;
  }

  std::shared_ptr<amplitude::OwnPropagator> own_propagator(const Propagator& text, const Particle& particle) const {
    auto own = std::make_shared<amplitude::OwnPropagator>();
    const std::pair constants(particle.signed_mass(), particle.width);
    try {
      if (particle.has_high_spin()) fail("Kaon takes a model's own propagators up to spin 1");
      own->numerator = parse_lorentz(text.numerator, {{particle.spin, particle.spin}, {}, constants}, values_.formulas);
      own->denominator = parse_lorentz(text.denominator, {{}, {}, constants}, values_.formulas);
    } catch (const Error& error) {
      own->obstacle = fmt::format("{}: the propagator: {}", text.origin, error.what());
    }
    return own;
  }

  /// Each leg's slot. Fermions come first and scalars last, and an even leg, which is barred, comes before an odd one.
  std::vector<int> slots_of(const std::vector<int>& outgoing) const {
    const auto rank = [&](int leg) {
      const Particle& particle = model_.particles[outgoing[leg]];
      return particle.is_fermion() ? std::pair(0, leg ^ 1) : std::pair(particle.spin == Spin::scalar ? 2 : 1, leg);
    };
    std::vector<int> legs(outgoing.size()), slots(outgoing.size());
    std::iota(legs.begin(), legs.end(), 0);
    std::ranges::sort(legs, {}, rank);
    for (int slot = 0; slot < std::ssize(legs); ++slot) slots[legs[slot]] = slot;
    return slots;
  }

  void add_vertices(const VertexEntry& entry) {
    std::vector<int> outgoing;
    for (const int particle : entry.particles) outgoing.push_back(places_[particle]);
    if (std::ranges::count(outgoing, -1) > 0) return;
    if (outgoing.size() < 3) fail("{}: a vertex needs three particles or more", entry.origin);
    StructureLegs legs{.slots = slots_of(outgoing)};
    std::vector<Colour> colours;
    Vertex pattern{.particles = outgoing};
    for (std::size_t leg = 0; leg < outgoing.size(); ++leg) {
      const Particle& particle = model_.particles[outgoing[leg]];
      pattern.particles[legs.slots[leg]] = particle.antiparticle;
      legs.spins.push_back(particle.spin);
      colours.push_back(particle.colour);
    }
    for (auto& [kind, structure] : in_order_of_terms(entry, sum_terms(entry, legs, pattern))) {
      pattern.orders = kind.orders;
      pattern.strong_power = kind.strong_power;
      try {
        const std::string& text = entry.colours[kind.colour];
        const ColourStructure colour = explained(entry.origin, "the colour structure " + quote(text),
                                                 [&] { return parse_colour(text, colours, legs.slots); });
        for (auto& term : structure.terms) term.second *= colour.factor * Number(0, -1);
        amplitude::add_vertex(model_, pattern, colour.flows, std::move(structure));
      } catch (const Error& error) {
        add_obstacle(pattern, error);
      }
    }
  }

  /// MadGraph makes a vertex for each set of coupling orders as it meets them, and numbers its diagrams accordingly.
  std::vector<std::pair<TermKind, LorentzStructure>> in_order_of_terms(
      const VertexEntry& entry, std::map<TermKind, LorentzStructure> sums) const {
    std::vector<std::pair<TermKind, LorentzStructure>> list(std::move_iterator(sums.begin()),
                                                            std::move_iterator(sums.end()));
    const auto orders_of = [&](const VertexEntry::Term& term) { return ufo_.couplings[term.coupling].orders; };
    std::ranges::stable_sort(
        list, {}, [&](const auto& sum) { return std::ranges::find(entry.terms, sum.first.orders, orders_of); });
    return list;
  }

  /// The couplings times their Lorentz structures. A term that has no value becomes an obstacle.
  std::map<TermKind, LorentzStructure> sum_terms(const VertexEntry& entry, const StructureLegs& legs, Vertex pattern) {
    std::map<TermKind, LorentzStructure> sums;
    for (const VertexEntry::Term& term : entry.terms) {
      if (inputs_.is_removed(term.coupling)) continue;
      const Coupling& coupling = ufo_.couplings[term.coupling];
      try {
        if (std::ssize(legs.slots) > most_slots) fail("{}: a vertex may have {} particles", entry.origin, most_slots);
        const auto [value, power] =
            explained(coupling.origin, "the coupling", [&] { return value_and_power(coupling); });
        // A coupling that only the card makes zero still counts where the lowest orders are sought.
        LorentzStructure& sum = sums[{coupling.orders, power, term.colour}];
        if (value == 0.0) continue;
        for (const auto& [part, factor] : structure_of(term.lorentz, legs).terms) sum.add(part, value * factor);
      } catch (const Error& error) {
        pattern.orders = coupling.orders;
        add_obstacle(pattern, error);
      }
    }
    return sums;
  }

  void add_obstacle(Vertex vertex, const Error& error) {
    vertex.lorentz = Lorentz::general;
    vertex.obstacle = error.what();
    model_.vertices.push_back(std::move(vertex));
  }

  std::pair<Number, std::optional<int>> value_and_power(const Coupling& coupling) const {
    const Number value = values_.formulas.value_of(coupling.formula);
    const Number stronger = values_.with_doubled_coupling.value_of(coupling.formula);
    if (value == 0.0 || stronger == 0.0) {
      const auto qcd = std::ranges::find(ufo_.orders, "QCD", &CouplingOrder::name) - ufo_.orders.begin();
      return {value, value != stronger ? std::nullopt
                                       : std::optional(qcd < std::ssize(coupling.orders) ? coupling.orders[qcd] : 0)};
    }
    const double power = std::round(std::log2(std::abs(stronger) / std::abs(value)));
    const bool is_power = std::abs(stronger - std::exp2(power) * value) <= 1e-12 * std::abs(stronger);
    return {value, is_power ? std::optional(static_cast<int>(power)) : std::nullopt};
  }

  const LorentzStructure& structure_of(int index, const StructureLegs& legs) {
    const std::pair key(index, legs.spins);
    if (!structures_.contains(key)) {
      const LorentzEntry& entry = ufo_.structures[index];
      structures_[key] = explained(entry.origin, "the Lorentz structure",
                                   [&] { return parse_lorentz(entry.structure, legs, values_.formulas); });
    }
    return structures_.at(key);
  }

  const UfoModel& ufo_;
  const ModelInputs& inputs_;
  ParameterValues values_;
  Model model_;
  /// Each of the UFO model's particles in the model, or -1.
  std::vector<int> places_;
  std::map<std::pair<int, std::vector<Spin>>, LorentzStructure> structures_;
};

}  // namespace

Model feynman_rules(const UfoModel& ufo, const ModelInputs& inputs, const ParamCard& card) {
  return RuleMaker(ufo, inputs, card).make();
}

}  // namespace kaon::detail::ufo
