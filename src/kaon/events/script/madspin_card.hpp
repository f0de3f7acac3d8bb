#pragma once

#include "kaon/events/script/command_lines.hpp"

namespace kaon::detail::events {

struct MadSpinCard {
  /// Throws Error, with the line, for what is malformed or not supported.
  explicit MadSpinCard(const CardText& card);

  std::vector<std::string> definitions;
  /// Without the word `decay`.
  std::vector<CommandLine> decays;
  /// By spinmode.
  bool has_correlations = true;
  bool has_off_shell_masses = true;
  /// BW_cut, in widths. Without it, the run card's bwcutoff holds.
  std::optional<double> window;
};

}  // namespace kaon::detail::events
