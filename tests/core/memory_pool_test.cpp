#include "kaon/core/launch/memory_pool.hpp"

#include <gtest/gtest.h>

#include "kaon/core/views.hpp"

namespace kaon::detail {
namespace {

DeviceView<double> pooled_array(std::size_t size) { return allocate<DeviceView<double>>("kaon::test", size); }

TEST(CoreMemoryPool, ReusesAPlaceOnlyWhenItsLastViewHasGone) {
  const MemoryPool pool(true);
  DeviceView<double> first = pooled_array(1000);
  const double* place = first.data();
  DeviceView<const double> part = part_of(first, 10, 5);
  first = {};
  EXPECT_GE(pooled_array(1000).data(), place + 1000);
  part = {};
  EXPECT_EQ(pooled_array(1000).data(), place);
}

TEST(CoreMemoryPool, JoinsNeighbouringGaps) {
  const MemoryPool pool(true);
  DeviceView<double> arrays[] = {pooled_array(1000), pooled_array(1000), pooled_array(1000), pooled_array(1)};
  const double* place = arrays[0].data();
  for (const int index : {0, 2, 1}) arrays[index] = {};
  EXPECT_EQ(pooled_array(3000).data(), place);
}

TEST(CoreMemoryPool, AnArrayOutlivesIt) {
  Context context;
  const std::vector<double> values{1, 2, 3};
  DeviceView<double> kept;
  {
    const MemoryPool pool(true);
    kept = upload(context, "kaon::test", values);
  }
  const MemoryPool another(true);
  const DeviceView<double> other = upload(context, "kaon::test", std::vector<double>(3, 9.0));
  EXPECT_EQ(download(context, kept), values);
  EXPECT_EQ(kept.label(), "kaon::test");
}

TEST(CoreMemoryPool, LendsNoLargeArrayThatIsToLast) {
  const MemoryPool pool(true);
  constexpr std::size_t large = 1 << 20;
  const double* place = pooled_array(large).data();
  {
    const MemoryPool::Bypass lasting;
    EXPECT_NE(pooled_array(large).data(), place);
  }
  EXPECT_EQ(pooled_array(large).data(), place);
}

}  // namespace
}  // namespace kaon::detail
