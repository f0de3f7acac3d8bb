#pragma once

// Which particles of a run a MadSpin card decays, how, and what that does to the cross section.

#include <deque>

#include "kaon/events/decays/decay_pool.hpp"
#include "kaon/events/script/madspin_card.hpp"

namespace kaon::detail::events {

/// One `decay` of the card, for one parent.
struct WrittenDecay {
  /// An index into the model's particles.
  int parent = 0;
  std::string text;
  double ratio = 0;
  std::unique_ptr<DecayPool> pool;
};

/// A leg that decays, and the written decays that it may take.
struct DecayingLeg {
  int leg = 0;
  std::vector<WrittenDecay*> choices;
};

/// Nothing here communicates, and every rank does the same work.
class DecayPlan {
 public:
  /// Multiplies the factors of the groups in `setup` by their branching ratios. Throws Error for a bad card.
  DecayPlan(Context& context, RunSetup& setup, const GeneratorOptions& options, const ParamCard& parameters);

  const MadSpinCard& card() const { return card_; }
  /// How far from its mass a parent may be, in widths.
  double window() const { return window_; }
  const std::vector<DecayingLeg>& legs_of(int group) const { return legs_[group]; }
  int most_added_legs(int group) const;

 private:
  void add_decay(const CommandLine& line, const RunSetup& setup, const ModelSource& source,
                 const ParamCard& parameters);
  const std::vector<ParamCard::Branching>& table_of(int pdg, const ModelSource& source, const ParamCard& parameters);
  void plan_group(SubprocessGroup& group);

  Context alone_;
  MadSpinCard card_;
  double window_;
  std::map<int, std::vector<ParamCard::Branching>> tables_;
  std::deque<WrittenDecay> decays_;
  std::vector<std::vector<DecayingLeg>> legs_;
};

}  // namespace kaon::detail::events
