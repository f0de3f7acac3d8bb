#include "kaon/amplitude/recursion/diagram_filter.hpp"

#include <algorithm>

#include "kaon/core/error.hpp"
#include "kaon/core/math/place_among.hpp"

namespace kaon::detail::amplitude {
namespace {

constexpr std::size_t most_channels = 16;

}  // namespace

DiagramFilter::DiagramFilter(const Process& process, const ProcessPart& part)
    : process_(process),
      part_(part),
      keeps_only_lowest_(part.limits.empty() && (part.parent >= 0 || process.incoming() == 2)),
      limits_(part.limits) {
  const Model& model = process.model();
  const auto some_vertex = [&](int order, const auto& test) {
    return std::ranges::any_of(model.vertices, [&](const Vertex& vertex) { return test(power_in(vertex, order)); });
  };
  if (keeps_only_lowest_) track(OrderLimit::weighted);
  for (int order = 0; order < std::ssize(model.orders); ++order) {
    const std::optional<int> most = model.orders[order].most_power;
    if (most && some_vertex(order, [](int power) { return power > 0; }))
      limits_.push_back({.order = order, .power = *most});
  }
  for (OrderLimit& limit : limits_) {
    const bool only_grows = !some_vertex(limit.order, [](int power) { return power < 0; });
    limit.order = track(limit.order);
    if (only_grows && limit.relation != OrderLimit::Relation::above)
      ceilings_.push_back({.order = limit.order, .power = limit.power});
  }
  for (const std::vector<int>& alternative : part.required) {
    for (const int particle : alternative) place_among(channels_, particle);
  }
  if (channels_.size() > most_channels) fail("a process may require s-channels of {} particles", most_channels);
}

int DiagramFilter::track(int order) {
  const int place = place_among(tracked_, order);
  if (std::ssize(tracked_) > Orders::most_tracked)
    fail("a process and its model may bound {} coupling orders", Orders::most_tracked);
  return place;
}

int DiagramFilter::power_in(const Vertex& vertex, int order) const {
  if (order != OrderLimit::weighted) return vertex.power_of(order);
  int sum = 0;
  for (std::size_t index = 0; index < vertex.orders.size(); ++index)
    sum += process_.model().orders[index].hierarchy * vertex.orders[index];
  return sum;
}

Orders DiagramFilter::orders_of(const Vertex& vertex) const {
  // So that a diagram's sum fits the counters too.
  constexpr int largest = INT16_MAX / most_legs;
  Orders orders{.strong = static_cast<std::int16_t>(vertex.strong_power.value_or(0))};
  for (std::size_t place = 0; place < tracked_.size(); ++place)
    orders.tracked[place] = static_cast<std::int16_t>(std::clamp(power_in(vertex, tracked_[place]), -largest, largest));
  return orders;
}

bool DiagramFilter::admit_line(LegSet legs, int particle, Orders& orders) const {
  const std::vector<Particle>& particles = process_.model().particles;
  const LegSet incoming = (LegSet{1} << process_.incoming()) - 1;
  // A current flows away from its legs, and an s-channel towards the outgoing particles.
  const int code = particles[(legs & incoming) != 0 ? particle : particles[particle].antiparticle].pdg;
  const auto is_it = [&](int other) { return particles[other].pdg == code; };
  const auto is_it_either_way = [&](int other) { return std::abs(particles[other].pdg) == std::abs(code); };
  if (std::ranges::any_of(part_.excluded, is_it_either_way)) return false;
  if ((legs & incoming) != 0 && (legs & incoming) != incoming) return true;
  if (const auto found = std::ranges::find_if(channels_, is_it); found != channels_.end())
    orders.channels |= 1U << (found - channels_.begin());
  return std::ranges::none_of(part_.forbidden, is_it);
}

bool DiagramFilter::may_grow(const Orders& orders) const {
  return std::ranges::all_of(ceilings_,
                             [&](const OrderLimit& limit) { return limit.allows(orders.tracked[limit.order]); });
}

bool DiagramFilter::keeps(const Orders& orders) const {
  const auto has_channel = [&](int particle) {
    return (orders.channels >> (std::ranges::find(channels_, particle) - channels_.begin()) & 1) != 0;
  };
  const auto has_all = [&](const std::vector<int>& channels) { return std::ranges::all_of(channels, has_channel); };
  const auto is_kept = [&](const OrderLimit& limit) {
    return limit.is_squared || limit.allows(orders.tracked[limit.order]);
  };
  return (part_.required.empty() || std::ranges::any_of(part_.required, has_all)) &&
         std::ranges::all_of(limits_, is_kept);
}

bool DiagramFilter::keeps_product(const Orders& first, const Orders& second) const {
  return std::ranges::all_of(limits_, [&](const OrderLimit& limit) {
    return !limit.is_squared || limit.allows(first.tracked[limit.order] + second.tracked[limit.order]);
  });
}

bool DiagramFilter::is_outdone(const Orders& heavier, const Orders& lighter) const {
  return keeps_only_lowest_ && weighted(heavier) > weighted(lighter) && heavier.channels == lighter.channels &&
         std::equal(heavier.tracked.begin() + 1, heavier.tracked.end(), lighter.tracked.begin() + 1,
                    std::greater_equal());
}

}  // namespace kaon::detail::amplitude
