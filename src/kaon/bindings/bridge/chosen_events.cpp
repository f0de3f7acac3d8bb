#include "kaon/bindings/bridge/chosen_events.hpp"

#include "kaon/core/launch/buckets.hpp"

namespace kaon::detail::bridge {
namespace {

constexpr const char* chosen_label = "kaon::bridge::chosen";

}  // namespace

std::vector<double> download_chosen(Context& context, const DeviceView<const double>& all,
                                    const DeviceView<LocalIndex>& places) {
  if (all.size() == 0) return {};
  // It is only read.
  const DeviceView<double> entries(const_cast<double*>(all.data()), all.size());
  return download(context, gather_items(context, chosen_label, entries, places));
}

void upload_chosen(Context& context, const std::vector<double>& chosen, const DeviceView<LocalIndex>& places,
                   const DeviceView<double>& all) {
  const DeviceView<double> given = upload(context, chosen_label, chosen);
  for_each(
      context, {chosen_label}, static_cast<LocalIndex>(chosen.size()),
      KOKKOS_LAMBDA(LocalIndex item) { all(places(item)) = given(item); });
  context.device().fence();
}

}  // namespace kaon::detail::bridge
