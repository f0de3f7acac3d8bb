#pragma once

// A process in MadGraph's syntax, as a tree of words. Their particles are looked up, so that a mistake is reported at
// its place in the text, but a word may still stand for several.

#include <string_view>

#include "kaon/amplitude/model/process.hpp"

namespace kaon::detail::amplitude {

/// A particle or a multiparticle.
struct ParticleWord {
  std::string name;
  /// Places in the model's list.
  std::vector<int> particles;
  bool is_multiple = false;
  /// What stands between the braces of `z{0}`, in upper case.
  std::string polarisation;
};
using ParticleWords = std::vector<ParticleWord>;

/// A scattering or a decay, with the decays of its products.
struct ProcessSyntax {
  ParticleWords incoming, outgoing;
  /// The alternatives between two arrows. Each lists s-channels that a diagram must all have.
  std::vector<ParticleWords> required;
  /// After "/", "$$" and "$".
  ParticleWords excluded, forbidden, off_shell;
  std::vector<OrderLimit> limits;
  std::vector<ProcessSyntax> decays;
  /// After "@". text() leaves it out.
  std::optional<int> number;

  /// In a standard form, which parses to the same tree.
  std::string text(const Model& model) const;
};

/// Throws Error, with the place in the text, for a mistake or for what Kaon does not support.
ProcessSyntax parse_process(const Model& model, std::string_view text);

/// Throws Error unless a process could have this as a word. Such words are safe in source code and in cards too.
void require_plain_name(std::string_view name);

/// Throws Error for a process or decay with too many particles.
[[noreturn]] void refuse_too_many_particles();
/// Throws Error for a decay of what no outgoing particle is.
[[noreturn]] void refuse_missing_parent(const ParticleWord& parent);

/// The word for one particle.
ParticleWord word_for(const Model& model, int particle, const std::string& polarisation = "");

/// Adds or replaces the multiparticle of "NAME = A B C", whose members may be multiparticles too.
void define_multiparticle(Model& model, std::string_view definition);

}  // namespace kaon::detail::amplitude
