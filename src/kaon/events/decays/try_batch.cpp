#include "kaon/events/decays/try_batch.hpp"

#include <numeric>

#include "kaon/core/launch.hpp"
#include "kaon/events/kinematics/rest_frame.hpp"
#include "kaon/events/unweighting/device_momenta.hpp"

namespace kaon::detail::events {
namespace {

constexpr const char* try_label = "kaon::events::try_decays";

KAON_INLINE void store_legs(const FourMomentum* legs, const Momenta& momenta, LocalIndex event) {
  for (int leg = 0; leg < momenta.legs(); ++leg) {
    momenta(event, leg, 0) = legs[leg].e;
    momenta(event, leg, 1) = legs[leg].x;
    momenta(event, leg, 2) = legs[leg].y;
    momenta(event, leg, 3) = legs[leg].z;
  }
}

}  // namespace

TryBatch::TryBatch(Context& context, const DecayTries& tries, std::uint32_t frame, std::span<const LegMomenta> produced,
                   const std::vector<GlobalIndex>& numbers)
    : context_(context),
      tries_(tries),
      frame_(frame),
      numbers_(upload(context, try_label, numbers)),
      produced_(device_momenta(context, tries.produced_legs, produced)),
      last_(tries.legs, produced_.events()),
      in_frame_(tries.legs, produced_.events()),
      weights_(allocate<DeviceView<double>>(try_label, numbers.size())),
      values_(allocate<DeviceView<double>>(try_label, numbers.size())),
      rejected_(allocate<DeviceView<LocalIndex>>(try_label, numbers.size())),
      waiting_count_(produced_.events()) {
  std::vector<LocalIndex> all(numbers.size());
  std::iota(all.begin(), all.end(), 0);
  waiting_ = upload(context, try_label, all);
}

void TryBatch::try_again(std::uint64_t key, std::uint32_t stream) const {
  const DecayTries tries = tries_;
  const std::uint32_t frame = frame_;
  const Momenta produced = produced_, last = last_, in_frame = in_frame_;
  const auto numbers = numbers_;
  const auto weights = weights_;
  const auto waiting = waiting_;
  for_each(
      context_, {try_label, 3 * last.first(waiting_count_).bytes(), 64}, waiting_count_,
      KOKKOS_LAMBDA(LocalIndex place) {
        const LocalIndex event = waiting(place);
        FourMomentum before[most_legs], after[most_legs];
        for (int leg = 0; leg < tries.produced_legs; ++leg)
          before[leg] = {produced(event, leg, 0), produced(event, leg, 1), produced(event, leg, 2),
                         produced(event, leg, 3)};
        RandomSequence random(key, numbers(event), stream);
        const double weight = tries.next(before, random, after);
        weights(place) = weight / random.next();
        store_legs(after, last, event);
        if (frame != 0) to_rest_frame_of(frame, after, tries.legs);
        store_legs(after, in_frame, place);
      });
}

void TryBatch::keep_some(const MatrixElement& whole, const DeviceView<double>& production, double bound) {
  whole.evaluate(in_frame_.first(waiting_count_), values_);
  const auto weights = weights_, values = values_;
  const auto waiting = waiting_, rejected = rejected_;
  const DeviceView<LocalIndex> count("kaon::events::rejected", 1);
  for_each(
      context_, {"kaon::events::keep_decays"}, waiting_count_, KOKKOS_LAMBDA(LocalIndex place) {
        if (!(weights(place) * values(place) > bound * production(waiting(place))))
          rejected(Kokkos::atomic_fetch_add(count.data(), LocalIndex{1})) = waiting(place);
      });
  waiting_count_ = download(context_, count)[0];
  std::swap(waiting_, rejected_);
}

std::vector<LegMomenta> TryBatch::last_tries() const {
  const std::vector<double> components = last_.to_host(context_);
  std::vector<LegMomenta> events(last_.events());
  const double* next = components.data();
  for (LegMomenta& event : events) {
    for (int leg = 0; leg < tries_.legs; ++leg, next += 4) event[leg] = {next[0], next[1], next[2], next[3]};
  }
  return events;
}

}  // namespace kaon::detail::events
