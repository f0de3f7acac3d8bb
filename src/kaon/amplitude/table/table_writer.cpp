#include "kaon/amplitude/table/table_writer.hpp"

#include <algorithm>

namespace kaon::amplitude {

Value Wave::half(Chirality chirality) const {
  if (whole().kind != Value::dirac) return parts[chirality];
  return {Value::weyl, {whole().at.node, whole().at.offset + (chirality == right ? 2 : 0)}, whole().factor};
}

Wave Wave::scaled(double factor) const {
  Wave result = *this;
  for (Value& part : result.parts) part.factor *= factor;
  return result;
}

Step term(Op op, double coefficient, std::initializer_list<Value> operands) {
  Step step{.op = op, .value = coefficient};
  int index = 0;
  for (const Value& operand : operands) {
    step.args[index++] = operand.at;
    step.value *= operand.factor;
  }
  return step;
}

Step single_product(const Product& product) {
  const auto& [first, second, coefficient] = product;
  if (second.is_real()) return term(Op::product_rc, coefficient, {second, first});
  const Op op = first.is_real()               ? Op::product_rc
                : first.kind == Value::vector ? Op::product_cc
                : first.kind == Value::dirac  ? Op::product_dirac
                : first.kind == Value::weyl   ? Op::product_weyl
                                              : Op::product_scalar;
  return term(op, coefficient, {first, second});
}

Operand TableWriter::add_node(int pairs, std::span<const Step> terms, Step last) {
  Node node{table_.steps.size(), static_cast<int>(terms.size()) + 1, pairs, lowest_free_level_};
  table_.steps.insert(table_.steps.end(), terms.begin(), terms.end());
  table_.steps.push_back(last);
  for (const Step& step : std::span(table_.steps).last(node.steps)) {
    for (const Operand& operand : step.args) {
      if (operand.node >= 0) node.level = std::max(node.level, table_.nodes[operand.node].level + 1);
    }
  }
  highest_level_ = std::max(highest_level_, node.level);
  table_.nodes.push_back(node);
  return table_.steps.back().args[0] = {static_cast<int>(table_.nodes.size()) - 1, 0};
}

Value TableWriter::add_value(Value::Kind kind, std::span<const Step> terms, Step last) {
  if (terms.empty()) return {};
  return {kind, add_node(Value{kind}.pairs(), terms, last)};
}

Value TableWriter::add_sum(Value::Kind kind, std::span<const Step> terms) {
  const Op store = kind == Value::real_vector ? Op::store_real
                   : kind == Value::weyl      ? Op::store_left
                   : kind == Value::scalar    ? Op::store_one
                                              : Op::store_four;
  return add_value(kind, terms, {store});
}

void TableWriter::add_effect(std::span<const Step> steps) {
  open_effects_.push_back(static_cast<int>(table_.nodes.size()));
  table_.nodes.push_back({table_.steps.size(), static_cast<int>(steps.size())});
  table_.steps.insert(table_.steps.end(), steps.begin(), steps.end());
}

void TableWriter::close_level() {
  if (open_effects_.empty()) return;
  lowest_free_level_ = ++highest_level_ + 1;
  for (const int node : open_effects_) table_.nodes[node].level = highest_level_;
  open_effects_.clear();
}

Value TableWriter::as_complex(const Value& vector) {
  if (!vector.is_real()) return vector;
  const auto [copy, is_new] = complex_copies_.try_emplace({vector.at.node, vector.at.offset});
  if (is_new) {
    const Step widen{Op::add_real, {vector.at}, 1};
    copy->second = add_sum(Value::vector, {&widen, 1}).at;
  }
  return {Value::vector, copy->second, vector.factor};
}

}  // namespace kaon::amplitude
