#pragma once

// The kinds of value in a case file. Each function refuses another kind, with the value's line and key.

#include "kaon/core/text/choice.hpp"
#include "kaon/core/text/toml_value.hpp"
#include "kaon/pde/cases/case.hpp"
#include "kaon/pde/formula/parser.hpp"

namespace kaon::detail {

class CaseValues {
 public:
  /// Reads the table `define`. Formulas may use t if there is a table `time`. Of the case, which must outlive this, a
  /// value needs only what has been read before it.
  CaseValues(const TomlValue& root, const Case& problem);

  template <class Enum>
  static Enum choice(const TomlValue& value, std::span<const std::string_view> names) {
    const std::string& word = value.word();
    return value.explain([&] { return parse_choice<Enum>(value.key, names, word); });
  }
  static std::int64_t whole_number(const TomlValue& value, std::int64_t least, std::int64_t most);
  static bool truth(const TomlValue& value);
  /// Those of an array, or a single value.
  static std::span<const TomlValue> items(const TomlValue& value, int count);

  Expression formula(const TomlValue& value, bool may_use_unknown = false) const;
  std::vector<Expression> formulas(const TomlValue& value, int count) const;
  double number(const TomlValue& value, double above) const;
  /// The unknowns. A gas is stated by density, velocity and pressure.
  std::vector<Expression> state(const TomlValue& value) const;

 private:
  Expression any_formula(const TomlValue& value) const;

  const Case& case_;
  bool has_time_;
  Definitions definitions_;
};

/// The table `boundary`, with the default condition first.
std::vector<BoundaryCondition> read_boundaries(const TomlValue& tables, const CaseValues& values, const Case& problem);

}  // namespace kaon::detail
