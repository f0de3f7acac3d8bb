#include "kaon/solve/amg/aggregate_choice.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>

namespace kaon::detail::amg {
namespace {

using RootsAndCouplings = std::vector<std::pair<LocalIndex, double>>;

template <class Rule>
LocalIndex root_chosen_by(const RootsAndCouplings& neighbours) {
  Rule rule;
  for (const auto& [root, coupling] : neighbours) rule.add(root, coupling);
  return rule.chosen();
}

TEST(SolveAggregateChoice, TwoCouplingsCanOutweighAStrongerOne) {
  const RootsAndCouplings neighbours{{7, 1}, {0, 1.5}, {7, 1}};
  EXPECT_EQ(root_chosen_by<StrongestCoupling>(neighbours), 0);
  EXPECT_EQ(root_chosen_by<LargestSum>(neighbours), 7);
}

TEST(SolveAggregateChoice, ARowWithoutNeighboursJoinsNothing) {
  EXPECT_EQ(root_chosen_by<StrongestCoupling>({}), no_aggregate);
  EXPECT_EQ(root_chosen_by<LargestSum>({}), no_aggregate);
}

TEST(SolveAggregateChoice, TheLargestSumIsTheSameInAnyOrder) {
  // Roots 3 and 5 tie but for rounding. There are more roots than places for them.
  RootsAndCouplings neighbours{{3, 0.3}, {5, 0.1}, {5, 0.2}};
  for (LocalIndex root = 0; root < 3 * LargestSum::most_candidates; ++root) neighbours.emplace_back(root, 0.25);
  std::mt19937 random(1);
  for (int order = 0; order < 100; ++order) {
    std::ranges::shuffle(neighbours, random);
    EXPECT_EQ(root_chosen_by<LargestSum>(neighbours), 3);
  }
}

}  // namespace
}  // namespace kaon::detail::amg
