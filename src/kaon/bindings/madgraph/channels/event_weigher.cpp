#include "kaon/bindings/madgraph/channels/event_weigher.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "kaon/amplitude/evaluation/momenta_file.hpp"
#include "kaon/amplitude/recursion/vanishing_helicities.hpp"
#include "kaon/bindings/bridge/mark_suspects.hpp"
#include "kaon/bindings/madgraph/channels/probe_point.hpp"
#include "kaon/bindings/madgraph/channels/weight_tables.hpp"

namespace kaon::detail::madgraph {
namespace {

/// An integrator gets a very soft particle as a difference of hard ones, so its rounding errors are of their size.
bool has_only_rounding_errors(const amplitude::ExternalLegs& legs, std::span<const double> momenta) {
  constexpr double most_rounding = 1e-12;
  double energy = 0, excess = 0, imbalance[4] = {};
  for (int leg = 0; leg < legs.count; ++leg) {
    const std::span p = momenta.subspan(std::size_t{4} * leg, 4);
    if (!(p[0] > 0)) return false;
    energy += p[0];
    const double mass = legs.masses[leg];
    excess = std::max(excess, std::abs(p[0] * p[0] - p[1] * p[1] - p[2] * p[2] - p[3] * p[3] - mass * mass));
    for (int mu = 0; mu < 4; ++mu) imbalance[mu] += leg < legs.incoming ? p[mu] : -p[mu];
  }
  for (const double component : imbalance) excess = std::max(excess, std::abs(component) * energy);
  return excess <= most_rounding * energy * energy;
}

}  // namespace

EventWeigher::EventWeigher(Context* context, const Process& process, const CallerNumbering& numbering,
                           WeightOptions options)
    : context_(context),
      process_(process),
      numbering_(numbering),
      options_(options),
      table_options_(TableRunner::options_for(context, process, options.t_channel_widths)),
      suspects_(process, options.t_channel_widths, table_options_.memory_limit),
      momenta_(std::size_t{4} * process.legs() * TableRunner::capacity()),
      blocks_(momenta_.size()),
      alpha_s_(TableRunner::capacity()),
      inspections_(TableRunner::capacity()) {
  const ValueTable table(process, numbering, table_options_);
  helicity_details_ = table.helicity_details;
  flow_details_ = table.flow_details;
  values_ = std::make_unique<TableRunner>(context, process, table.table);
}

int EventWeigher::contributing_helicities() const {
  return static_cast<int>(std::ranges::count_if(helicity_details_, [](int detail) { return detail >= 0; }));
}

void EventWeigher::weigh(const HostEvents& events, std::span<const std::int64_t> places, bool with_channels,
                         const VisitWeights& visit) {
  if (with_channels && !channels_) prepare_channels();
  const std::size_t components = std::size_t{4} * process_.legs();
  const double* alpha_s = events.alpha_s != nullptr ? alpha_s_.data() : nullptr;
  while (!places.empty()) {
    const auto count = static_cast<int>(std::min<std::size_t>(places.size(), TableRunner::capacity()));
    for (int event = 0; event < count; ++event) {
      double* momenta = &momenta_[event * components];
      events.copy_momenta(places[event], {momenta, components});
      if (alpha_s != nullptr) alpha_s_[event] = events.alpha_s[places[event]];
      inspections_[event] = inspect(momenta, alpha_s != nullptr ? alpha_s + event : nullptr);
    }
    bridge::pack_momenta({count, momenta_.data(), {components}}, process_.legs(), blocks_.data());
    values_->run(count, blocks_.data(), alpha_s);
    if (with_channels) channels_->run(count, blocks_.data(), alpha_s);
    for (int event = 0; event < count; ++event) {
      read_weights(event, inspections_[event], with_channels);
      visit(places[event], weights_);
    }
    places = places.subspan(count);
  }
}

EventWeigher::Inspection EventWeigher::inspect(const double* momenta, const double* alpha_s) {
  const amplitude::ExternalLegs& legs = suspects_.legs();
  if (!bridge::are_suspect<double>(legs, bridge::EventMomenta{momenta})) return {};
  // Callers fill unused places of a batch with zeros.
  const std::span all(momenta, std::size_t{4} * legs.count);
  if (std::ranges::count(all, 0.0) == std::ssize(all)) return {};
  if (std::optional<std::string> fault = kinematic_fault(process_, momenta))
    return {has_only_rounding_errors(legs, all) ? std::nullopt : std::move(fault)};
  double value = -1;
  const std::int64_t only = 0;
  suspects_.correct({.count = 1, .momenta = momenta, .strides = {all.size()}, .alpha_s = alpha_s, .values = &value},
                    {&only, 1}, [this](const HostEvents& repaired) {
                      run_one(repaired.momenta, repaired.alpha_s);
                      *repaired.values = values_->value(0);
                    });
  return {.value = value >= 0 ? std::optional(value) : std::nullopt};
}

void EventWeigher::run_one(const double* momenta, const double* alpha_s) {
  bridge::pack_momenta({1, momenta, {std::size_t{4} * process_.legs()}}, process_.legs(), blocks_.data());
  values_->run(1, blocks_.data(), alpha_s);
}

// The channels' shares add up to one only if all of MadEvent's jobs leave out the same helicities. So those are found
// at fixed points, and not at a job's first events.
void EventWeigher::prepare_channels() {
  if (options_.filters_helicities) {
    std::vector<double> probed;
    for (int probe = 0; probe < amplitude::helicity_probes; ++probe) {
      run_one(probe_point(process_, probe).data(), nullptr);
      read_weights(0, {}, false);
      probed.insert(probed.end(), weights_.helicities.begin(), weights_.helicities.end());
    }
    weights_.left_out = amplitude::vanishing_helicities(probed);
    std::erase_if(weights_.left_out, [&](int number) { return helicity_details_[number] < 0; });
  }
  channels_ = std::make_unique<TableRunner>(
      context_, process_, build_channel_table(process_, numbering_, table_options_, weights_.left_out));
}

void EventWeigher::read_weights(int event, const Inspection& inspection, bool with_channels) {
  const auto read = [&](const std::vector<int>& details, std::vector<double>& weights) {
    weights.resize(details.size());
    std::ranges::transform(details, weights.begin(), [&](int detail) { return values_->detail(detail, event); });
  };
  read(helicity_details_, weights_.helicities);
  read(flow_details_, weights_.flows);
  const double sum = std::reduce(weights_.helicities.begin(), weights_.helicities.end());
  const double value = inspection.value.value_or(values_->value(event));
  weights_.scale_value(sum > 0 ? value / sum : 0);
  weights_.value = value;
  weights_.fault = inspection.fault;
  weights_.channels.resize(with_channels ? numbering_.channels.size() : 0);
  for (int channel = 0; channel < std::ssize(weights_.channels); ++channel)
    weights_.channels[channel] = channels_->detail(channel, event);
}

}  // namespace kaon::detail::madgraph
