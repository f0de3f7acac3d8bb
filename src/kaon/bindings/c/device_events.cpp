#include "kaon/bindings/c/device_events.hpp"

#include "kaon/bindings/bridge/chosen_events.hpp"
#include "kaon/bindings/bridge/mark_suspects.hpp"
#include "kaon/core/launch.hpp"

namespace kaon::detail {
namespace {

constexpr const char* device_events_label = "kaon::bridge::suspects";
/// This bounds the copy of the momenta in the kernel's order.
constexpr std::int64_t events_in_device_round = 1 << 18;

/// For one event in the caller's arrays.
struct IsSuspect {
  amplitude::ExternalLegs legs;
  const double* momenta;
  const double* alpha_s;

  KOKKOS_INLINE_FUNCTION bool operator()(LocalIndex event) const {
    return bridge::are_suspect<double>(legs, bridge::EventMomenta{momenta + GlobalIndex{4} * legs.count * event}) ||
           (alpha_s != nullptr && alpha_s[event] < 0);
  }
};

/// A copy on the host of an array that may be null.
template <class T>
class HostMirror {
 public:
  HostMirror(Context& context, T* items, std::size_t size)
      : context_(context), device_(items, items != nullptr ? size : 0), host_(download(context, device_)) {}

  T* data() { return host_.empty() ? nullptr : host_.data(); }
  void copy_back() { copy_to_device(context_, device_, view_of(host_)); }

 private:
  Context& context_;
  DeviceView<T> device_;
  std::vector<std::remove_const_t<T>> host_;
};

}  // namespace

void DeviceEvents::evaluate(const HostEvents& events) {
  // The bridge refuses these, or has nothing to do.
  if (events.count <= 0 || events.momenta == nullptr) return bridge_.evaluate(events);
  // The caller's kernels may still be writing the arrays, on other streams.
  Kokkos::fence();
  if (events.needs_details()) return evaluate_through_host(events);
  if (!element_) element_.emplace(context_, process_, Precision::double_precision, widths_);
  HostEvents all = events;
  all.strides.event = std::size_t{4} * process_.legs();
  try {
    for (std::int64_t first = 0; first < all.count; first += events_in_device_round)
      evaluate_round(all.part(first, std::min(events_in_device_round, all.count - first)));
  } catch (const Error&) {
    // The same refusal, but with the event's number in the whole batch, and all of its values spoilt.
    evaluate_through_host(events);
  }
}

void DeviceEvents::evaluate_round(const HostEvents& round) {
  const auto count = static_cast<LocalIndex>(round.count);
  const Momenta momenta(context_, process_.legs(),
                        DeviceView<const double>(round.momenta, round.strides.event * count));
  const DeviceView<const double> alpha_s(round.alpha_s, round.alpha_s != nullptr ? count : 0);
  const DeviceView<double> all_values(round.values, count);
  element_->evaluate(momenta, all_values, alpha_s);
  const IsSuspect is_suspect{amplitude::ExternalLegs(process_), round.momenta, round.alpha_s};
  const DeviceView<LocalIndex> suspects = select_items(context_, {device_events_label}, count, is_suspect);
  context_.device().fence();
  if (suspects.size() == 0) return;
  const std::vector<double> their_momenta = momenta.select(context_, suspects).to_host(context_);
  const std::vector<double> couplings = bridge::download_chosen(context_, alpha_s, suspects);
  std::vector<double> values(suspects.size());
  bridge_.evaluate({.count = std::ssize(values),
                    .momenta = their_momenta.data(),
                    .alpha_s = couplings.empty() ? nullptr : couplings.data(),
                    .values = values.data()});
  bridge::upload_chosen(context_, values, suspects, all_values);
}

void DeviceEvents::evaluate_through_host(const HostEvents& events) {
  const auto count = static_cast<std::size_t>(events.count);
  HostMirror momenta(context_, events.momenta, 4 * count * process_.legs()), alpha_s(context_, events.alpha_s, count),
      helicity_randoms(context_, events.helicity_randoms, count), flow_randoms(context_, events.flow_randoms, count);
  HostMirror values(context_, events.values, count);
  HostMirror helicities(context_, events.helicities, count), flows(context_, events.flows, count);
  std::exception_ptr refusal;
  try {
    bridge_.evaluate({.count = events.count,
                      .momenta = momenta.data(),
                      .alpha_s = alpha_s.data(),
                      .helicity_randoms = helicity_randoms.data(),
                      .flow_randoms = flow_randoms.data(),
                      .values = values.data(),
                      .helicities = helicities.data(),
                      .flows = flows.data(),
                      .first_number = events.first_number});
  } catch (const Error&) {
    refusal = std::current_exception();
  }
  values.copy_back();
  helicities.copy_back();
  flows.copy_back();
  if (refusal) std::rethrow_exception(refusal);
}

}  // namespace kaon::detail
