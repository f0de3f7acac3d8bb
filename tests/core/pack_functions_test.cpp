#include "kaon/core/math/pack_functions.hpp"

#include <gtest/gtest.h>

#include <limits>

namespace kaon::detail {
namespace {

/// Each lane has another argument. The error is relative, but to no less than `floor`.
template <class P, class Packed, class Reference>
void expect_accurate(double from, double to, double floor, const Packed& packed, const Reference& reference) {
  constexpr int steps = 2000;
  for (int step = 0; step < steps; step += lanes_of<P>) {
    const P x =
        make_pack<P>([&](int index) { return static_cast<LaneOf<P>>(from + (to - from) * (step + index) / steps); });
    const P found = packed(x);
    for (int index = 0; index < lanes_of<P>; ++index) {
      const double expected = reference(static_cast<double>(lane(x, index)));
      ASSERT_NEAR(lane(found, index), expected,
                  4 * std::numeric_limits<LaneOf<P>>::epsilon() * std::max(std::abs(expected), floor))
          << lane(x, index);
    }
  }
}

template <class P>
void expect_accurate_functions() {
  for (const double most : {1e-20, 1.001, 3.0, 1e30})
    expect_accurate<P>(
        most * 0.3, most, 0, [](P x) { return logarithm(x); }, [](double x) { return std::log(x); });
  expect_accurate<P>(
      -80, 80, 0, [](P x) { return exponential(x); }, [](double x) { return std::exp(x); });
  for (const double y : {0x1p-40, 1.0, 64.0}) {
    expect_accurate<P>(
        -9, 9, 0, [&](P x) { return angle_of(x, in_lanes<P>(y)); }, [&](double x) { return std::atan2(y, x); });
  }
  LaneOf<P> squares[33];
  for (int knot = 0; knot < 33; ++knot) squares[knot] = static_cast<LaneOf<P>>(knot * knot);
  expect_accurate<P>(
      0, 32, 0, [&](P x) { return interpolate_table<32>(squares, x); },
      [](double x) { return std::floor(x) * std::floor(x) + (x - std::floor(x)) * (2 * std::floor(x) + 1); });
}

TEST(CorePackFunctions, AgreeWithTheStandardLibrary) {
  expect_accurate_functions<Pack<double>>();
  expect_accurate_functions<Pack<float>>();
  using P = Pack<double>;
  expect_accurate<P>(
      -7, 7, 1e-3, [](P x) { return cosine_and_sine(x).cosine; }, [](double x) { return std::cos(x); });
  expect_accurate<P>(
      -7, 7, 1e-3, [](P x) { return cosine_and_sine(x).sine; }, [](double x) { return std::sin(x); });
}

}  // namespace
}  // namespace kaon::detail
