#include "kaon/events/guess/guess_inputs.hpp"

#include <algorithm>
#include <bit>

namespace kaon::detail::events {

GuessInputs::GuessInputs(const SubprocessGroup& group, const Channels& channels) : legs_(group.process.legs()) {
  const int incoming = group.process.incoming();
  for (int leg = 0; leg < legs_; ++leg)
    first_alike_[leg] = leg < incoming ? leg : incoming + group.first_identical(leg - incoming);
  std::vector<Resonance> found;
  for (const Split& split : channels.splits) {
    for (const SplitPart& part : {split.parts[0], split.parts[1], {.particles = group.all(), .mass = split.energy}}) {
      for (const MassTerm& term : std::span(channels.terms).subspan(part.mass.first_term, part.mass.terms)) {
        const Resonance next{part.particles << incoming, static_cast<float>(term.pole),
                             static_cast<float>(term.pole_width)};
        if (term.pole_width > 0 && std::ranges::count(found, next) == 0) found.push_back(next);
      }
    }
  }
  // Those of few particles are the most likely to be near their peaks.
  std::ranges::stable_sort(found, {}, [](const Resonance& resonance) { return std::popcount(resonance.legs); });
  resonance_count_ = std::min(static_cast<int>(found.size()), int{most_resonances});
  std::copy_n(found.begin(), resonance_count_, resonances_);
}

}  // namespace kaon::detail::events
