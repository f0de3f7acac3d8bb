#pragma once

// The text of a Les Houches event file, version 3.0.

#include <string>
#include <string_view>

#include "kaon/events/event.hpp"
#include "kaon/events/setup/run_setup.hpp"

namespace kaon::events {

/// What an event file says of its origin. It may hold any bytes.
struct Provenance {
  std::string_view command;
  std::string_view param_card;
  const RunCard& run_card;
};

/// Everything before the first event.
std::string lhe_opening(const RunSetup& setup, const Provenance& provenance, double value, double error,
                        double usual_weight);
void append_lhe_event(const Event& event, std::string& text);
inline constexpr std::string_view lhe_closing = "</LesHouchesEvents>\n";

/// Escapes markup, and replaces with '?' the control characters and invalid UTF-8 that XML cannot hold.
std::string xml_text(std::string_view bytes);

}  // namespace kaon::events
