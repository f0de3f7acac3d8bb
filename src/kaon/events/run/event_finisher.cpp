#include "kaon/events/run/event_finisher.hpp"

#include "kaon/amplitude/model/model_assembly.hpp"
#include "kaon/core/math/hash.hpp"
#include "kaon/core/math/random.hpp"

namespace kaon::detail::events {

EventFinisher::EventFinisher(Context& context, RunSetup& setup, const GeneratorOptions& options,
                             const ParamCard& parameters)
    : setup_(setup), least_lifetime_(setup.run_card.number("time_of_flight")) {
  const Variations variations(context.communicator(), setup);
  context.communicator().agree([&] {
    if (!variations.list.empty()) systematics_.emplace(context, setup, variations, options.alpha_s.has_value());
    if (!options.reweight_card.text.empty()) reweighting_.emplace(context, setup, options, parameters);
    if (!options.madspin_card.text.empty()) decays_.emplace(context, setup, options, parameters);
  });
  labels_ = variations.labels;
  for (const WeightLabel& label : reweighting_ ? reweighting_->labels() : std::vector<WeightLabel>()) {
    if (std::ranges::count(labels_, label.id, &WeightLabel::id) > 0)
      fail("{}: a variation of the scales or densities has the name {} already", options.reweight_card.name, label.id);
    labels_.push_back(label);
  }
}

int EventFinisher::most_particles() const {
  int most = 0;
  for (const SubprocessGroup& group : setup_.groups) {
    // A tree has three lines fewer than legs, and only those with a width can be listed.
    const int legs =
        decays_ ? decays_->most_legs_of(static_cast<int>(&group - setup_.groups.data())) : group.process.legs();
    const auto may_resonate = [&](const Pole& pole) { return !pole.is_spacelike && group.particle_of(pole).width > 0; };
    most = std::max(most, decays_ || std::ranges::any_of(group.poles, may_resonate) ? 2 * legs - 3 : legs);
  }
  return most;
}

void EventFinisher::complete(EventRound& round) {
  if (round.points.empty()) return;
  if (systematics_) round.varied = systematics_->factors(round.points, round.histories);
  if (reweighting_) round.reweighted = reweighting_->factors(round.points);
  if (decays_) round.decayed = decays_->decay(round.points);
  for (std::size_t index = 0; index < round.decayed.size(); ++index) {
    if (round.has_decayed(index)) round.points[index].weight *= round.decayed[index].weight;
  }
}

void EventFinisher::finish(const EventRound& round, std::size_t index, Event& event) const {
  const KeptPoint& point = round.points[index];
  event.process = setup_.groups[point.group].number;
  event.history = round.histories.empty() ? std::nullopt : std::optional(round.histories[index]);
  event.weights.resize(labels_.size());
  const std::size_t variations = round.varied.size() / round.points.size();
  for (std::size_t label = 0; label < variations; ++label)
    event.weights[label] = event.weight * round.varied[index * variations + label];
  for (std::size_t label = variations; label < labels_.size(); ++label)
    event.weights[label] = event.weight * round.reweighted[(label - variations) * round.points.size() + index];
  if (least_lifetime_ >= 0) draw_lifetimes(point, event);
}

void EventFinisher::draw_lifetimes(const KeptPoint& point, Event& event) const {
  constexpr double hbar_c_in_gev_mm = 1.973269804e-13;
  const Model& model = setup_.groups[0].process.model();
  RandomSequence random(mix_bits(setup_.seed), point.number, point.group);
  for (EventParticle& particle : event.particles) {
    const double width = model.particles[amplitude::particle_with_code(model, particle.pdg)].width;
    if (width == 0 || particle.status == EventParticle::incoming) continue;
    const double lifetime = -std::log(random.next()) * hbar_c_in_gev_mm / width;
    if (lifetime > least_lifetime_) particle.lifetime = lifetime;
  }
}

}  // namespace kaon::detail::events
