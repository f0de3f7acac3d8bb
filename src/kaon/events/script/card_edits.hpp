#pragma once

// MadGraph's command `set`, which changes one value of the run card or of the parameter card.

#include "kaon/events/script/command_lines.hpp"

namespace kaon::detail::events {

struct CardEdit {
  /// Reads a line such as `set ptj 30`, `set param_card mass 6 172.5` or `set MT 172.5`. The value is not yet looked
  /// at.
  CardEdit(CommandLine line, const ModelSource& model, const ParamCard& card);

  /// These throw Error, with the place, for a bad value. Each does nothing if the edit is for the other card.
  void apply_to(ParamCard& card) const;
  /// The settings in `overridden` are left alone.
  void apply_to(RunCard& card, const std::vector<std::string>& overridden) const;

  CommandLine line;
  /// For the parameter card.
  std::optional<ParamCard::Key> entry;
  std::string value;
  /// For the run card: names and values. A shortcut such as `set ebeam` has several.
  std::vector<std::pair<std::string, std::string>> settings;
  /// Whether it is `set no_parton_cut`, which switches every cut off.
  bool removes_cuts = false;
};

}  // namespace kaon::detail::events
