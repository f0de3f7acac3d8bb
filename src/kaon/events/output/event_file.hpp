#pragma once

#include "kaon/events/output/lhe_format.hpp"
#include "kaon/events/unweighting/event_rounds.hpp"

namespace kaon::detail::events {

/// Writes all of `stream` to `path`, as EventGenerator::write_events describes. Returns the slowest rank's time to
/// format, compress and write. Collective.
double write_event_file(const Communicator& ranks, const std::string& path, const LheHeader& header,
                        EventRounds& stream, const GeneratorMonitor& monitor);

}  // namespace kaon::detail::events
