#include <gtest/gtest.h>

#include <bit>

#include "kaon/core/exact_sum.hpp"
#include "kaon/core/launch.hpp"
#include "kaon/core/math/random.hpp"
#include "kaon/core/pack.hpp"

namespace kaon::detail {
namespace {

DeviceView<double> third_draws(Context& context, std::uint64_t seed, IndexRange items) {
  auto draws = allocate<DeviceView<double>>("kaon::test", items.size());
  for_each(
      context, {"kaon::test::draw"}, static_cast<LocalIndex>(items.size()), KOKKOS_LAMBDA(LocalIndex item) {
        RandomSequence random(seed, items.begin + item);
        random.next();
        random.next();
        draws(item) = random.next();
      });
  return draws;
}

double exact_sum(Context& context, const DeviceView<const double>& terms) {
  ExactSum sum;
  sum.add(context, terms);
  return sum.value();
}

/// For each operand a and the next one b: a / b, the square root of a, and the rounding error of a + b if |a| <= |b|.
std::vector<float> basic_operations(Context& context, const std::vector<float>& operands) {
  const auto in = upload(context, "kaon::test", operands);
  const auto out = allocate<DeviceView<float>>("kaon::test", 3 * (operands.size() - 1));
  for_each(
      context, {"kaon::test::operations"}, static_cast<LocalIndex>(operands.size() - 1),
      KOKKOS_LAMBDA(LocalIndex item) {
        const float a = in(item);
        const float b = in(item + 1);
        out(3 * item) = a / b;
        out(3 * item + 1) = square_root(a);
        out(3 * item + 2) = a - ((a + b) - b);
      });
  return download(context, out);
}

TEST(CoreArithmetic, KernelsRoundCorrectlyAndKeepSubnormalsAndTheOrderOfSums) {
  Context context;
  std::vector<float> operands{0x1p-140F};
  for (int index = 0; index < 1000; ++index) operands.push_back(1 + 0.37F * static_cast<float>(index));
  const std::vector<float> results = basic_operations(context, operands);
  EXPECT_EQ(std::bit_cast<std::uint32_t>(results[0]), std::bit_cast<std::uint32_t>(0x1p-140F));
  for (std::size_t item = 1; item + 1 < operands.size(); ++item) {
    // Double precision has more than twice the digits, so rounding its results once more gives the correct ones.
    const double a = operands[item];
    const double b = operands[item + 1];
    ASSERT_EQ(results[3 * item], static_cast<float>(a / b));
    ASSERT_EQ(results[3 * item + 1], static_cast<float>(std::sqrt(a)));
    ASSERT_EQ(results[3 * item + 2], a + b - static_cast<float>(a + b));
  }
}

std::vector<double> minus_one_if_positive(Context& context, const std::vector<double>& operands) {
  const auto values = upload(context, "kaon::test", operands);
  for_each(
      context, {"kaon::test::conversion"}, static_cast<LocalIndex>(operands.size()),
      KOKKOS_LAMBDA(LocalIndex item) { values(item) = values(item) > 0 ? -1 : 0; });
  return download(context, values);
}

TEST(CoreArithmetic, KernelsKeepTheSignOfAChosenInteger) {
  Context context;
  EXPECT_EQ(minus_one_if_positive(context, {2, -2}), (std::vector<double>{-1, 0}));
}

TEST(CoreRandom, MatchesPhiloxsKnownAnswer) {
  // Random123's test vector for Philox4x32-10 with zero key and counter starts 6627e8d5 e169c58d.
  EXPECT_EQ(RandomSequence(0, 0).next(), (0x6627e8d5e169c + 0.5) * 0x1p-52);
}

TEST(CoreRandom, DependsOnSeedAndItemAlone) {
  Context context;
  const GlobalIndex far = GlobalIndex{1} << 40;
  const std::vector<double> draws = download(context, third_draws(context, 5, {far, far + 100}));
  EXPECT_EQ(download(context, third_draws(context, 5, {far + 99, far + 100}))[0], draws[99]);
  EXPECT_NE(download(context, third_draws(context, 6, {far, far + 1}))[0], draws[0]);
  EXPECT_NE(download(context, third_draws(context, 5, {0, 1}))[0], draws[0]);
  EXPECT_NEAR(exact_sum(context, third_draws(context, 5, {0, 100'000})) / 1e5, 0.5, 0.005);
}

TEST(CoreExactSum, LosesNothingToCancellation) {
  Context context;
  const auto sum_of = [&](const std::vector<double>& terms) {
    return exact_sum(context, upload(context, "kaon::test", terms));
  };
  EXPECT_EQ(sum_of({1e300, 1, -1e300, 0x1p-40}), 1 + 0x1p-40);
  EXPECT_EQ(sum_of({1e308, 1e308, -5e-324, -1e308, -1e308}), -5e-324);
  EXPECT_EQ(sum_of({}), 0);
}

TEST(CoreExactSum, DoesNotDependOnRanksOrBatches) {
  Context context;
  const Communicator& ranks = context.communicator();
  const IndexRange share = even_share(10'000, ranks.rank(), ranks.size());
  ExactSum parts;
  parts.add(context, third_draws(context, 1, {share.begin, share.begin + 77}));
  parts.add(context, third_draws(context, 1, {share.begin + 77, share.end}));
  parts.add(context, upload(context, "kaon::test", std::vector<double>{NAN, -HUGE_VAL}));
  const ExactSum total = parts.over_ranks(ranks);
  EXPECT_EQ(total.value(), exact_sum(context, third_draws(context, 1, {0, 10'000})));
  EXPECT_EQ(total.nonfinite_terms(), 2 * ranks.size());
}

void root_or_negate(Context& context, const DeviceView<float>& values) {
  for_each(
      context, {"kaon::test::packs"}, static_cast<LocalIndex>(values.size()) / pack_width<float>,
      KOKKOS_LAMBDA(LocalIndex item) {
        float* place = &values(item * pack_width<float>);
        const auto pack = load_pack<Pack<float>>(place);
        store_pack(place, pack > 0 ? square_root(pack) : -pack);
      });
}

TEST(CorePack, WorksLaneByLane) {
  Context context;
  std::vector<float> inputs;
  std::vector<float> expected;
  for (int index = 0; index < 32; ++index) {
    inputs.push_back(static_cast<float>(index % 3 == 0 ? -index : index * index));
    expected.push_back(static_cast<float>(index));
  }
  const auto values = upload(context, "kaon::test", inputs);
  root_or_negate(context, values);
  EXPECT_EQ(download(context, values), expected);
}

}  // namespace
}  // namespace kaon::detail
