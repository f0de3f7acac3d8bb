#include "kaon/events/sampling/channel_sampler.hpp"

#include "kaon/core/launch.hpp"
#include "kaon/events/adaptation/adaptation.hpp"
#include "kaon/events/cuts/observables.hpp"
#include "kaon/events/phase_space/draw_point.hpp"
#include "kaon/events/phase_space/point_density.hpp"

namespace kaon::detail::events {
namespace {

KAON_INLINE void store_point(const PhaseSpace& space, const PointDrawer& drawer, int index, GlobalIndex number,
                             const PointBatch& batch) {
  const PhaseSpacePoint& point = drawer.point(index);
  const LocalIndex slot = batch.claim();
  batch.numbers(slot) = number;
  batch.s(slot) = point.s;
  batch.rapidities(slot) = point.rapidity;
  for (int leg = 0; leg < space.incoming; ++leg)
    store_momentum(batch.momenta, slot, leg, space.incoming_momentum(leg, point.s));
  for (int leg = 0; leg < space.outgoing; ++leg)
    store_momentum(batch.momenta, slot, space.incoming + leg, point.momenta[leg]);
  for (int choice = 0; choice < drawer.choices(index); ++choice)
    batch.alternative(slot, choice) = drawer.alternative(index, choice);
  batch.alternative(slot, drawer.choices(index)) = -1;
}

template <class Real, int Capacity>
void launch_densities(Context& context, const PhaseSpace& space, const PointBatch& batch, const SlotList& slots) {
  constexpr int lanes = lanes_of<Real>;
  const char* label = is_single_precision<Real> ? "kaon::events::rough_density" : "kaon::events::channel_density";
  for_each(
      context, {label, batch.momenta.first(slots.size).bytes(), point_weight * lanes}, divide_up(slots.size, lanes),
      KOKKOS_LAMBDA(LocalIndex pack) {
        PointDensity<Real, Capacity> density(space);
        for (int index = 0; index < lanes; ++index)
          density.set_point(index, batch.point(space, slots.at_or_last(pack * lanes + index)));
        density.evaluate();
        for (int index = 0; index < lanes; ++index)
          batch.densities(slots.at_or_last(pack * lanes + index)) = density.value(index);
      });
}

/// A GPU reserves the largest kernel's arrays for all its threads, which takes gigabytes.
template <class Real>
void launch_for_capacity(Context& context, const PhaseSpace& space, const PointBatch& batch, const SlotList& slots) {
  constexpr int few = on_gpu ? 5 : most_outgoing, many = on_gpu ? 7 : most_outgoing;
  (space.outgoing <= few    ? launch_densities<Real, few>
   : space.outgoing <= many ? launch_densities<Real, many>
                            : launch_densities<Real, most_outgoing>)(context, space, batch, slots);
}

}  // namespace

ChannelSampler::ChannelSampler(Context& context, const SubprocessGroup& group, const Beams& beams)
    : context_(context),
      channels_(group, beams),
      nodes_(upload(context, "kaon::events::nodes", channels_.nodes)),
      splits_(upload(context, "kaon::events::splits", channels_.splits)),
      terms_(upload(context, "kaon::events::mass_terms", channels_.terms)),
      probabilities_(allocate<DeviceView<Probability>>("kaon::events::probabilities", channels_.alternatives())),
      densities_(allocate<DeviceView<double>>("kaon::events::densities", channels_.alternatives())),
      rough_densities_(allocate<DeviceView<float>>("kaon::events::densities", channels_.alternatives())),
      cuts_(upload(context, "kaon::events::cuts", group.cuts)),
      space_{.nodes = nodes_.data(),
             .node_count = static_cast<int>(nodes_.size()),
             .splits = splits_.data(),
             .terms = terms_.data(),
             .probabilities = probabilities_.data(),
             .densities = densities_.data(),
             .rough_densities = rough_densities_.data(),
             .beams = beams,
             .incoming = group.process.incoming(),
             .outgoing = group.outgoing()} {
  for (int leg = 0; leg < group.process.legs(); ++leg) space_.masses[leg] = square(group.process.particle(leg).mass);
  set_probabilities(initial_probabilities(channels_));
}

void ChannelSampler::set_probabilities(std::vector<Probability> probabilities) {
  host_probabilities_ = std::move(probabilities);
  const std::vector<double> densities = densities_of(channels_, host_probabilities_);
  const std::vector<float> rounded(densities.begin(), densities.end());
  copy_to_device(context_, probabilities_, view_of(host_probabilities_));
  copy_to_device(context_, densities_, view_of(densities));
  copy_to_device(context_, rough_densities_, view_of(rounded));
}

void ChannelSampler::draw(std::uint64_t seed, std::uint32_t stream, const PointNumbers& points,
                          PointBatch& batch) const {
  constexpr int lanes = PointDrawer::lanes;
  const PhaseSpace space = space_;
  const DeviceView<KinematicCut> cuts = cuts_;
  batch.momenta = batch.room_for_momenta.with_legs(space.incoming + space.outgoing);
  batch.helicity_momenta = batch.room_for_helicity_momenta.with_legs(batch.momenta.legs());
  for_each(
      context_, {"kaon::events::draw_and_cut", batch.momenta.first(points.count).bytes(), point_weight * lanes},
      divide_up(points.count, lanes), KOKKOS_LAMBDA(LocalIndex pack) {
        const LocalIndex first = pack * lanes, count = points.count - first < lanes ? points.count - first : lanes;
        GlobalIndex numbers[lanes];
        for (int index = 0; index < lanes; ++index) numbers[index] = points[first + (index < count ? index : 0)];
        const PointDrawer drawer(space, seed, stream, numbers);
        for (int index = 0; index < count; ++index) {
          if (!drawer.is_drawn(index)) continue;
          const PhaseSpacePoint& point = drawer.point(index);
          const Observables observables(point.momenta, space.outgoing, point.rapidity + space.beams.rapidity);
          if (observables.pass(cuts.data(), static_cast<int>(cuts.size())))
            store_point(space, drawer, index, numbers[index], batch);
        }
      });
  batch.size = batch.claimed(context_);
}

void ChannelSampler::find_densities(const PointBatch& batch, const SlotList& slots) const {
  launch_for_capacity<Pack<double>>(context_, space_, batch, slots);
}

void ChannelSampler::find_rough_densities(const PointBatch& batch, const SlotList& slots) const {
  launch_for_capacity<Pack<float>>(context_, space_, batch, slots);
}

}  // namespace kaon::detail::events
