#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "kaon/core/communicator.hpp"

namespace kaon {

/// A parameter card in the format of the SUSY Les Houches Accord (SLHA), as MadGraph writes it.
///
/// Block names are in lower case here, and widths are the block "decay", indexed by PDG code.
class ParamCard {
 public:
  /// An entry's block and indices. Mixing matrices have two indices.
  using Key = std::pair<std::string, std::vector<std::int64_t>>;

  /// Parses `text`, for which `name` stands in messages. Throws Error, with the line, if it is malformed or gives an
  /// entry two values.
  ParamCard(std::string_view text, std::string name);

  /// The default values of MadGraph's model `sm`.
  static ParamCard standard();
  /// Reads a file on one rank and parses it on all. Collective. Throws Error if it cannot be read or parsed.
  static ParamCard read(const Communicator& communicator, const std::string& path);

  /// An entry's value, if the card has it. Throws Error if that is negative or no number, and calls it `meaning`.
  std::optional<double> find(const std::string& block, int index, std::string_view meaning) const;
  /// As find(), but a missing entry throws too.
  double get(const std::string& block, int index, std::string_view meaning) const;

  /// Any entry's value, of either sign, if the card has it. Throws Error if that is no number.
  std::optional<double> value(const Key& key, std::string_view meaning) const;
  /// Whether the card gives an entry as `Auto`, which asks for a width to be computed.
  bool is_automatic(const Key& key) const;

  /// Whether `value` is `exact` to within the rounding of a card, which prints six or seven digits.
  static bool agrees(double value, double exact);

  /// Throws Error for the first entry that `is_accepted` rejects, with its name and `reason`. A value that is no
  /// number is passed as NaN.
  void require_each(const std::function<bool(const Key&, double)>& is_accepted, std::string_view reason) const;

  /// Changes or adds an entry, in the text too. Models that were made from the card do not change.
  void set(const std::string& block, int index, double value);
  /// The same for any entry, with a number or `Auto` as text. Throws Error if the card is then malformed.
  void set(const Key& key, std::string_view value);
  /// The card with each number rounded to the seven digits that MadGraph prints.
  ParamCard rounded() const;
  /// Whether the card has this entry.
  bool has(const Key& key) const { return entries_.contains(key); }
  /// The entry whose line names this parameter in a comment, in any case, as MadGraph's cards do.
  std::optional<Key> key_named(std::string_view name) const;

  /// One line of a decay table.
  struct Branching {
    /// The share of the total width.
    double ratio = 0;
    /// Their PDG codes.
    std::vector<int> daughters;
  };
  /// Sets a particle's width, and replaces its decay table.
  void set_decays(int pdg, double width, const std::vector<Branching>& table);
  /// A particle's decay table, which may be empty. Throws Error if it is malformed.
  std::vector<Branching> decays(int pdg) const;
  /// The PDG codes of the particles whose width is `Auto`.
  std::vector<int> automatic_widths() const;

  /// What messages call the card, usually its path.
  const std::string& name() const { return name_; }
  /// The card as it was read, but for the entries that were set since.
  const std::string& text() const { return text_; }

 private:
  struct Entry {
    std::string text;
    std::int64_t line = 0;
    /// The value's offset and length in the card's text, each time that it is given.
    std::vector<std::pair<std::size_t, std::size_t>> places;
  };

  /// Where the decay table of a particle with a width begins and ends in the text.
  std::pair<std::size_t, std::size_t> place_of_decays(int pdg) const;

  std::string name_;
  std::string text_;
  std::map<Key, Entry> entries_;
  /// Where each block's heading ends in the text.
  std::map<std::string, std::size_t> heading_ends_;
};

}  // namespace kaon
