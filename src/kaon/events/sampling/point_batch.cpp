#include "kaon/events/sampling/point_batch.hpp"

namespace kaon::detail::events {

PointBatch::PointBatch(int legs, LocalIndex room, bool has_clustering, bool has_helicity_frame)
    : capacity(room),
      counter("kaon::events::counter", 1),
      numbers(allocate<DeviceView<GlobalIndex>>("kaon::events::numbers", room)),
      alternatives(allocate<DeviceView<int>>("kaon::events::alternatives", std::size_t{most_choices} * room)),
      momenta(legs, room),
      room_for_momenta(momenta),
      room_for_helicity_momenta(has_helicity_frame ? Momenta(legs, room) : momenta),
      clustered(allocate<DeviceView<ClusteredPoint>>("kaon::events::clustered", has_clustering ? room : 0)),
      listed(allocate<DeviceView<LocalIndex>>("kaon::events::listed", room)),
      room_for_listed_momenta(legs, room) {
  for (DeviceView<double>* column : {&s, &rapidities, &alpha_s, &matrix_elements, &densities, &survivals,
                                     &listed_alpha_s, &listed_elements, &weights, &magnitudes, &squares}) {
    *column = allocate<DeviceView<double>>("kaon::events::points", room);
  }
}

LocalIndex PointBatch::claimed(Context& context) const {
  const LocalIndex count = download(context, counter)[0];
  Kokkos::deep_copy(context.device(), counter, 0);
  return count;
}

}  // namespace kaon::detail::events
