#pragma once

#include "kaon/amplitude/momenta.hpp"
#include "kaon/events/unweighting/kept_point.hpp"

namespace kaon::detail::events {

/// The first `legs` of each event, for a matrix element.
inline Momenta device_momenta(Context& context, int legs, std::span<const LegMomenta> events) {
  std::vector<double> components;
  components.reserve(events.size() * legs * 4);
  for (const LegMomenta& event : events) {
    for (const FourMomentum& p : std::span(event).first(legs))
      components.insert(components.end(), {p.e, p.x, p.y, p.z});
  }
  return {context, legs, upload(context, "kaon::events::momenta", components)};
}

}  // namespace kaon::detail::events
