#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "kaon/core/communicator.hpp"

namespace kaon {

/// MadGraph's leading-order run card. What it does not mention has MadGraph's default. A setting that is unknown or
/// malformed, or that asks for something which is not supported, is refused by name.
class RunCard {
 public:
  /// A card that has only defaults.
  RunCard() = default;
  /// Parses lines of the form `value = name`. `name` stands for the text in messages. Throws Error with the line.
  /// The settings in `overridden` will be replaced, and so may be placeholders.
  RunCard(std::string text, const std::string& name, const std::vector<std::string>& overridden = {});
  /// Reads a file on rank 0, and parses it on all ranks. Throws Error as the constructor does. Collective.
  static RunCard read(const Communicator& communicator, const std::string& path,
                      const std::vector<std::string>& overridden = {});

  /// Takes "key=value", such as "ptj=30", which overrides the text. Throws Error for an unknown key or a bad value.
  void set(std::string_view assignment);
  /// The same for a value from `place`, such as a script's line, which messages name. It is not listed in overrides().
  void set(std::string_view key, std::string_view value, const std::string& place);
  /// Whether a card may have a setting of this name, which is in lower case.
  static bool is_setting(std::string_view key);

  /// Throws Error for a setting that would change the result and is not supported.
  void require_supported() const;

  /// Whether the text or set() gave the setting. Here and below, `key` is a setting's name in lower case.
  bool has(std::string_view key) const { return entries_.contains(key); }
  /// A numerical setting's value, or its default.
  double number(std::string_view key) const;
  /// The same for a whole number.
  std::int64_t integer(std::string_view key) const { return static_cast<std::int64_t>(number(key)); }
  /// The same for True or False.
  bool flag(std::string_view key) const;
  /// Any setting's value or default, as text in lower case.
  std::string word(std::string_view key) const;
  /// The same, with its capitals.
  std::string_view value_of(std::string_view key) const;
  /// A list like 3, 4.
  std::vector<std::int64_t> integers(std::string_view key) const;
  /// A setting like {6: 100, 25: 50}, by PDG code. The key 'default' becomes 0, and flags become 0 and 1.
  std::map<int, double> by_particle(std::string_view key) const;

  /// Throws an Error that has the setting, its value, where it was given, and `reason`.
  [[noreturn]] void refuse(std::string_view key, std::string_view reason) const;

  /// The text that was parsed.
  const std::string& text() const { return text_; }
  /// All settings that were given, as a card that MadGraph reads: each once, with numbers worked out.
  std::string resolved_text() const;
  /// What set() was given, as lines of a card.
  const std::vector<std::string>& overrides() const { return overrides_; }
  /// Warnings from parsing, such as of a setting that comes twice.
  const std::vector<std::string>& notices() const { return notices_; }

 private:
  struct Entry {
    std::string value;
    std::string place;
  };

  void add_line(std::string_view line, const std::string& place, const std::vector<std::string>& overridden);
  void add(std::string_view key, std::string_view value, const std::string& place);

  std::map<std::string, Entry, std::less<>> entries_;
  std::string text_;
  std::vector<std::string> overrides_;
  std::vector<std::string> notices_;
};

}  // namespace kaon
