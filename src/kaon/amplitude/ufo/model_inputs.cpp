#include "kaon/amplitude/ufo/model_inputs.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "kaon/core/text/text.hpp"

namespace kaon::detail::ufo {
namespace {

constexpr double almost_one = 9.999999e-1, almost_zero = 0.000001e-99;
/// Couplings below the first count as zero, unless one lies between the two, which shows that such sizes are meant.
constexpr double negligible_coupling = 1e-13, small_coupling = 1e-10;

ParamCard::Key strong_coupling_entry() { return {"sminputs", {3}}; }
/// MadGraph's cards have it only for runs with loops, whether or not the model does.
ParamCard::Key loop_scale_entry() { return {"loop", {1}}; }

std::string entry_name(const ParamCard::Key& key) {
  return fmt::format("{} {}", key.first, fmt::join(key.second, " "));
}

bool is_mass_or_width(const ParamCard::Key& key) { return key.first == "mass" || key.first == "decay"; }

}  // namespace

ModelInputs::ModelInputs(const UfoModel& model, const std::optional<ParamCard>& restriction)
    : model_(model), is_removed_(model.couplings.size(), false) {
  const Formulas constants(model.functions);
  for (const Parameter& parameter : model.parameters) {
    if (!parameter.entry) continue;
    try {
      inputs_.push_back({&parameter, constants.value_of(parameter.formula).real()});
    } catch (const Error& error) {
      fail("{}: {}", parameter.origin, error.what());
    }
  }
  if (restriction) restrict_by(*restriction);
}

void ModelInputs::restrict_by(const ParamCard& restriction) {
  std::vector<double> values;
  for (Input& input : inputs_) {
    const ParamCard::Key& key = input.entry();
    input.is_automatic = restriction.is_automatic(key);
    // Such a width is not zero, whatever it turns out to be.
    input.value = input.is_automatic ? 0.5 : restriction.value(key, input.parameter->name).value_or(input.value);
    values.push_back(input.value);
  }
  remove_vanishing_couplings(values);
  for (int index = 0; index < std::ssize(inputs_); ++index) freeze_or_tie(index);
  for (Input& input : inputs_)
    input.value = input.value == almost_one ? 1 : input.value == almost_zero ? 0 : input.value;
}

void ModelInputs::remove_vanishing_couplings(const std::vector<double>& inputs) {
  const Formulas formulas = evaluate(inputs);
  std::vector<double> sizes;
  for (const Coupling& coupling : model_.couplings) {
    try {
      sizes.push_back(std::abs(formulas.value_of(coupling.formula)));
    } catch (const Error&) {
      // It stays, and a process that needs it learns why it has no value.
      sizes.push_back(HUGE_VAL);
    }
  }
  const bool is_strict =
      std::ranges::any_of(sizes, [](double size) { return size >= negligible_coupling && size < small_coupling; });
  for (std::size_t index = 0; index < sizes.size(); ++index)
    is_removed_[index] = sizes[index] == 0 || (!is_strict && sizes[index] < negligible_coupling);
}

void ModelInputs::freeze_or_tie(int index) {
  Input& input = inputs_[index];
  input.is_frozen = input.value == 0 || (input.value == 1 && !is_mass_or_width(input.entry()));
  if (input.value == 0 || input.value == 1 || input.value == almost_zero || input.value == almost_one) return;
  if (input.entry().first == "decay") return;
  const auto leader = std::ranges::find_if(inputs_, [&](const Input& other) {
    return other.entry().first == input.entry().first && std::abs(other.value) == std::abs(input.value);
  });
  if (&*leader != &input) input.leader = static_cast<int>(leader - inputs_.begin());
}

bool ModelInputs::is_free(const ParamCard::Key& entry) const {
  return std::ranges::any_of(inputs_, [&](const Input& input) { return input.entry() == entry && input.is_free(); });
}

bool ModelInputs::is_always_zero(const std::string& name) const {
  return name == "ZERO" || std::ranges::any_of(inputs_, [&](const Input& input) {
           return input.parameter->name == name && input.is_frozen && input.value == 0;
         });
}

std::string ModelInputs::default_card() const {
  std::map<std::string, std::map<std::vector<std::int64_t>, const Input*>> blocks;
  for (const Input& input : inputs_) {
    if (input.is_free()) blocks[input.entry().first][input.entry().second] = &input;
  }
  std::string text;
  for (const auto& [block, entries] : blocks) {
    if (block != "decay") text += fmt::format("Block {}\n", block);
    for (const auto& [indices, input] : entries) {
      text += fmt::format("{} {} {}  # {}\n", block == "decay" ? "Decay" : " ", fmt::join(indices, " "),
                          input->is_automatic ? "Auto" : fmt::format("{}", input->value), input->parameter->name);
    }
  }
  return text;
}

double ModelInputs::read_input(const Input& input, const ParamCard& card, const std::vector<double>& earlier,
                               std::vector<std::string>& warnings) const {
  const std::string& name = input.parameter->name;
  const std::optional<double> given = card.value(input.entry(), name);
  if (input.is_free()) {
    if (!given && input.entry() == loop_scale_entry()) return input.value;
    if (!given) fail("{}: {} ({}) is missing", card.name(), name, entry_name(input.entry()));
    return *given;
  }
  const double value =
      input.is_frozen ? input.value : earlier[input.leader] * (input.value / inputs_[input.leader].value);
  if (!given || ParamCard::agrees(*given, value)) return value;
  const std::string rule = input.is_frozen ? "fixes it" : "ties it to " + inputs_[input.leader].parameter->name;
  const std::string sentence = fmt::format("{} gives {} ({}) as {}, but the model's restriction {}, at {}", card.name(),
                                           name, entry_name(input.entry()), *given, rule, value);
  // MadGraph's cards repeat such masses for other programs, and people change only the one that counts.
  if (input.is_frozen || !is_mass_or_width(input.entry())) fail("{}; use another restriction, or MODEL-full", sentence);
  warnings.push_back("warning: " + sentence);
  return value;
}

void ModelInputs::check_other_entries(const ParamCard& card, ParameterValues& values) const {
  std::set<ParamCard::Key> known;
  for (const Input& input : inputs_) known.insert(input.entry());
  for (const ParticleEntry& particle : model_.particles) {
    for (const auto& [block, name] : {std::pair("mass", particle.mass), std::pair("decay", particle.width)}) {
      const ParamCard::Key key{block, {std::abs(particle.pdg)}};
      if (!known.insert(key).second || particle.is_unphysical || card.is_automatic(key)) continue;
      const std::optional<double> given = card.value(key, name);
      const double value = given && name != "ZERO" ? values.formulas.value_of(name).real() : 0;
      if (!given || ParamCard::agrees(*given, value)) continue;
      values.warnings.push_back(fmt::format("warning: {} gives {} as {}, but the model derives {:.8g}, which is used",
                                            card.name(), entry_name(key), *given, value));
    }
  }
  known.insert(loop_scale_entry());
  const auto is_accepted = [&](const ParamCard::Key& key, double value) {
    // Cards decouple particles by a huge mass, which is the same as the model's lacking them.
    return value == 0 || known.contains(key) || (key.first == "mass" && value >= 1e5);
  };
  card.require_each(is_accepted, "the model has no such parameter, so the card is for another");
}

ParameterValues ModelInputs::values_for(const ParamCard& card) const {
  std::vector<std::string> warnings;
  std::vector<double> inputs, stronger;
  double alpha_s = 0;
  for (const Input& input : inputs_) {
    inputs.push_back(read_input(input, card, inputs, warnings));
    const bool is_alpha_s = input.entry() == strong_coupling_entry();
    if (is_alpha_s) alpha_s = inputs.back();
    stronger.push_back(inputs.back() * (is_alpha_s ? 4 : 1));
  }
  ParameterValues values{evaluate(inputs), evaluate(stronger), alpha_s, std::move(warnings)};
  check_other_entries(card, values);
  return values;
}

Formulas ModelInputs::evaluate(const std::vector<double>& inputs) const {
  Formulas formulas(model_.functions);
  formulas.define("ZERO", 0);
  for (std::size_t index = 0; index < model_.parameters.size(); ++index) {
    const Parameter& parameter = model_.parameters[index];
    try {
      const Number value = index < inputs.size() ? inputs[index] : formulas.value_of(parameter.formula);
      formulas.define(parameter.name, parameter.is_real ? value.real() : value);
    } catch (const Error& error) {
      const std::string_view cause = error.what();
      // A failure that only passes an earlier one on keeps that one's place.
      formulas.define_failure(parameter.name,
                              has_origin(cause) ? std::string(cause) : fmt::format("{}: {}", parameter.origin, cause));
    }
  }
  return formulas;
}

}  // namespace kaon::detail::ufo
