// It is compiled with the library's optimisation, at which GCC 12.2 gets this wrong unless CMake gives it a flag.

#include <gtest/gtest.h>

#include <cstring>

namespace {

[[gnu::noinline]] void store_three_ones(double* values) {
  const double constant[] = {1, 1, 1, 0};
  std::memcpy(values, constant, sizeof(constant));
}

TEST(CoreArithmetic, AConstantThatEndsInZeroIsNoBroadcast) {
  double values[4];
  store_three_ones(values);
  EXPECT_EQ(values[2], 1);
  EXPECT_EQ(values[3], 0);
}

}  // namespace
