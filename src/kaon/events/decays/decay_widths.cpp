// With the matrix element averaged over the parent's spin, a width is
//
//   Gamma = |M|^2 p / (8 pi M^2)  for two daughters of momentum p, and for three
//   Gamma = integral of |M|^2 p_3 p_1 / (64 pi^3 M^2) d m_12 d cos(theta),
//
// where p_3 is in the parent's rest frame, and p_1 and its angle theta to p_3 in that of the first two.

#include "kaon/events/decay_widths.hpp"

#include <algorithm>
#include <numeric>

#include "kaon/amplitude/matrix_element.hpp"
#include "kaon/amplitude/model/model_assembly.hpp"
#include "kaon/amplitude/recursion/diagrams.hpp"
#include "kaon/core/context.hpp"
#include "kaon/events/decays/decay_channels.hpp"
#include "kaon/events/kinematics/four_momentum.hpp"
#include "kaon/events/pdf/parton_tables.hpp"

namespace kaon {
namespace detail::events {
namespace {

/// Decays to three particles count if a coarse rule finds them above this share of those to two.
constexpr double least_share_of_three = 0.005;
constexpr int coarse_nodes = 12;
constexpr int fine_nodes = 96;

/// Points in phase space, as [point][leg][E, px, py, pz], with the factors on their matrix elements.
struct DecayRule {
  std::vector<double> momenta;
  std::vector<double> weights;

  void add(std::initializer_list<FourMomentum> legs, double weight) {
    for (const FourMomentum& p : legs) momenta.insert(momenta.end(), {p.e, p.x, p.y, p.z});
    weights.push_back(weight);
  }
};

/// The two daughters of a mass at rest, of which the first has this cosine to the z axis.
std::array<FourMomentum, 2> daughters_of(double mass, double first, double second, double cosine) {
  const double p = decay_momentum(square(mass), square(first), square(second));
  const double x = p * root_or_zero(1 - square(cosine)), z = p * cosine;
  return {{{std::hypot(p, first), x, 0, z}, {std::hypot(p, second), -x, 0, -z}}};
}

/// The midpoint rule on [0, 1] after x = u - sin(2 pi u) / (2 pi). Its nodes crowd at the ends, where phase space has
/// square roots and a propagator may come near its pole.
std::pair<double, double> node_and_weight(int index, int nodes) {
  const double angle = 2 * pi * (index + 0.5) / nodes;
  return {(angle - std::sin(angle)) / (2 * pi), (1 - std::cos(angle)) / nodes};
}

DecayRule rule_for(const Process& decay, int nodes) {
  const auto mass = [&](int leg) { return decay.particle(leg).mass; };
  const FourMomentum parent{mass(0), 0, 0, 0};
  DecayRule rule;
  if (decay.legs() == 3) {
    const auto [first, second] = daughters_of(mass(0), mass(1), mass(2), 0.6);
    rule.add({parent, first, second}, std::hypot(first.x, first.z) / (8 * pi * square(mass(0))));
    return rule;
  }
  const double room = mass(0) - mass(1) - mass(2) - mass(3);
  for (int index = 0; index < nodes * nodes; ++index) {
    const auto [along, mass_weight] = node_and_weight(index / nodes, nodes);
    const auto [across, angle_weight] = node_and_weight(index % nodes, nodes);
    const double pair_mass = mass(1) + mass(2) + along * room;
    const auto [pair, third] = daughters_of(mass(0), pair_mass, mass(3), 1);
    const auto [first, second] = daughters_of(pair_mass, mass(1), mass(2), 2 * across - 1);
    rule.add({parent, first.boosted(pair, pair_mass), second.boosted(pair, pair_mass), third},
             room * mass_weight * 2 * angle_weight * pair.z * std::hypot(first.x, first.z) /
                 (64 * pi * pi * pi * square(mass(0))));
  }
  return rule;
}

/// Those of `channels` that have a width.
std::vector<PartialWidth> partial_widths(Context& context, const std::vector<Process>& channels, int nodes) {
  std::vector<PartialWidth> found;
  for (const Process& decay : channels) {
    std::optional<MatrixElement> element;
    try {
      element.emplace(context, decay, Precision::double_precision, TChannelWidths::gauge_invariant);
    } catch (const amplitude::NoDiagram&) {
      continue;
    }
    const DecayRule rule = rule_for(decay, nodes);
    const auto values = allocate<DeviceView<double>>("kaon::events::decay_values", rule.weights.size());
    element->evaluate(Momenta(context, decay.legs(), upload(context, "kaon::events::decay_points", rule.momenta)),
                      values);
    PartialWidth partial{
        .width = std::inner_product(rule.weights.begin(), rule.weights.end(), download(context, values).begin(), 0.0)};
    if (!std::isfinite(partial.width)) fail("the width of '{}' is not finite", decay.name());
    for (int leg = 1; leg < decay.legs(); ++leg) partial.daughters.push_back(decay.particle(leg).pdg);
    if (partial.width > 0) found.push_back(std::move(partial));
  }
  return found;
}

DecayTable decay_table(Context& context, const ModelSource& source, ParamCard card, const Model& given, int parent) {
  if (given.alpha_s > 0) {
    const StrongCoupling coupling = StrongCoupling::running_from(given.alpha_s, amplitude::scale_of_alpha_s(given));
    // A restriction may have frozen it.
    if (source.default_card().value({"sminputs", {3}}, "aS") && given.particles[parent].mass > 0)
      card.set("sminputs", 3, alpha_s_at(coupling, given.particles[parent].mass));
  }
  const DecayChannels channels(std::make_shared<const Model>(source.model(card)), parent);
  DecayTable table{given.particles[parent].pdg, partial_widths(context, channels.to_two, 1)};
  if (DecayTable{0, partial_widths(context, channels.to_three, coarse_nodes)}.total() >
      least_share_of_three * table.total())
    std::ranges::move(partial_widths(context, channels.to_three, fine_nodes), std::back_inserter(table.decays));
  if (table.decays.empty() && can_decay_to_four(given, parent)) {
    fail("the width of {} cannot be computed, as it decays only to four particles or more; give it in the card",
         given.particles[parent].name);
  }
  std::ranges::stable_sort(table.decays, std::greater(), &PartialWidth::width);
  return table;
}

}  // namespace
}  // namespace detail::events

double DecayTable::total() const {
  double sum = 0;
  for (const PartialWidth& decay : decays) sum += decay.width;
  return sum;
}

std::vector<DecayTable> compute_widths(Context& context, const ModelSource& source, ParamCard& card,
                                       const std::vector<int>& parents) {
  for (const int code : parents) {
    if (card.is_automatic({"decay", {code}})) card.set("decay", code, 0);
  }
  const Model model = source.model(card);
  std::vector<int> particles;
  for (const int code : parents) {
    particles.push_back(detail::amplitude::particle_with_code(model, code));
    if (particles.back() < 0) fail("{}: the model has no particle {} whose width could be computed", card.name(), code);
  }
  std::ranges::stable_sort(particles, {}, [&](int particle) { return model.particles[particle].mass; });
  std::vector<DecayTable> tables;
  for (const int particle : particles) {
    const DecayTable& table = tables.emplace_back(detail::events::decay_table(context, source, card, model, particle));
    std::vector<ParamCard::Branching> ratios;
    for (const PartialWidth& decay : table.decays) ratios.push_back({decay.width / table.total(), decay.daughters});
    if (source.takes_width(table.parent)) card.set_decays(table.parent, table.total(), ratios);
  }
  return tables;
}

ParamCard with_automatic_widths(Context& context, const ModelSource& source, ParamCard card) {
  const std::vector<int> parents = card.automatic_widths();
  if (!parents.empty()) compute_widths(context, source, card, parents);
  return card;
}

}  // namespace kaon
