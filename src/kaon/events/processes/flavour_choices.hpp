#pragma once

// The single processes that a pattern stands for, as MadGraph expands it.

#include "kaon/events/processes/conservation_laws.hpp"
#include "kaon/events/processes/process_pattern.hpp"

namespace kaon::detail::events {

/// No process that it returns has a multiparticle among its legs, or is another with its particles reordered.
class FlavourChoices {
 public:
  using Choices = std::vector<amplitude::ProcessSyntax>;

  /// The pattern must outlive this. Throws Error if one of its decays has no diagram.
  explicit FlavourChoices(const ProcessPattern& pattern);

  /// Those that no conservation law rules out, without their decays.
  Choices cores() const { return assignments(pattern_.syntax()); }
  /// Each way in which a core's particles decay.
  Choices with_decays(const amplitude::ProcessSyntax& core) const { return attach(core, core_decays_); }

 private:
  /// One decay of the pattern's text.
  struct WrittenDecay {
    std::vector<int> parents;
    Choices choices;
  };

  Choices assignments(const amplitude::ProcessSyntax& syntax) const;
  std::vector<WrittenDecay> decays_in(const amplitude::ProcessSyntax& syntax) const;
  Choices open_decays(const amplitude::ProcessSyntax& decay) const;
  static Choices attach(const amplitude::ProcessSyntax& part, const std::vector<WrittenDecay>& decays);

  const ProcessPattern& pattern_;
  ConservationLaws laws_;
  std::vector<WrittenDecay> core_decays_;
};

}  // namespace kaon::detail::events
