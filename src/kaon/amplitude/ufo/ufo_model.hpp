#pragma once

// What the files of a model in the Universal FeynRules Output format (UFO) declare, before any value is known.
// Objects refer to each other by their places in these lists.

#include <functional>
#include <optional>

#include "kaon/amplitude/model/model.hpp"
#include "kaon/amplitude/model/param_card.hpp"
#include "kaon/amplitude/ufo/formulas.hpp"

namespace kaon::detail::ufo {

/// Whether a message names a line of a model's files already, and so needs no other origin before it.
inline bool has_origin(std::string_view message) { return message.find(".py, line ") != std::string_view::npos; }

/// Each object's `origin` is its file and line, for messages.
struct Parameter {
  std::string origin;
  std::string name;
  bool is_real = true;
  /// An input's value is a constant.
  Expression formula;
  /// Only for an input.
  std::optional<ParamCard::Key> entry;
};

struct Propagator {
  std::string origin;
  std::string numerator;
  std::string denominator;
};

struct ParticleEntry {
  std::string origin;
  std::string name;
  int pdg = 0;
  int antiparticle = 0;
  /// As UFO numbers them: 2 s + 1, and the representation's dimension, negative for the conjugate.
  int spin = 1;
  int colour = 1;
  /// Parameters' names.
  std::string mass;
  std::string width;
  /// A ghost or a Goldstone boson, which the unitary gauge lacks at tree level.
  bool is_unphysical = false;
  double charge = 0;
  std::optional<Propagator> propagator;
};

struct Coupling {
  std::string origin;
  Expression formula;
  /// The power of each of the model's coupling orders; missing ones are zero.
  std::vector<int> orders;
};

struct LorentzEntry {
  std::string origin;
  std::string structure;
};

struct VertexEntry {
  /// One colour structure, times one Lorentz structure, times one coupling.
  struct Term {
    int colour = 0;
    int lorentz = 0;
    int coupling = 0;
  };

  std::string origin;
  /// All outgoing.
  std::vector<int> particles;
  std::vector<std::string> colours;
  std::vector<Term> terms;
};

struct UfoModel {
  std::map<std::string, Function> functions;
  std::vector<CouplingOrder> orders;
  /// In the order in which they can be evaluated.
  std::vector<Parameter> parameters;
  std::vector<ParticleEntry> particles;
  std::vector<Coupling> couplings;
  std::vector<LorentzEntry> structures;
  std::vector<VertexEntry> vertices;
};

/// Gives the text of a file in the model's folder, such as "particles.py", or nothing if there is no such file.
using FileReader = std::function<std::optional<std::string>(const std::string& name)>;

/// `folder` is only for messages. Throws Error, with the file and line, for a broken model.
UfoModel read_ufo_model(const std::string& folder, const FileReader& read);

}  // namespace kaon::detail::ufo
