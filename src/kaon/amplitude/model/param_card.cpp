#include "kaon/amplitude/model/param_card.hpp"

#include <cmath>

#include "kaon/core/input_file.hpp"
#include "kaon/core/text.hpp"

namespace kaon {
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

/// Other blocks hold matrices, text and branching ratios in many shapes, none of which a tree amplitude needs.
bool is_needed(std::string_view block) {
  return block == "sminputs" || block == "mass" || block == "yukawa" || block == "wolfenstein" || block == "vckmin";
}

}  // namespace

ParamCard::ParamCard(std::string_view text, std::string name) : name_(std::move(name)), text_(text) {
  Tokenizer words(text, name_, "#");
  const auto add_entry = [&](const std::string& block) {
    const std::int64_t index = words.integer(fmt::format("the index of an entry of {}", block));
    const Entry entry{std::string(words.word(fmt::format("the value of {} {}", block, index))), words.line()};
    words.expect_end_of_line();
    const auto [found, is_new] = entries_.emplace(std::pair(block, index), entry);
    if (!is_new && parse_real(found->second.text) != parse_real(entry.text)) {
      words.fail("{} {} has another value on line {}", block, index, found->second.line);
    }
  };
  std::optional<std::string> block;
  while (words.next_line()) {
    const std::string keyword = lower_case(words.peek());
    if (keyword == "block" || keyword == "xsection") {
      words.word(keyword);
      block = keyword == "block" ? lower_case(words.word("the block's name")) : keyword;
    } else if (keyword == "decay") {
      words.word(keyword);
      add_entry(keyword);
      block = keyword;
    } else if (!block) {
      words.fail("expected BLOCK or DECAY, as in an SLHA parameter card, not {}", quote(words.peek()));
    } else if (is_needed(*block)) {
      add_entry(*block);
    } else if (block == "decay") {
      words.finite_real("a branching ratio");
    }
  }
}

ParamCard ParamCard::standard() { return {standard_values, "the default card"}; }

ParamCard ParamCard::read(const Communicator& communicator, const std::string& path) {
  return {SharedInput(communicator, path).read_all(), path};
}

std::optional<double> ParamCard::find(const std::string& block, int index, std::string_view meaning) const {
  const auto found = entries_.find({block, index});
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

void ParamCard::set(const std::string& block, int index, double value) {
  entries_[{lower_case(block), index}].text = fmt::format("{}", value);
  text_ += fmt::format("\n# {} {} is set to {}\n", block, index, value);
}

}  // namespace kaon
