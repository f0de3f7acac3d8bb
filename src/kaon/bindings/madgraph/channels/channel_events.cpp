#include "kaon/bindings/madgraph/channels/channel_events.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace kaon::detail::madgraph {
namespace {

constexpr int none = -1;

/// The first place whose running share of the weights exceeds `random`; none if they are all zero.
template <class WeightOf>
int draw(std::size_t count, double random, const WeightOf& weight_of) {
  double total = 0;
  for (std::size_t place = 0; place < count; ++place) total += weight_of(place);
  int drawn = none;
  double running = 0;
  for (std::size_t place = 0; place < count && !(drawn != none && running > random * total); ++place) {
    if (!(weight_of(place) > 0)) continue;
    running += weight_of(place);
    drawn = static_cast<int>(place);
  }
  return drawn;
}

int draw(const std::vector<double>& weights, double random) {
  return draw(weights.size(), random, [&](std::size_t place) { return weights[place]; });
}

/// As in MadEvent, any flow may be drawn if all those that fit the channel vanish.
int draw_flow(const std::vector<double>& weights, const Channel* channel, double random) {
  if (channel == nullptr) return draw(weights, random);
  const std::vector<int>& fitting = channel->flows;
  const int drawn = draw(fitting.size(), random, [&](std::size_t place) { return weights[fitting[place]]; });
  return drawn != none ? fitting[drawn] : draw(weights, random);
}

int channel_at(const CallerNumbering& numbering, int diagram) {
  const auto found = std::ranges::lower_bound(numbering.channels, diagram, {}, &Channel::diagram);
  const bool is_there = found != numbering.channels.end() && found->diagram == diagram;
  return is_there ? static_cast<int>(found - numbering.channels.begin()) : none;
}

/// Where no single diagram contributes, the channels share alike.
void turn_into_shares(std::vector<double>& weights) {
  const double sum = std::reduce(weights.begin(), weights.end());
  const bool is_usable = sum > 0 && std::isfinite(sum);
  const double factor = 1 / (is_usable ? sum : static_cast<double>(weights.size()));
  for (double& weight : weights) weight = is_usable ? weight * factor : factor;
}

void require_valid_diagram(const ChannelEvents& batch, const CallerNumbering& numbering, int given) {
  const int diagram = given - batch.events.first_number;
  if (diagram == none && batch.diagram_randoms != nullptr) return;
  if (channel_at(numbering, diagram) == none) fail("the process has no channel for the diagram {}", given);
}

void require_valid_configuration(const ChannelEvents& batch, const CallerNumbering& numbering, int given) {
  const int configuration = given - batch.events.first_number;
  if (configuration < none || configuration >= std::ssize(numbering.configurations))
    fail("the process has no configuration {}", given);
}

}  // namespace

void require_valid_inputs(const ChannelEvents& batch, const CallerNumbering& numbering) {
  const HostEvents& events = batch.events;
  const auto last_helicity = events.first_number + std::ssize(numbering.helicities) - 1;
  for (std::int64_t place = 0; place < events.count; ++place) {
    if (batch.given_diagrams != nullptr) require_valid_diagram(batch, numbering, batch.given_diagrams[place]);
    if (batch.configurations != nullptr) require_valid_configuration(batch, numbering, batch.configurations[place]);
    if (events.alpha_s != nullptr && events.alpha_s[place] < 0)
      fail("the strong coupling of event {} is {}", place + events.first_number, events.alpha_s[place]);
    const int helicity = events.given_helicities != nullptr ? events.given_helicities[place] : events.first_number;
    if (helicity < events.first_number || helicity > last_helicity)
      fail("the helicity {} is outside {} to {}", helicity, events.first_number, last_helicity);
  }
}

void write_outputs(const ChannelEvents& batch, const CallerNumbering& numbering, std::int64_t place, Weights& weights) {
  const HostEvents& events = batch.events;
  const int first = events.first_number;
  if (weights.fault) bridge::refuse_momenta(events, place, *weights.fault);
  const auto given = [&](const int* numbers) { return numbers != nullptr ? numbers[place] - first : none; };
  turn_into_shares(weights.channels);
  int channel = channel_at(numbering, given(batch.given_diagrams));
  if (channel == none && batch.diagram_randoms != nullptr)
    channel = draw(weights.channels, batch.diagram_randoms[place]);

  const int helicity = given(events.given_helicities);
  const double value = helicity != none ? weights.helicities[helicity] : weights.value;
  if (events.values != nullptr)
    events.values[place] = value * (batch.weighs_by_diagram ? weights.channels[channel] : 1);
  if (events.helicities != nullptr)
    events.helicities[place] =
        first + (helicity != none ? helicity : draw(weights.helicities, events.helicity_randoms[place]));
  if (batch.diagrams != nullptr) batch.diagrams[place] = first + numbering.channels[channel].diagram;
  if (events.flows != nullptr) {
    const int configuration = given(batch.configurations);
    const int fitted = configuration != none ? numbering.configurations[configuration] : channel;
    events.flows[place] = first + draw_flow(weights.flows, fitted != none ? &numbering.channels[fitted] : nullptr,
                                            events.flow_randoms[place]);
  }
  if (batch.shares == nullptr) return;
  for (int diagram = 0; diagram < numbering.diagrams; ++diagram) batch.shares[diagram * batch.share_stride + place] = 0;
  for (std::size_t index = 0; index < numbering.channels.size(); ++index)
    batch.shares[numbering.channels[index].diagram * batch.share_stride + place] = weights.channels[index];
}

}  // namespace kaon::detail::madgraph
