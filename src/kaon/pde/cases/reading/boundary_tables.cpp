// What the keys of a table [boundary.NAME] mean.

#include <fmt/ranges.h>

#include <cfloat>

#include "kaon/core/text/text.hpp"
#include "kaon/pde/cases/reading/case_values.hpp"

namespace kaon::detail {
namespace {

/// In W / (m^2 K^4).
constexpr double stefan_boltzmann = 5.670374419e-8;

Expression lies_within(const Expression& value, double least, double most) {
  return Expression::apply(Operation::less_or_equal, least, {value}) *
         Expression::apply(Operation::less_or_equal, value, {most});
}

/// h (u0 - u), or emissivity sigma (u0^4 - u^4). The latter keeps rising as u falls below zero, which leaves Newton's
/// method no false root.
void state_exchange(bool radiates, const Expression& factor, const Expression& ambient, BoundaryCondition& condition) {
  if (factor.constant() == 0) {
    condition.kind = BoundaryCondition::neumann;
    condition.values = {0};
    return;
  }
  const Expression u(Variable::u);
  const Expression cube = Expression::apply(Operation::power, Expression::apply(Operation::abs, u), {3});
  condition.kind = BoundaryCondition::exchange;
  condition.values = {radiates
                          ? stefan_boltzmann * factor * (Expression::apply(Operation::power, ambient, {4}) - u * cube)
                          : factor * (ambient - u)};
  condition.is_valid =
      lies_within(factor, 0, radiates ? 1 : DBL_MAX) * lies_within(ambient, radiates ? 0 : -DBL_MAX, DBL_MAX);
  condition.requirement = radiates ? "an emissivity from 0 to 1, and an absolute temperature, in kelvin"
                                   : "an h that is not negative, and finite values";
}

BoundaryCondition read_condition(const TomlValue& value, const CaseValues& values, const Case& problem) {
  using enum BoundaryCondition::Kind;
  BoundaryCondition condition{"", value.origin, dirichlet};
  condition.is_free.resize(problem.components());
  if (value.key == "type") {
    condition.kind =
        CaseValues::choice<BoundaryCondition::Kind>(value, std::array<std::string_view, 2>{"wall", "outflow"});
  } else if (value.key == "neumann" || value.key == "traction") {
    condition.kind = neumann;
    condition.values = values.formulas(value, problem.components());
  } else if (value.key == "pressure") {
    condition.kind = pressure;
    condition.values = values.formulas(value, 1);
  } else if (value.key == "robin" || value.key == "radiation") {
    const std::vector<Expression> pair = values.formulas(value, 2);
    value.explain([&] { state_exchange(value.key == "radiation", pair[0], pair[1], condition); });
  } else if (problem.equation != Equation::elasticity || value.kind != TomlValue::array) {
    condition.values = values.state(value);
  } else {
    for (const TomlValue& item : CaseValues::items(value, problem.components())) {
      const bool is_free = condition.is_free[condition.values.size()] = lower_case(item.word()) == "free";
      condition.values.push_back(is_free ? 0 : values.formula(item));
    }
  }
  return condition;
}

}  // namespace

std::vector<BoundaryCondition> read_boundaries(const TomlValue& tables, const CaseValues& values, const Case& problem) {
  const std::vector<std::string_view> keys[] = {{"dirichlet", "neumann", "robin", "radiation"},
                                                {"dirichlet", "traction", "neumann", "pressure"},
                                                {"dirichlet"},
                                                {"dirichlet", "type"}};
  const auto& choices = keys[static_cast<int>(problem.equation)];
  std::vector<BoundaryCondition> conditions;
  for (const TomlValue& table : tables.entries()) {
    table.allow(choices);
    if (table.children.empty() || (table.children.size() > 1 && table.find("dirichlet") != nullptr)) {
      table.refuse(fmt::format("a boundary takes exactly one of {}{}", fmt::join(choices, ", "),
                               problem.is_flow() ? "" : ", or several of those after the first"));
    }
    if (table.key.empty()) table.refuse("a boundary needs a name");
    for (const TomlValue& value : table.children) {
      BoundaryCondition condition = read_condition(value, values, problem);
      condition.name = table.key == "default" ? "" : table.key;
      conditions.insert(condition.name.empty() ? conditions.begin() : conditions.end(), condition);
    }
  }
  return conditions;
}

}  // namespace kaon::detail
