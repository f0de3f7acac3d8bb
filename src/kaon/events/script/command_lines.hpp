#pragma once

// The lines of MadGraph's scripts, and of the cards that are written like them.

#include <string>
#include <vector>

#include "kaon/events/setup/run_setup.hpp"

namespace kaon::detail::events {

struct CommandLine {
  /// Without its comment. It is never empty.
  std::string text;
  /// The file and the line, for messages.
  std::string place;

  /// The word at this place between blanks, in lower case; empty if there are fewer.
  std::string word(std::size_t index) const;
  std::size_t words() const;
  /// All from that word on, as it was written.
  std::string from_word(std::size_t index) const;

  [[noreturn]] void refuse(std::string_view reason) const;
  /// Puts the place before the message of an Error that `work` throws.
  template <class Work>
  auto placing_errors(const Work& work) const {
    try {
      return work();
    } catch (const Error& error) {
      fail("{}: {}", place, error.what());
    }
  }
};

/// `#` starts a comment, a line that ends in `\` goes on in the next, and `;` parts two commands.
std::vector<CommandLine> command_lines(const CardText& card);

/// What `define` has after it, as "NAME = A B C".
std::string definition_in(const CommandLine& line);

/// The name in "NAME = VALUE", in lower case; all of the text if it has no equals sign.
std::string assigned_name(std::string_view assignment);

/// Whether `word` is one of those that `list` has between blanks.
bool is_among(std::string_view word, std::string_view list);

}  // namespace kaon::detail::events
