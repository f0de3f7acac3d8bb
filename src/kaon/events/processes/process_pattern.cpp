#include "kaon/events/processes/process_pattern.hpp"

#include <algorithm>

#include "kaon/core/text/text.hpp"

namespace kaon::detail::events {
namespace {

using amplitude::ParticleWord;
using amplitude::ProcessSyntax;

void require_parents(const ProcessSyntax& syntax) {
  for (const ProcessSyntax& decay : syntax.decays) {
    const ParticleWord& parent = decay.incoming[0];
    const auto may_be_parent = [&](const ParticleWord& word) {
      return std::ranges::find_first_of(word.particles, parent.particles) != word.particles.end();
    };
    if (std::ranges::none_of(syntax.outgoing, may_be_parent)) amplitude::refuse_missing_parent(parent);
    require_parents(decay);
  }
}

}  // namespace

ProcessPattern::ProcessPattern(std::shared_ptr<const Model> model, std::string_view text)
    : model_(std::move(model)), syntax_(amplitude::parse_process(*model_, text)), legs_(syntax_.incoming) {
  legs_.insert(legs_.end(), syntax_.outgoing.begin(), syntax_.outgoing.end());
  if (incoming() == 1 && legs_[0].particles.size() > 1) fail("the multiparticle {} cannot decay", quote(legs_[0].name));
  require_parents(syntax_);
}

std::vector<ProcessPattern> ProcessPattern::all_in(const std::shared_ptr<const Model>& model, std::string_view text) {
  std::vector<ProcessPattern> patterns;
  for (const std::string_view piece : pieces_of(text, ';')) {
    std::optional<int>& number = patterns.emplace_back(model, trimmed(piece, " \t")).syntax_.number;
    number = number.value_or(static_cast<int>(patterns.size()));
  }
  return patterns;
}

ProcessPattern ProcessPattern::with_polarised_beam(int beam, const std::string& polarisation, double share) const {
  ProcessPattern polarised = *this;
  polarised.syntax_.incoming[beam].polarisation = polarised.legs_[beam].polarisation = polarisation;
  polarised.share_ *= share;
  return polarised;
}

}  // namespace kaon::detail::events
