#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "kaon/amplitude/model/process_syntax.hpp"

namespace kaon::detail::events {

/// A process whose particles may be multiparticles.
class ProcessPattern {
 public:
  ProcessPattern(std::shared_ptr<const Model> model, std::string_view text);

  /// Those that a text lists between semicolons.
  static std::vector<ProcessPattern> all_in(const std::shared_ptr<const Model>& model, std::string_view text);

  /// The part of a run in which a beam has one helicity, for this `share` of its particles.
  ProcessPattern with_polarised_beam(int beam, const std::string& polarisation, double share) const;

  /// That after "@", or else its place in the list, from 1.
  int number() const { return syntax_.number.value_or(1); }
  /// What its cross section is multiplied by.
  double share() const { return share_; }
  const Model& model() const { return *model_; }
  const amplitude::ProcessSyntax& syntax() const { return syntax_; }
  std::string name() const { return syntax_.text(*model_); }
  int incoming() const { return static_cast<int>(syntax_.incoming.size()); }
  /// Before any decay, the incoming ones first.
  const amplitude::ParticleWords& legs() const { return legs_; }
  bool has_one_outgoing() const { return syntax_.outgoing.size() == 1 && syntax_.decays.empty(); }

  /// For a syntax of this model that has no multiparticles.
  Process process_of(const amplitude::ProcessSyntax& syntax) const { return {model_, syntax.text(*model_)}; }

 private:
  std::shared_ptr<const Model> model_;
  amplitude::ProcessSyntax syntax_;
  amplitude::ParticleWords legs_;
  double share_ = 1;
};

}  // namespace kaon::detail::events
