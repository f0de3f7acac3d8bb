#include "kaon/events/script/command_lines.hpp"

#include <algorithm>

#include "kaon/core/text/text.hpp"

namespace kaon::detail::events {
namespace {

constexpr std::size_t most_card_bytes = 1 << 22;
constexpr std::size_t most_line_bytes = 10'000;

std::vector<std::string_view> words_of(std::string_view text) {
  std::vector<std::string_view> words = pieces_of(text, ' ');
  std::erase(words, "");
  return words;
}

}  // namespace

std::string CommandLine::word(std::size_t index) const {
  return index < words() ? lower_case(words_of(text)[index]) : "";
}

std::size_t CommandLine::words() const { return words_of(text).size(); }

std::string CommandLine::from_word(std::size_t index) const {
  return index < words() ? text.substr(words_of(text)[index].data() - text.data()) : "";
}

void CommandLine::refuse(std::string_view reason) const { fail("{}: {}: {}", place, quote(text), reason); }

std::vector<CommandLine> command_lines(const CardText& card) {
  if (card.text.size() > most_card_bytes) fail("{} is longer than {} MiB", card.name, most_card_bytes >> 20);
  std::vector<CommandLine> lines;
  std::string joined;
  // Text that is pasted from a web page has no-break spaces.
  std::string text = card.text;
  for (std::size_t at = 0; (at = text.find("\xC2\xA0", at)) != std::string::npos;) text[at] = text[at + 1] = ' ';
  const std::vector<std::string_view> written = lines_of(text);
  for (std::size_t index = 0, first = 0; index < written.size(); ++index) {
    if (joined.empty()) first = index;
    joined += trimmed(written[index].substr(0, written[index].find('#')));
    const std::string place = fmt::format("{}, line {}", card.name, first + 1);
    if (joined.size() > most_line_bytes) fail("{}: a command may have {} characters", place, most_line_bytes);
    if (joined.ends_with('\\')) {
      joined.pop_back();
      // MadGraph's own cards break a line anywhere, also within a word, and keep a blank that stands after the break.
      if (index + 1 < written.size() && written[index + 1].starts_with(' ')) joined += ' ';
      if (index + 1 < written.size()) continue;
    }
    std::ranges::replace(joined, '\t', ' ');
    if (std::ranges::any_of(joined, [](unsigned char letter) { return letter < ' '; }))
      fail("{}: the line has a control character", place);
    for (const std::string_view command : pieces_of(joined, ';')) {
      if (!trimmed(command).empty()) lines.push_back({std::string(trimmed(command)), place});
    }
    joined.clear();
  }
  return lines;
}

std::string definition_in(const CommandLine& line) {
  if (line.text.find('=') != std::string::npos) return line.from_word(1);
  return fmt::format("{} = {}", line.word(1), line.from_word(2));
}

std::string assigned_name(std::string_view assignment) {
  return lower_case(trimmed(assignment.substr(0, assignment.find('='))));
}

bool is_among(std::string_view word, std::string_view list) { return std::ranges::count(words_of(list), word) > 0; }

}  // namespace kaon::detail::events
