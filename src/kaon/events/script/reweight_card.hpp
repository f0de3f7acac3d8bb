#pragma once

#include "kaon/events/script/command_lines.hpp"

namespace kaon::detail::events {

struct ReweightCard {
  /// Each `launch` starts anew from `parameters`. Throws Error, with the line, for what is malformed or not supported.
  ReweightCard(const CardText& card, const ModelSource& model, const ParamCard& parameters);

  struct Point {
    /// The command `launch`.
    CommandLine line;
    std::string name;
    std::string description;
    ParamCard parameters;
    /// Whether matrix elements are compared at the event's helicities, and not summed over them.
    bool keeps_helicities = true;
  };
  std::vector<Point> points;
};

}  // namespace kaon::detail::events
