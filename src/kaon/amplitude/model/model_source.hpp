#pragma once

#include <memory>
#include <string>
#include <vector>

#include "kaon/amplitude/model/model.hpp"
#include "kaon/amplitude/model/param_card.hpp"

namespace kaon {

/// Which model to take.
struct ModelOptions {
  /// NAME or NAME-RESTRICTION. `sm`, `loop_sm` and `heft` are built in. Any other is a UFO folder or its archive: a
  /// path, or a name in one of the `folders`.
  std::string name = "sm";
  /// They are searched in turn, and then those that the variable KAON_MODELS lists between colons.
  std::vector<std::string> folders;
  /// The complex-mass scheme, for a built-in model. The W mass is then an input, and the Fermi constant is not.
  bool complex_masses = false;
  /// Multiparticles, each written as "NAME = A B C".
  std::vector<std::string> definitions;
  /// Unless empty, the text of the restriction that `name` has after its dash, in place of the model's own.
  std::string restriction_card;
};

/// A model before its parameters have values. A UFO folder is read as data, and nothing in it is executed.
class ModelSource {
 public:
  /// Reads the files on this rank alone, and needs no MPI. The default is the built-in `sm`.
  explicit ModelSource(const ModelOptions& options = {});
  /// Reads the files on one rank and parses them on all. Collective. Throws Error, with the file and line, for a model
  /// that is missing or broken.
  ModelSource(const Communicator& communicator, const ModelOptions& options);

  /// The same model with further multiparticles, each written as in ModelOptions.
  ModelSource with_definitions(const std::vector<std::string>& definitions) const;

  /// As they were given.
  const ModelOptions& options() const;
  /// A name that finds the same model from any working directory.
  const std::string& location() const;
  /// The inputs that the restriction leaves, with their default values.
  ParamCard default_card() const;
  /// Where a card has the input of this name, in any case; nothing if the restriction leaves none.
  std::optional<ParamCard::Key> key_named(std::string_view name) const;
  /// Whether a card may set the width of the particle with this PDG code. Others are zero, or follow from a formula.
  bool takes_width(int pdg) const;
  /// The Feynman rules for a card. Throws Error if the card lacks an input, or contradicts the model or its
  /// restriction.
  Model model(const ParamCard& card) const;

 private:
  struct Contents;

  std::shared_ptr<const Contents> contents_;
  std::vector<std::string> more_definitions_;
};

/// The card that `model` was made from, with what other programs need besides: every particle's mass and width,
/// and the quantum numbers of new particles.
ParamCard completed_card(ParamCard card, const Model& model);

}  // namespace kaon
