#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "kaon/core/communicator.hpp"

namespace kaon {

/// An SLHA parameter card. Block names are in lower case, and widths are in the block "decay".
class ParamCard {
 public:
  /// `name` stands for the text in messages.
  ParamCard(std::string_view text, std::string name);

  /// The default values of MadGraph's model `sm`.
  static ParamCard standard();
  /// Collective.
  static ParamCard read(const Communicator& communicator, const std::string& path);

  /// `meaning` names the entry if it is there but is no number, or is negative.
  std::optional<double> find(const std::string& block, int index, std::string_view meaning) const;
  double get(const std::string& block, int index, std::string_view meaning) const;

  /// Changes or adds an entry.
  void set(const std::string& block, int index, double value);

  const std::string& name() const { return name_; }
  /// As it was read, with a comment for each change since.
  const std::string& text() const { return text_; }

 private:
  struct Entry {
    std::string text;
    std::int64_t line = 0;
  };

  std::string name_;
  std::string text_;
  std::map<std::pair<std::string, std::int64_t>, Entry> entries_;
};

}  // namespace kaon
