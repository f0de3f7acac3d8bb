#include "kaon/core/launch/sorted_sets.hpp"

#ifdef KAON_GPU
#include <Kokkos_Sort.hpp>
#endif

namespace kaon::detail {

DeviceView<GlobalIndex> sorted_set(Context& context, const DeviceView<GlobalIndex>& values) {
  if (values.size() < 2) return values;
  const Kernel kernel{"kaon::sort", 16.0 * static_cast<double>(values.size())};
  {
    const KernelTimer timer(context, context.device(), kernel);
#ifdef KAON_GPU
    Kokkos::sort(context.device(), values);
#else
    // Kokkos 3.4 sorts by bins, of which clustered values fill only a few.
    std::sort(values.data(), values.data() + values.size());
#endif
  }
  const DeviceView<LocalIndex> firsts = select_items(
      context, kernel, static_cast<LocalIndex>(values.size()),
      KOKKOS_LAMBDA(LocalIndex item) { return item == 0 || values(item) != values(item - 1); });
  auto set = allocate<DeviceView<GlobalIndex>>(kernel.label, firsts.size());
  for_each(
      context, kernel, static_cast<LocalIndex>(set.size()),
      KOKKOS_LAMBDA(LocalIndex item) { set(item) = values(firsts(item)); });
  return set;
}

}  // namespace kaon::detail
