#include "kaon/events/decays/try_batch.hpp"

#include <numeric>

#include "kaon/core/launch.hpp"
#include "kaon/events/kinematics/rest_frame.hpp"
#include "kaon/events/kinematics/stored_momenta.hpp"
#include "kaon/events/unweighting/device_momenta.hpp"

namespace kaon::detail::events {
namespace {

constexpr const char* try_label = "kaon::events::try_decays";

}  // namespace

TryBatch::TryBatch(Context& context, const DecayTries& tries, std::uint32_t frame, std::span<const LegMomenta> produced,
                   const std::vector<GlobalIndex>& numbers)
    : context_(context),
      tries_(tries),
      frame_(frame),
      numbers_(upload(context, try_label, numbers)),
      produced_(device_momenta(context, tries.produced_legs, produced)),
      last_(tries.legs, produced_.events()),
      ratios_("kaon::events::decay_ratios", numbers.size()),
      in_frame_(tries.legs, produced_.events()),
      weights_(allocate<DeviceView<double>>(try_label, numbers.size())),
      thresholds_(allocate<DeviceView<double>>(try_label, numbers.size())),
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
  const auto weights = weights_, thresholds = thresholds_;
  const auto waiting = waiting_;
  for_each(
      context_, {try_label, 3 * last.first(waiting_count_).bytes(), 64}, waiting_count_,
      KOKKOS_LAMBDA(LocalIndex place) {
        const LocalIndex event = waiting(place);
        FourMomentum before[most_legs], after[most_legs];
        for (int leg = 0; leg < tries.produced_legs; ++leg) before[leg] = load_momentum(produced, event, leg);
        RandomSequence random(key, numbers(event), stream);
        weights(place) = tries.next(before, random, after);
        thresholds(place) = random.next();
        for (int leg = 0; leg < tries.legs; ++leg) store_momentum(last, event, leg, after[leg]);
        if (frame != 0) to_rest_frame_of(frame, after, tries.legs);
        for (int leg = 0; leg < tries.legs; ++leg) store_momentum(in_frame, place, leg, after[leg]);
      });
}

void TryBatch::keep_some(const MatrixElement& whole, const DeviceView<double>& production, double bound) {
  whole.evaluate(in_frame_.first(waiting_count_), values_);
  const auto weights = weights_, thresholds = thresholds_, values = values_, ratios = ratios_;
  const auto waiting = waiting_, rejected = rejected_;
  const DeviceView<LocalIndex> count("kaon::events::rejected", 1);
  for_each(
      context_, {"kaon::events::keep_decays"}, waiting_count_, KOKKOS_LAMBDA(LocalIndex place) {
        const double ratio = weights(place) * values(place) / (bound * production(waiting(place)));
        ratios(waiting(place)) = ratio;
        if (!(ratio > thresholds(place)))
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
