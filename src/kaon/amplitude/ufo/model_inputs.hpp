#pragma once

// A UFO model's inputs under a restriction, which is a parameter card that simplifies the model as in MadGraph:
// couplings that vanish with its values are removed, inputs of 0 or 1 are frozen, and inputs of one block with equal or
// opposite values follow the first of them. The values 9.999999e-1 and 0.000001e-99 stand for 1 and 0 and escape that.

#include "kaon/amplitude/ufo/ufo_model.hpp"

namespace kaon::detail::ufo {

/// The parameters' values for one card.
struct ParameterValues {
  Formulas formulas;
  /// The same with twice the strong coupling g_s, which shows each coupling's power of it.
  Formulas with_doubled_coupling;
  double alpha_s = 0;
  std::vector<std::string> warnings;
};

class ModelInputs {
 public:
  /// The model must outlive this. Throws Error if the restriction is no card for it.
  ModelInputs(const UfoModel& model, const std::optional<ParamCard>& restriction);

  bool is_removed(int coupling) const { return is_removed_[coupling]; }
  /// Whether a card's entry is an input that the restriction leaves.
  bool is_free(const ParamCard::Key& entry) const;
  /// Whether a parameter is ZERO, or frozen at that.
  bool is_always_zero(const std::string& name) const;
  /// The free inputs, with the restriction's values or else the model's.
  std::string default_card() const;
  /// Throws Error if the card lacks a free input, or contradicts the restriction.
  ParameterValues values_for(const ParamCard& card) const;

 private:
  struct Input {
    const Parameter* parameter = nullptr;
    /// Its default, which no card may change if it is frozen.
    double value = 0;
    bool is_frozen = false;
    /// The input that it follows, up to its sign, or -1.
    int leader = -1;
    /// A width that the restriction gives as Auto.
    bool is_automatic = false;

    const ParamCard::Key& entry() const { return parameter->entry.value(); }
    bool is_free() const { return !is_frozen && leader < 0; }
  };

  void restrict_by(const ParamCard& restriction);
  void remove_vanishing_couplings(const std::vector<double>& inputs);
  void freeze_or_tie(int index);
  double read_input(const Input& input, const ParamCard& card, const std::vector<double>& earlier,
                    std::vector<std::string>& warnings) const;
  void check_other_entries(const ParamCard& card, ParameterValues& values) const;
  Formulas evaluate(const std::vector<double>& inputs) const;

  const UfoModel& model_;
  std::vector<Input> inputs_;
  std::vector<bool> is_removed_;
};

}  // namespace kaon::detail::ufo
