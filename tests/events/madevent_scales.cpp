// Clusters MadEvent's events, and counts those whose scale is Kaon's.
//
//   madevent_scales SCRIPT PDF < EVENTS
//
// An event is a line with its scale, and then the PDG code and E, px, py, pz of each incoming and outgoing particle.
// It does not say which channel it came from, so the output has three counts: all events, those whose scale some
// channel gives, and those whose scale every channel gives.

#include <iostream>
#include <sstream>

#include "kaon/core/runtime.hpp"
#include "kaon/events/kinematics/rest_frame.hpp"
#include "kaon/events/scales/diagram_tables.hpp"
#include "kaon/events/scales/history_scales.hpp"
#include "kaon/events/script/production_cards.hpp"

namespace kaon::detail::events {
namespace {

struct Leg {
  int pdg;
  FourMomentum momentum;
};

/// The momenta by the subprocess's legs, in the partons' rest frame; none if the event is of another subprocess.
std::vector<FourMomentum> momenta_for(const Subprocess& subprocess, int legs, std::vector<Leg> event) {
  if (std::ssize(event) != legs) return {};
  if (subprocess.is_mirrored) {
    std::swap(event[0], event[1]);
    for (Leg& leg : event) leg.momentum = {leg.momentum.e, leg.momentum.x, -leg.momentum.y, -leg.momentum.z};
  }
  std::vector<FourMomentum> momenta;
  for (int leg = 0; leg < legs; ++leg) {
    const auto found = std::ranges::find(event, subprocess.pdg[leg], &Leg::pdg);
    if (found == event.end() || (leg < 2 && found != event.begin())) return {};
    momenta.push_back(found->momentum);
    event.erase(found);
  }
  to_rest_frame_of(3, momenta.data(), legs);
  return momenta;
}

/// The number of channels in which the point has that scale.
int channels_with_scale(const RunSetup& setup, const DiagramTables& tables, const FourMomentum* momenta, double scale) {
  const DiagramIndex index = tables.index();
  int count = 0;
  for (int channel = 0; channel < index.diagrams; ++channel) {
    JetLines lines = lines_in_channel(index, setup.scales.clustering, momenta, channel, true);
    ClusteredPoint point{};
    HistoryScales(index, setup.scales, lines).fill(0, setup.beams.hadron, point);
    count += point.passes && std::abs(std::max(point.central[0], point.central[1]) / scale - 1) < 1e-4 ? 1 : 0;
  }
  return count;
}

void count_agreement(const RunSetup& setup) {
  std::vector<DiagramTables> tables;
  tables.reserve(setup.groups.size());
  for (const SubprocessGroup& group : setup.groups) tables.emplace_back(group.process, setup.scales.clustering);
  int events = 0, in_some = 0, in_all = 0;
  for (std::string line; std::getline(std::cin, line); ++events) {
    std::istringstream words(line);
    double scale = 0;
    words >> scale;
    std::vector<Leg> event;
    for (Leg leg{}; words >> leg.pdg >> leg.momentum.e >> leg.momentum.x >> leg.momentum.y >> leg.momentum.z;)
      event.push_back(leg);
    int agreeing = 0, channels = 0;
    for (std::size_t group = 0; group < tables.size(); ++group) {
      for (const Subprocess& subprocess : setup.groups[group].subprocesses) {
        const std::vector<FourMomentum> momenta = momenta_for(subprocess, tables[group].legs, event);
        if (momenta.empty()) continue;
        agreeing += channels_with_scale(setup, tables[group], momenta.data(), scale);
        channels += tables[group].index().diagrams;
      }
    }
    in_some += agreeing > 0 ? 1 : 0;
    in_all += agreeing > 0 && agreeing == channels ? 1 : 0;
  }
  fmt::print("{} {} {}\n", events, in_some, in_all);
}

}  // namespace
}  // namespace kaon::detail::events

int main(int count, char** words) try {
  if (count != 3) return 2;
  const kaon::Runtime runtime;
  const kaon::Communicator ranks(MPI_COMM_SELF);
  const auto cards =
      kaon::detail::events::ProductionCards::of_script(ranks, words[1], {.model = {.name = ""}}, {.pdf = words[2]});
  kaon::detail::events::count_agreement({ranks, cards.process, cards.param_card, cards.options});
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
