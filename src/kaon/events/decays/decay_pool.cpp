#include "kaon/events/decays/decay_pool.hpp"

#include <algorithm>
#include <map>

#include "kaon/amplitude/matrix_element.hpp"
#include "kaon/events/unweighting/device_momenta.hpp"

namespace kaon::detail::events {
namespace {

using Flavours = std::array<int, most_legs>;

DecayPool::Decay decay_of(const Event& event, const std::map<Flavours, std::pair<int, int>>& subprocesses) {
  DecayPool::Decay decay;
  Flavours flavours{};
  std::map<int, std::uint32_t> products;
  for (int place = 0; place < std::ssize(event.particles); ++place) {
    const EventParticle& particle = event.particles[place];
    if (particle.status == EventParticle::resonance) continue;
    int ancestor = place;
    while (event.particles[ancestor].mothers[0] > 1) ancestor = event.particles[ancestor].mothers[0] - 1;
    if (place > 0) products[ancestor] |= 1U << decay.momenta.size();
    flavours[decay.momenta.size()] = particle.pdg;
    decay.momenta.push_back({particle.momentum[0], particle.momentum[1], particle.momentum[2], particle.momentum[3]});
  }
  std::tie(decay.group, decay.subprocess) = subprocesses.at(flavours);
  for (const auto& product : products) decay.products.push_back(product.second);
  return decay;
}

}  // namespace

DecayPool::DecayPool(Context& alone, const std::string& process, const ParamCard& card, GeneratorOptions options)
    : context_(alone), generator_(alone, process, card, std::move(options)) {}

void DecayPool::fill(const std::shared_ptr<const Model>& model) {
  if (!decays_.empty()) return;
  std::map<Flavours, std::pair<int, int>> subprocesses;
  for (int group = 0; group < std::ssize(groups()); ++group) {
    for (int index = 0; index < std::ssize(groups()[group].subprocesses); ++index)
      subprocesses[groups()[group].subprocesses[index].pdg] = {group, index};
  }
  Event event;
  for (EventStream stream = generator_.events(); stream.next();) {
    for (GlobalIndex index = 0; index < stream.size(); ++index) {
      stream.get(index, event);
      decays_.push_back(decay_of(event, subprocesses));
    }
  }
  std::ranges::stable_sort(decays_, {}, &Decay::group);
  for (int group = 0; group <= std::ssize(groups()); ++group)
    starts_.push_back(std::ranges::lower_bound(decays_, group, {}, &Decay::group) - decays_.begin());
  for (int group = 0; group < std::ssize(groups()); ++group) {
    const std::span<Decay> alike = std::span(decays_).subspan(starts_[group], starts_[group + 1] - starts_[group]);
    if (alike.empty()) continue;
    std::vector<LegMomenta> momenta(alike.size());
    for (std::size_t index = 0; index < alike.size(); ++index)
      std::ranges::copy(alike[index].momenta, momenta[index].begin());
    const Process process(model, groups()[group].process.name());
    const auto values = allocate<DeviceView<double>>("kaon::events::decay_values", alike.size());
    const MatrixElement element(context_, process, Precision::double_precision, TChannelWidths::gauge_invariant);
    element.evaluate(device_momenta(context_, process.legs(), momenta), values);
    const std::vector<double> found = download(context_, values);
    // The divisor's factor for identical products is taken back out, as it is for the whole process.
    const double states = process.particle(0).spin_states() * process.particle(0).colour_states();
    for (std::size_t index = 0; index < alike.size(); ++index)
      alike[index].value = found[index] * process.divisor() / states;
  }
}

const DecayPool::Decay& DecayPool::pick(double random) const {
  return decays_[static_cast<std::size_t>(random * static_cast<double>(decays_.size()))];
}

const DecayPool::Decay& DecayPool::pick(double random, int group) const {
  return decays_[starts_[group] +
                 static_cast<std::size_t>(random * static_cast<double>(starts_[group + 1] - starts_[group]))];
}

}  // namespace kaon::detail::events
