#include "kaon/events/decays/decay_pool.hpp"

#include <algorithm>
#include <map>

#include "kaon/amplitude/matrix_element.hpp"
#include "kaon/events/unweighting/device_momenta.hpp"

namespace kaon::detail::events {
namespace {

constexpr const char* pool_label = "kaon::events::decay_pool";

using Flavours = std::array<int, most_legs>;

/// The decays of one group, as they are gathered.
struct GatheredDecays {
  std::vector<FourMomentum> momenta;
  std::vector<std::uint32_t> products;

  void add(const Event& event) {
    std::map<int, std::uint32_t> by_ancestor;
    for (int place = 0, leg = 0; place < std::ssize(event.particles); ++place) {
      const EventParticle& particle = event.particles[place];
      if (particle.status == EventParticle::resonance) continue;
      int ancestor = place;
      while (event.particles[ancestor].mothers[0] > 1) ancestor = event.particles[ancestor].mothers[0] - 1;
      if (place > 0) by_ancestor[ancestor] |= 1U << leg;
      momenta.push_back({particle.momentum[0], particle.momentum[1], particle.momentum[2], particle.momentum[3]});
      ++leg;
    }
    for (const auto& product : by_ancestor) products.push_back(product.second);
    products.resize(momenta.size());
  }

  std::vector<double> values(Context& context, const Process& process) const {
    std::vector<LegMomenta> decays(momenta.size() / process.legs());
    for (std::size_t index = 0; index < decays.size(); ++index)
      std::copy_n(&momenta[index * process.legs()], process.legs(), decays[index].begin());
    const auto on_device = allocate<DeviceView<double>>(pool_label, decays.size());
    const MatrixElement element(context, process, Precision::double_precision, TChannelWidths::gauge_invariant);
    element.evaluate(device_momenta(context, process.legs(), decays), on_device);
    std::vector<double> found = download(context, on_device);
    // The divisor's factor for identical products is taken back out, as it is for the whole process.
    const double states = process.particle(0).spin_states() * process.particle(0).colour_states();
    for (double& value : found) value *= process.divisor() / states;
    return found;
  }
};

Flavours flavours_of(const Event& event) {
  Flavours flavours{};
  int leg = 0;
  for (const EventParticle& particle : event.particles) {
    if (particle.status != EventParticle::resonance) flavours[leg++] = particle.pdg;
  }
  return flavours;
}

}  // namespace

DecayPool::DecayPool(Context& alone, const std::string& process, const ParamCard& card, GeneratorOptions options)
    : context_(alone), generator_(alone, process, card, std::move(options)) {}

void DecayPool::fill(const std::shared_ptr<const Model>& model) {
  if (!flavours_.empty()) return;
  std::map<Flavours, std::pair<int, int>> subprocesses;
  for (int group = 0; group < std::ssize(groups()); ++group) {
    for (int index = 0; index < std::ssize(groups()[group].subprocesses); ++index)
      subprocesses[groups()[group].subprocesses[index].pdg] = {group, index};
  }
  std::vector<GatheredDecays> gathered(groups().size());
  Event event;
  for (EventStream stream = generator_.events(); stream.next();) {
    for (GlobalIndex index = 0; index < stream.size(); ++index) {
      stream.get(index, event);
      gathered[flavours_.emplace_back(subprocesses.at(flavours_of(event))).first].add(event);
    }
  }
  arrays_.resize(gathered.size());
  for (std::size_t group = 0; group < gathered.size(); ++group) {
    const GatheredDecays& decays = gathered[group];
    if (decays.momenta.empty()) continue;
    arrays_[group] = {upload(context_, pool_label, decays.momenta), upload(context_, pool_label, decays.products),
                      upload(context_, pool_label, decays.values(context_, {model, groups()[group].process.name()}))};
  }
}

std::pair<int, int> DecayPool::pick_flavours(double random) const {
  return flavours_[static_cast<std::size_t>(random * static_cast<double>(flavours_.size()))];
}

PooledDecays DecayPool::decays_of(int group) const {
  const Process& process = groups()[group].process;
  const Arrays& arrays = arrays_[group];
  PooledDecays decays{static_cast<int>(arrays.values.size()), process.legs(), arrays.momenta.data(),
                      arrays.products.data(), arrays.values.data()};
  for (int leg = 0; leg < process.legs(); ++leg) decays.masses[leg] = process.particle(leg).mass;
  return decays;
}

}  // namespace kaon::detail::events
