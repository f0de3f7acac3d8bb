#include "kaon/pde/formula/formula.hpp"

namespace kaon::detail {

Formula FormulaStore::add(const std::vector<Expression>& by_label) {
  const std::optional<double> first = by_label.at(0).constant();
  if (first && std::ranges::all_of(by_label, [&](const Expression& piece) { return piece.constant() == first; }))
    return *first;

  Formula formula;
  std::vector<FormulaStep> steps;
  std::vector<int> starts{0};
  for (const Expression& piece : by_label) {
    steps.insert(steps.end(), piece.steps().begin(), piece.steps().end());
    starts.push_back(static_cast<int>(steps.size()));
    formula.uses_unknown_ |= piece.uses(Variable::u);
  }
  programs_.push_back({upload(context_, "kaon::formula::steps", steps),
                       upload(context_, "kaon::formula::starts", starts),
                       uses_time(by_label) ? steps : std::vector<FormulaStep>()});
  write_time_into(programs_.back());
  formula.steps_ = programs_.back().steps.data();
  formula.starts_ = programs_.back().starts.data();
  formula.pieces_ = static_cast<int>(by_label.size());
  return formula;
}

FormulaVector FormulaStore::add_components(const std::vector<Expression>& components) {
  if (components.size() > FormulaVector::most) fail("formulas have at most {} components", FormulaVector::most);
  FormulaVector formulas;
  for (std::size_t component = 0; component < components.size(); ++component)
    formulas.of[component] = add({components[component]});
  return formulas;
}

void FormulaStore::set_time(double time) {
  time_ = time;
  for (const Program& program : programs_) write_time_into(program);
}

void FormulaStore::write_time_into(const Program& program) const {
  if (!time_ || program.in_time.empty()) return;
  std::vector<FormulaStep> steps = program.in_time;
  for (FormulaStep& step : steps) {
    if (step.operation == Operation::variable && step.argument == static_cast<int>(Variable::t))
      step = {Operation::constant, 0, *time_};
  }
  copy_to_device(context_, program.steps, view_of(steps));
}

}  // namespace kaon::detail
