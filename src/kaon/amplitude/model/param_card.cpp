#include "kaon/amplitude/model/param_card.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "kaon/core/io/input_file.hpp"
#include "kaon/core/text/text.hpp"

namespace kaon {

using namespace detail;

namespace {

constexpr std::string_view standard_values = R"(
Block sminputs
  1 132.507
  2 1.16639e-5
  3 0.118
Block mass
  5 4.7
  6 173
  15 1.777
  23 91.188
  25 125
Block yukawa
  5 4.7
  6 173
  15 1.777
Decay 6 1.4915
Decay 23 2.441404
Decay 24 2.0476
Decay 25 6.382339e-3
)";

/// These describe particles, programs and results, and set no parameter.
bool is_informative(std::string_view block) {
  return block == "qnumbers" || block == "spinfo" || block == "dcinfo" || block == "xsection";
}

/// In these, a further number on a line is a mistake, such as a decimal comma.
bool has_one_index(std::string_view block) {
  return block == "sminputs" || block == "mass" || block == "yukawa" || block == "decay" || block == "wolfenstein" ||
         block == "vckmin";
}

std::string name_of(const ParamCard::Key& key) {
  std::string name = key.first;
  for (const std::int64_t index : key.second) name += fmt::format(" {}", index);
  return name;
}

/// The comment on the line that has the offset `place`. MadGraph's cards give the parameter's name there.
std::string_view comment_after(std::string_view text, std::size_t place) {
  const std::string_view line = text.substr(place, text.find_first_of("\r\n", place) - place);
  return trimmed(line.substr(std::min(line.find('#'), line.size())), "# \t");
}

}  // namespace

ParamCard::ParamCard(std::string_view text, std::string name) : name_(std::move(name)), text_(text) {
  Tokenizer words(text, name_, "#");
  const auto offset_of = [&](std::string_view word) { return static_cast<std::size_t>(word.data() - text.data()); };
  const auto add_entry = [&](const std::string& block) {
    Key key{block, {}};
    for (int left = has_one_index(block) ? 1 : words.words_left() - 1; left > 0; --left) {
      key.second.push_back(words.integer(fmt::format("the index of an entry of {}", quote(block))));
    }
    const std::string_view value = words.word(fmt::format("the value of {}", name_of(key)));
    words.expect_end_of_line();
    const auto [found, is_new] = entries_.emplace(key, Entry{std::string(value), words.line(), {}});
    found->second.places.emplace_back(offset_of(value), value.size());
    if (!is_new && parse_real(found->second.text) != parse_real(value)) {
      words.fail("{} has another value on line {}", name_of(key), found->second.line);
    }
  };
  std::optional<std::string> block;
  while (words.next_line()) {
    const std::string keyword = lower_case(words.peek());
    if (keyword == "block" || keyword == "xsection") {
      const std::size_t start = offset_of(words.word(keyword));
      block = keyword == "block" ? lower_case(words.word("the block's name")) : keyword;
      heading_ends_[*block] = std::min(text.find_first_of("\r\n", start), text.size());
    } else if (keyword == "decay") {
      words.word(keyword);
      add_entry(keyword);
      block = keyword;
    } else if (!block) {
      words.fail("expected BLOCK or DECAY, as in an SLHA parameter card, not {}", quote(words.peek()));
    } else if (block == "decay") {
      words.finite_real("a branching ratio");
    } else if (!is_informative(*block)) {
      add_entry(*block);
    }
  }
}

ParamCard ParamCard::standard() { return {standard_values, "the default card"}; }

ParamCard ParamCard::read(const Communicator& communicator, const std::string& path) {
  return {SharedInput(communicator, path).read_all(), path};
}

std::optional<double> ParamCard::find(const std::string& block, int index, std::string_view meaning) const {
  const auto found = entries_.find({block, {index}});
  if (found == entries_.end()) return std::nullopt;
  const Entry& entry = found->second;
  const auto value = parse_real(entry.text);
  if (!value || !std::isfinite(*value) || *value < 0) {
    fail("{}, line {}: {} ({} {}) should be a number that is not negative, not {}", name_, entry.line, meaning, block,
         index, quote(entry.text));
  }
  return value;
}

double ParamCard::get(const std::string& block, int index, std::string_view meaning) const {
  const auto value = find(block, index, meaning);
  if (!value) fail("{}: {} ({} {}) is missing", name_, meaning, block, index);
  return *value;
}

std::optional<double> ParamCard::value(const Key& key, std::string_view meaning) const {
  const auto found = entries_.find(key);
  if (found == entries_.end()) return std::nullopt;
  const Entry& entry = found->second;
  const auto value = parse_real(entry.text);
  if (!value || !std::isfinite(*value)) {
    fail("{}, line {}: {} ({}) should be a number, not {}", name_, entry.line, meaning, name_of(key),
         quote(entry.text));
  }
  return value;
}

bool ParamCard::is_automatic(const Key& key) const {
  return entries_.contains(key) && lower_case(entries_.at(key).text).starts_with("auto");
}

bool ParamCard::agrees(double value, double exact) {
  // Users write 1e-99 or less for a zero that MadGraph is not to simplify away.
  return std::abs(value - exact) <= 1e-5 * std::abs(exact) + 1e-90;
}

void ParamCard::require_each(const std::function<bool(const Key&, double)>& is_accepted,
                             std::string_view reason) const {
  const std::pair<const Key, Entry>* first = nullptr;
  for (const auto& named : entries_) {
    if (is_accepted(named.first, parse_real(named.second.text).value_or(NAN))) continue;
    if (first == nullptr || named.second.line < first->second.line) first = &named;
  }
  if (first == nullptr) return;
  const auto& [key, entry] = *first;
  const std::string_view comment = comment_after(text_, entry.places[0].first);
  fail("{}, line {}: {}{} is {}, but {}", name_, entry.line, quote(name_of(key)),
       comment.empty() ? "" : fmt::format(" ({})", quote(comment)), quote(entry.text), reason);
}

void ParamCard::set(const std::string& block, int index, double value) {
  set({lower_case(block), {index}}, fmt::format("{}", value));
}

void ParamCard::set(const Key& key, std::string_view value) {
  const auto& [block, indices] = key;
  const std::string entry = fmt::format("{} {}", fmt::join(indices, " "), value);
  std::string text = text_;
  if (const auto found = entries_.find(key); found != entries_.end()) {
    const auto& places = found->second.places;
    for (auto place = places.rbegin(); place != places.rend(); ++place)
      text.replace(place->first, place->second, value);
  } else if (block == "decay") {
    text += fmt::format("\nDecay {}\n", entry);
  } else if (heading_ends_.contains(block)) {
    text.insert(heading_ends_.at(block), "\n  " + entry);
  } else {
    text += fmt::format("\nBlock {}\n  {}\n", block, entry);
  }
  *this = ParamCard(text, name_);
}

ParamCard ParamCard::rounded() const {
  // From the end, so that the earlier places stay valid.
  std::map<std::pair<std::size_t, std::size_t>, double, std::greater<>> numbers;
  for (const auto& [key, entry] : entries_) {
    const double value = parse_real(entry.text).value_or(NAN);
    if (!std::isfinite(value)) continue;
    for (const auto& place : entry.places) numbers[place] = value;
  }
  std::string text = text_;
  for (const auto& [place, value] : numbers) text.replace(place.first, place.second, fmt::format("{:e}", value));
  return {text, name_};
}

std::optional<ParamCard::Key> ParamCard::key_named(std::string_view name) const {
  for (const auto& [key, entry] : entries_) {
    const std::string_view comment = comment_after(text_, entry.places[0].first);
    if (!comment.empty() && lower_case(comment.substr(0, comment.find_first_of(" \t:"))) == lower_case(name))
      return key;
  }
  return std::nullopt;
}

std::pair<std::size_t, std::size_t> ParamCard::place_of_decays(int pdg) const {
  const auto line_end = [&](std::size_t place) { return std::min(text_.find_first_of("\r\n", place), text_.size()); };
  const std::size_t begin = line_end(entries_.at({"decay", {pdg}}).places.back().first);
  std::size_t end = begin;
  // The table's lines start with a number, and the next block with a letter.
  for (std::size_t next = begin; (next = text_.find_first_not_of(" \t\r\n", next)) != std::string::npos;
       next = line_end(next)) {
    if (std::isalpha(static_cast<unsigned char>(text_[next])) != 0) break;
    if (text_[next] != '#') end = line_end(next);
  }
  return {begin, end};
}

std::vector<ParamCard::Branching> ParamCard::decays(int pdg) const {
  std::vector<Branching> table;
  if (!has({"decay", {pdg}})) return table;
  const auto [begin, end] = place_of_decays(pdg);
  const std::string_view text = text_;
  for (Tokenizer words(text.substr(begin, end - begin), name_, "#", count_lines(text.substr(0, begin)) + 1);
       words.next_line();) {
    Branching& branching = table.emplace_back(Branching{words.finite_real("a branching ratio")});
    for (std::int64_t left = words.integer("a number of daughters"); left > 0; --left)
      branching.daughters.push_back(static_cast<int>(words.integer("a daughter's PDG code")));
  }
  return table;
}

void ParamCard::set_decays(int pdg, double width, const std::vector<Branching>& table) {
  set("decay", pdg, width);
  const auto [begin, end] = place_of_decays(pdg);
  std::string lines;
  for (const auto& [ratio, daughters] : table)
    lines += fmt::format("\n  {:.8e} {} {}", ratio, daughters.size(), fmt::join(daughters, " "));
  *this = ParamCard(text_.substr(0, begin) + lines + text_.substr(end), name_);
}

std::vector<int> ParamCard::automatic_widths() const {
  std::vector<int> codes;
  for (const auto& [key, entry] : entries_) {
    if (key.first == "decay" && is_automatic(key)) codes.push_back(static_cast<int>(key.second[0]));
  }
  return codes;
}

}  // namespace kaon
