#include "kaon/events/script/reweight_card.hpp"

#include <algorithm>

#include "kaon/core/text/text.hpp"
#include "kaon/events/script/card_edits.hpp"

namespace kaon::detail::events {
namespace {

constexpr std::size_t most_parameter_points = 10'000;

/// What follows `--NAME=`, up to the next option.
std::string option_in(const CommandLine& line, const std::string& name) {
  const std::size_t start = line.text.find("--" + name + "=");
  if (start == std::string::npos) return "";
  const std::string rest = line.text.substr(start + name.size() + 3);
  return std::string(trimmed(rest.substr(0, rest.find(" --")), " '\""));
}

}  // namespace

ReweightCard::ReweightCard(const CardText& card, const ModelSource& model, const ParamCard& parameters) {
  bool keeps_helicities = true;
  for (const CommandLine& line : command_lines(card)) {
    const std::string command = line.word(0), subject = line.word(1);
    if (command == "launch") {
      if (points.size() == most_parameter_points)
        line.refuse(fmt::format("a card may have {} points", most_parameter_points));
      std::string name = option_in(line, "rwgt_name");
      if (name.empty()) name = fmt::format("rwgt_{}", points.size() + 1);
      if (std::ranges::count(points, name, &Point::name) > 0) line.refuse("an earlier point has that name");
      points.push_back({line, name, option_in(line, "rwgt_info"), parameters, keeps_helicities});
    } else if (command == "set" && !points.empty()) {
      Point& point = points.back();
      const CardEdit edit(line, model, point.parameters);
      if (!edit.entry) line.refuse("reweighting changes only the parameter card");
      edit.apply_to(point.parameters);
      if (option_in(point.line, "rwgt_info").empty()) point.description += line.text + "\n";
    } else if (command == "change" && subject == "helicity") {
      keeps_helicities = !is_among(line.word(2), "false f .false. 0");
    } else if (command == "change") {
      const bool is_idle = is_among(subject, "rwgt_dir multicore") || (subject == "mode" && line.word(2) == "lo") ||
                           (subject == "output" && line.word(2) == "default");
      if (!is_idle) line.refuse("only parameters can be changed, within the run's model and processes");
    } else if (command != "done") {
      line.refuse("expected change, or launch and then set");
    }
  }
  if (points.empty()) fail("{} has no launch; a reweight card has one before each point's set lines", card.name);
}

}  // namespace kaon::detail::events
