#pragma once

#include <map>
#include <string>
#include <string_view>

namespace kaon::detail::events {

struct RunCardKey {
  enum Type { number, integer, flag, word, integers, by_particle };

  Type type = number;
  /// MadGraph's default.
  std::string_view standard;
  /// If this is not empty, any other value asks for a feature that Kaon lacks. It is the start of the refusal.
  std::string_view unsupported;
  /// Only for a cut: the value that switches it off.
  std::string_view without_cut;
};

/// Every setting that a card may have, in lower case.
const std::map<std::string, RunCardKey, std::less<>>& run_card_keys();

}  // namespace kaon::detail::events
