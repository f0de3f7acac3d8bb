#include "kaon/events/script/madspin_card.hpp"

#include <algorithm>
#include <cmath>

#include "kaon/core/text/text.hpp"

namespace kaon::detail::events {
namespace {

/// These steer MadSpin's search for a maximum weight, its files and its processes. It misspells one, as 'weigth'.
constexpr std::string_view idle_madspin_settings =
    "ms_dir max_weight_ps_point nevents_for_max_weight nevents_for_max_weigth max_running_process max_weight nb_sigma "
    "seed curr_dir use_old_dir";

void take_setting(CommandLine line, MadSpinCard& card) {
  std::ranges::replace(line.text, '=', ' ');
  const std::string name = line.word(1), value = line.word(2);
  if (name == "spinmode") {
    if (!is_among(value, "madspin full onshell none")) line.refuse("the choices are madspin, full, onshell and none");
    card.has_correlations = value != "none";
    card.has_off_shell_masses = is_among(value, "madspin full");
  } else if (name == "bw_cut") {
    const double widths = parse_real(value).value_or(NAN);
    if (widths != -1 && !(widths > 0 && widths < 1e15)) line.refuse("expected a positive number of widths");
    card.window = widths > 0 ? std::optional(widths) : std::nullopt;
  } else if (!is_among(name, idle_madspin_settings)) {
    line.refuse("that setting of MadSpin is not supported");
  }
}

}  // namespace

MadSpinCard::MadSpinCard(const CardText& card) {
  for (const CommandLine& line : command_lines(card)) {
    const std::string command = line.word(0);
    if (command == "launch") break;
    if (command == "define") {
      definitions.push_back(definition_in(line));
    } else if (command == "decay" && line.words() > 1) {
      decays.push_back({line.from_word(1), line.place});
    } else if (command == "set") {
      take_setting(line, *this);
    } else if (command != "import") {
      line.refuse("expected set, define, decay or launch");
    } else if (line.word(1) == "model") {
      line.refuse("decays in another model than the production's are not supported");
    }
  }
  if (decays.empty()) fail("{} has no decay; a MadSpin card has lines like 'decay t > w+ b, w+ > l+ vl'", card.name);
}

}  // namespace kaon::detail::events
