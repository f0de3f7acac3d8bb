#include "kaon/pde/cases/reading/case_values.hpp"

#include "kaon/core/text/text.hpp"

namespace kaon::detail {

CaseValues::CaseValues(const TomlValue& root, const Case& problem)
    : case_(problem), has_time_(root.find("time") != nullptr) {
  const TomlValue* table = root.find("define");
  if (table == nullptr) return;
  for (const TomlValue& entry : table->entries()) {
    entry.explain([&] { require_free_name(entry.key); });
    definitions_[entry.key] = any_formula(entry);
  }
}

std::int64_t CaseValues::whole_number(const TomlValue& value, std::int64_t least, std::int64_t most) {
  const double number = parse_real(value.word()).value_or(NAN);
  if (!(number >= least && number <= most && number == std::floor(number))) {
    value.refuse(fmt::format("this must be a whole number from {} to {}, not {}", least, most, quote(value.word())));
  }
  return static_cast<std::int64_t>(number);
}

bool CaseValues::truth(const TomlValue& value) {
  return choice<int>(value, std::array<std::string_view, 2>{"false", "true"}) == 1;
}

Expression CaseValues::any_formula(const TomlValue& value) const {
  const std::string& text = value.word();
  return value.explain([&] { return parse_formula(text, definitions_); });
}

Expression CaseValues::formula(const TomlValue& value, bool may_use_unknown) const {
  Expression result = any_formula(value);
  if (result.uses(Variable::u) && !may_use_unknown) value.refuse("this formula cannot use the unknown u");
  if (result.uses(Variable::t) && !has_time_ && !case_.is_flow())
    value.refuse("the case is steady, with no table [time], so its formulas cannot use t");
  if (!std::isfinite(result.constant().value_or(0))) value.refuse(fmt::format("{} is not finite", quote(value.word())));
  return result;
}

double CaseValues::number(const TomlValue& value, double above) const {
  const std::optional<double> result = formula(value).constant();
  if (!result) value.refuse("this must be a constant");
  if (!(*result > above)) value.refuse(fmt::format("this must be above {}, not {}", above, *result));
  return *result;
}

std::span<const TomlValue> CaseValues::items(const TomlValue& value, int count) {
  const std::span<const TomlValue> list = value.kind == TomlValue::array ? value.children : std::span(&value, 1);
  if (std::ssize(list) != count)
    value.refuse(fmt::format("this needs {} value{}, not {}", count, count == 1 ? "" : "s in an array", list.size()));
  return list;
}

std::vector<Expression> CaseValues::formulas(const TomlValue& value, int count) const {
  std::vector<Expression> result;
  for (const TomlValue& item : items(value, count)) result.push_back(formula(item));
  return result;
}

std::vector<Expression> CaseValues::state(const TomlValue& value) const {
  if (value.content == "exact") {
    if (case_.exact.empty()) value.refuse("the case has no exact solution");
    return case_.exact;
  }
  std::vector<Expression> u = formulas(value, case_.components());
  if (case_.equation != Equation::euler) return u;
  if (u.front().constant().value_or(1) <= 0 || u.back().constant().value_or(1) <= 0)
    value.refuse("a gas's density and pressure, the first and last of these values, must be positive");
  return value.explain([&] {
    u.back() = u.back() / (case_.gamma - 1);
    for (int axis = 1; axis <= case_.dimension; ++axis) {
      u.back() = u.back() + 0.5 * u[axis] * u[axis] * u[0];
      u[axis] = u[0] * u[axis];
    }
    return u;
  });
}

}  // namespace kaon::detail
