#pragma once

#include "kaon/amplitude/model/model.hpp"
#include "kaon/amplitude/model/param_card.hpp"

namespace kaon::detail::amplitude {

/// The Standard Model under one of MadGraph's restrictions, perhaps with effective couplings of the Higgs boson.
struct BuiltInModel {
  /// Those of `heft`, to gluons and photons.
  bool has_effective_couplings = false;
  bool has_quark_mixing = false;
  bool has_complex_masses = false;
  /// The PDG codes of the fermions that the restriction makes massless, and of those that it gives a mass.
  std::vector<int> massless;
  std::vector<int> massive;
  bool has_widths = true;
  /// Unless empty, the default values that the restriction has.
  std::string own_card;

  /// `own_restriction` is the text of the user's card for it, or empty. Nothing if the name is no built-in model's.
  /// Throws Error for a restriction that such a model lacks.
  static std::optional<BuiltInModel> named(std::string_view name, const std::string& own_restriction = "");

  /// The entry of a parameter that MadGraph's model has by this name, in any case.
  static std::optional<ParamCard::Key> key_named(std::string_view name);

  ParamCard default_card() const;
  /// Throws Error if the card lacks a parameter, or sets one that the model does not have.
  Model model(const ParamCard& card) const;
};

}  // namespace kaon::detail::amplitude
