#include "kaon/bindings/bridge/host_events.hpp"

#include <algorithm>
#include <cmath>

#include "kaon/amplitude/machine/instruction.hpp"
#include "kaon/core/error.hpp"

namespace kaon::detail {

HostEvents HostEvents::part(std::int64_t first, std::int64_t size) const {
  HostEvents events = *this;
  const auto advance = [&](auto*&... arrays) { ((arrays += arrays != nullptr ? first : 0), ...); };
  advance(events.alpha_s, events.helicity_randoms, events.flow_randoms, events.given_helicities, events.values,
          events.helicities, events.flows);
  events.momenta += first * strides.event;
  events.count = size;
  return events;
}

void HostEvents::copy_momenta(std::int64_t event, std::span<double> to) const {
  for (std::size_t index = 0; index < to.size(); ++index)
    to[index] = momenta[event * strides.event + index / 4 * strides.leg + index % 4 * strides.component];
}

namespace bridge {
namespace {

constexpr std::size_t cache_line_bytes = 64;

template <class T>
void fetch_ahead(const T* first, std::size_t count) {
  for (std::size_t index = 0; index < count; index += cache_line_bytes / sizeof(T)) __builtin_prefetch(first + index);
}

}  // namespace

void refuse_momenta(const HostEvents& events, std::int64_t event, std::string_view fault) {
  if (events.values != nullptr) std::fill_n(events.values, events.count, std::nan(""));
  for (int* choices : {events.helicities, events.flows}) {
    if (choices != nullptr) std::fill_n(choices, events.count, events.first_number - 1);
  }
  fail("event {}: {}; a momentum is (E, px, py, pz)", event + events.first_number, fault);
}

// The last block is filled up with its last event, so that no lane raises a floating-point exception in the host.
void pack_momenta(const HostEvents& events, int legs, double* blocks) {
  constexpr int block = amplitude::events_in_block;
  const HostEvents::Strides strides = events.strides;
  for (std::int64_t first = 0; first < events.count; first += block) {
    const std::int64_t left = events.count - first;
    // Each component takes a strided pass over the block's events, which the hardware's prefetcher does not follow.
    const bool looks_ahead = strides.event == std::size_t{4} * legs && left >= std::int64_t{3} * block;
    for (int component = 0; component < 4 * legs; ++component, blocks += block) {
      if (looks_ahead)
        fetch_ahead(events.momenta + (first + std::int64_t{2} * block) * strides.event + std::size_t{block} * component,
                    block);
      const double* from =
          events.momenta + first * strides.event + component / 4 * strides.leg + component % 4 * strides.component;
      if (left >= block) {
        for (int event = 0; event < block; ++event) blocks[event] = from[event * strides.event];
      } else {
        for (std::int64_t event = 0; event < block; ++event)
          blocks[event] = from[std::min(event, left - 1) * strides.event];
      }
    }
  }
}

void pack_randoms(const HostEvents& events, double* for_helicities, double* for_flows) {
  if (events.given_helicities != nullptr) {
    std::transform(events.given_helicities, events.given_helicities + events.count, for_helicities,
                   [&](int given) { return given - events.first_number; });
  } else if (events.helicities != nullptr) {
    std::copy_n(events.helicity_randoms, events.count, for_helicities);
  }
  if (events.flows != nullptr) std::copy_n(events.flow_randoms, events.count, for_flows);
}

void fetch_result_arrays(const HostEvents& events) {
  if (events.values != nullptr) fetch_ahead(events.values, events.count);
  if (events.helicities != nullptr) fetch_ahead(events.helicities, events.count);
  if (events.flows != nullptr) fetch_ahead(events.flows, events.count);
}

void unpack(const Outcome* outcomes, const HostEvents& events, std::int64_t first,
            std::vector<std::int64_t>& suspects) {
  const int first_number = events.first_number;
  for (std::int64_t event = 0; event < events.count; ++event) {
    if (std::signbit(outcomes[event].value)) suspects.push_back(first + event);
    if (events.values != nullptr) events.values[event] = std::abs(outcomes[event].value);
    if (events.helicities != nullptr) events.helicities[event] = outcomes[event].helicity + first_number;
    if (events.flows != nullptr) events.flows[event] = outcomes[event].flow + first_number;
  }
}

}  // namespace bridge
}  // namespace kaon::detail
