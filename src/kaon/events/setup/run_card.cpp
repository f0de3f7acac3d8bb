#include "kaon/events/setup/run_card.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

#include "kaon/core/io/input_file.hpp"
#include "kaon/core/text/text.hpp"
#include "kaon/events/setup/run_card_keys.hpp"

namespace kaon {

using namespace detail;

namespace {

using events::run_card_keys;
using events::RunCardKey;

std::optional<bool> parse_flag(std::string_view text) {
  const std::string word = lower_case(trimmed(text, "."));
  if (word == "true" || word == "t" || word == "1" || word == "on") return true;
  if (word == "false" || word == "f" || word == "0" || word == "off") return false;
  return std::nullopt;
}

// MadGraph reads 10k and 1M.
std::optional<double> parse_factor(std::string_view text) {
  const double unit = text.ends_with('k') ? 1e3 : text.ends_with('M') ? 1e6 : 1;
  const auto value = parse_real(text.substr(0, text.size() - (unit > 1 ? 1 : 0)));
  if (!value || !std::isfinite(*value)) return std::nullopt;
  return *value * unit;
}

// MadGraph's arithmetic is * and / from left to right. With sums, a range typed as 20-30 would be a negative number,
// which switches a cut off.
std::optional<double> parse_number(std::string_view text) {
  double product = 1;
  for (char operation = '*';;) {
    const std::size_t end = text.find_first_of("*/");
    const auto factor = parse_factor(trimmed(text.substr(0, end)));
    if (!factor) return std::nullopt;
    product = operation == '*' ? product * *factor : product / *factor;
    if (!std::isfinite(product)) return std::nullopt;
    if (end == std::string_view::npos) return product;
    operation = text[end];
    text.remove_prefix(end + 1);
  }
}

}  // namespace

RunCard::RunCard(std::string text, const std::string& name, const std::vector<std::string>& overridden)
    : text_(std::move(text)) {
  std::int64_t number = 0;
  for (const std::string_view line : lines_of(text_)) {
    ++number;
    // MadEvent's event files wrap the card in these.
    if (trimmed(line) == "<![CDATA[" || trimmed(line) == "]]>") continue;
    add_line(trimmed(line.substr(0, line.find_first_of("#!"))), fmt::format("{}, line {}", name, number), overridden);
  }
  if (entries_.empty()) fail("{} has no settings; a run card has lines like '20.0 = ptj'", name);
}

RunCard RunCard::read(const Communicator& communicator, const std::string& path,
                      const std::vector<std::string>& overridden) {
  return {SharedInput(communicator, path).read_all(), path, overridden};
}

void RunCard::add_line(std::string_view line, const std::string& place, const std::vector<std::string>& overridden) {
  if (line.empty()) return;
  const auto equals = line.rfind('=');
  if (equals == std::string_view::npos) fail("{}: expected 'value = name', not {}", place, quote(line));
  std::string_view value = trimmed(line.substr(0, equals));
  std::string_view name = trimmed(line.substr(equals + 1));
  if (!run_card_keys().contains(lower_case(name)) && run_card_keys().contains(lower_case(value))) {
    std::swap(name, value);
  }
  const std::string key = lower_case(name);
  if (const auto earlier = entries_.find(key); earlier != entries_.end() && earlier->second.value != value) {
    notices_.push_back(fmt::format("{}: {} is set again, and this later value is used", place, key));
  }
  try {
    add(key, value, place);
  } catch (const Error&) {
    if (std::ranges::count(overridden, key) == 0) throw;
    entries_.erase(key);
  }
}

bool RunCard::is_setting(std::string_view key) { return run_card_keys().contains(key); }

void RunCard::set(std::string_view assignment) {
  const auto equals = assignment.find('=');
  if (equals == std::string_view::npos) fail("--set takes KEY=VALUE, such as ptj=30, not {}", quote(assignment));
  const std::string key = lower_case(trimmed(assignment.substr(0, equals)));
  set(key, trimmed(assignment.substr(equals + 1)), "--set");
  overrides_.push_back(fmt::format("{} = {}", value_of(key), key));
}

void RunCard::set(std::string_view key, std::string_view value, const std::string& place) {
  add(key, value, place);
  // A setting for both beams also overrides what the text has for each.
  for (const int beam : {1, 2}) {
    const auto own = entries_.find(fmt::format("{}{}", key, beam));
    if (own != entries_.end() && own->second.place != "--set") entries_.erase(own);
  }
}

void RunCard::add(std::string_view key, std::string_view value, const std::string& place) {
  const auto known = run_card_keys().find(key);
  if (known == run_card_keys().end()) {
    fail("{}: unknown setting {}; docs/events.md lists the run card's settings", place, quote(key));
  }
  entries_[known->first] = {std::string(trimmed(value, "'\"")), place};
  switch (known->second.type) {
    case RunCardKey::number: number(key); break;
    case RunCardKey::flag: flag(key); break;
    case RunCardKey::by_particle: by_particle(key); break;
    case RunCardKey::integers: integers(key); break;
    case RunCardKey::word: break;
    case RunCardKey::integer:
      if (number(key) != std::floor(number(key)) || std::abs(number(key)) > 1e15) {
        refuse(key, "expected a whole number of at most 15 digits");
      }
  }
}

void RunCard::require_supported() const {
  for (const auto& [name, entry] : entries_) {
    const RunCardKey& key = run_card_keys().find(name)->second;
    if (key.unsupported.empty()) continue;
    bool is_standard = false;
    if (key.type == RunCardKey::number) {
      // Where -1 means off, so does any number that is not positive.
      const bool is_off = key.standard == "-1" && number(name) <= 0;
      is_standard = is_off || number(name) == parse_real(key.standard);
    } else if (key.type == RunCardKey::flag) {
      is_standard = flag(name) == parse_flag(key.standard);
    } else {
      std::string bare = word(name);
      std::erase_if(bare, [](char character) { return character == ' ' || character == '[' || character == ']'; });
      is_standard = bare.empty() || bare == key.standard;
    }
    if (!is_standard) refuse(name, fmt::format("{} not supported", key.unsupported));
  }
}

std::string_view RunCard::value_of(std::string_view key) const {
  const auto found = entries_.find(key);
  return found != entries_.end() ? found->second.value : run_card_keys().at(std::string(key)).standard;
}

double RunCard::number(std::string_view key) const {
  const auto value = parse_number(value_of(key));
  if (!value && value_of(key).find_first_of("$%") != std::string_view::npos)
    refuse(key, fmt::format("that is a placeholder; fill it in, or override it with {}",
                            key == "lhaid" ? "--pdf" : "--set"));
  if (!value) refuse(key, "expected a finite number, or a product or quotient such as 91.188/2");
  return *value;
}

bool RunCard::flag(std::string_view key) const {
  const auto value = parse_flag(value_of(key));
  if (!value) refuse(key, "expected True or False");
  return *value;
}

std::string RunCard::word(std::string_view key) const { return lower_case(value_of(key)); }

std::vector<std::int64_t> RunCard::integers(std::string_view key) const {
  std::vector<std::int64_t> values;
  Tokenizer words(trimmed(value_of(key), "[]"), "", "");
  for (words.next_line(); words.has_word();) {
    const auto value = parse_integer(words.word(""));
    if (!value) refuse(key, "expected whole numbers between commas");
    values.push_back(*value);
  }
  return values;
}

std::string RunCard::resolved_text() const {
  std::string text;
  for (const auto& [key, entry] : entries_) {
    const RunCardKey::Type type = run_card_keys().at(key).type;
    const std::string value = type == RunCardKey::number    ? fmt::format("{}", number(key))
                              : type == RunCardKey::integer ? std::to_string(integer(key))
                              : type == RunCardKey::flag    ? (flag(key) ? "True" : "False")
                                                            : entry.value;
    text += fmt::format(" {} = {}\n", value, key);
  }
  return text;
}

std::map<int, double> RunCard::by_particle(std::string_view key) const {
  std::string text = word(key);
  for (char& character : text) {
    if (std::string_view("{}:'\"").find(character) != std::string_view::npos) character = ' ';
  }
  std::map<int, double> values;
  Tokenizer words(text, "", "");
  for (words.next_line(); words.has_word();) {
    const std::string_view name = words.word("");
    const std::string_view value = words.has_word() ? words.word("") : "";
    const bool holds_flags = key == "mxx_only_part_antipart";
    const auto pdg = holds_flags && name == "default" ? 0 : parse_integer(name).value_or(-1);
    const auto parsed = holds_flags ? std::optional<double>(parse_flag(value)) : parse_number(value);
    if (pdg < 0 || pdg > INT32_MAX || !parsed) refuse(key, "expected positive PDG codes with values, like {6: 100}");
    if (pdg == 0 && name != "default") refuse(key, "no particle has the PDG code 0");
    values[static_cast<int>(pdg)] = *parsed;
  }
  return values;
}

void RunCard::refuse(std::string_view key, std::string_view reason) const {
  const auto found = entries_.find(key);
  fail("{}: {} = {}: {}", found != entries_.end() ? found->second.place : "by default", key, quote(value_of(key)),
       reason);
}

}  // namespace kaon
