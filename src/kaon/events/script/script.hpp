#pragma once

// A MadGraph process card or script, read as data. No line of it is ever run as a command.

#include <optional>

#include "kaon/events/script/command_lines.hpp"

namespace kaon::detail::events {

struct Script {
  /// Throws Error, with the line, for what is malformed or would give another result in MadGraph.
  explicit Script(const CardText& card);

  /// Its name, its multiparticles and its mass scheme.
  ModelOptions model;
  /// The commands `generate` and `add process` that count, without those words.
  std::vector<CommandLine> processes;
  /// What follows `launch`, in order: `set` lines, and paths of cards.
  std::vector<CommandLine> answers;
  /// A switch after `launch`, such as `madspin=ON`.
  struct Switch {
    CommandLine line;
    bool is_on = true;
  };
  /// Without a switch, the step runs if it has a card.
  std::optional<Switch> madspin, reweighting;
  std::vector<std::string> notices;

  /// Takes a line that follows `launch`, or one of a customisation card.
  void add_answer(const CommandLine& line);

 private:
  void add_command(const CommandLine& line);
  void import_model(const CommandLine& line);
  void define(const CommandLine& line);
  void add_process(const CommandLine& line, std::size_t first_word);
  void set_option(const CommandLine& line);

  bool is_launched_ = false;
};

}  // namespace kaon::detail::events
