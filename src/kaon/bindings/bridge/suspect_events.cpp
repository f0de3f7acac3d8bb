#include "kaon/bindings/bridge/suspect_events.hpp"

#include <algorithm>
#include <cmath>

#include "kaon/amplitude/evaluation/momenta_file.hpp"

namespace kaon::detail::bridge {
namespace {

/// Some events of a batch, with momenta of their own.
class Selection {
 public:
  explicit Selection(const HostEvents& all) : all_(all) {}

  void add(std::int64_t event, std::span<const double> momenta) {
    places_.push_back(event);
    momenta_.insert(momenta_.end(), momenta.begin(), momenta.end());
  }

  /// Puts their results into the batch's arrays.
  void evaluate_by(const std::function<void(const HostEvents&)>& evaluate) const {
    if (places_.empty()) return;
    const auto alpha_s = picked(all_.alpha_s), helicity_randoms = picked(all_.helicity_randoms),
               flow_randoms = picked(all_.flow_randoms);
    const auto given = picked(all_.given_helicities);
    auto values = picked(all_.values);
    auto helicities = picked(all_.helicities), flows = picked(all_.flows);
    const auto data_of = [](auto& array) { return array.empty() ? nullptr : array.data(); };
    evaluate({std::ssize(places_),
              momenta_.data(),
              {momenta_.size() / places_.size()},
              data_of(alpha_s),
              data_of(helicity_randoms),
              data_of(flow_randoms),
              data_of(given),
              data_of(values),
              data_of(helicities),
              data_of(flows),
              all_.first_number});
    put_back(values, all_.values);
    put_back(helicities, all_.helicities);
    put_back(flows, all_.flows);
  }

 private:
  template <class T>
  std::vector<T> picked(const T* array) const {
    std::vector<T> items(array != nullptr ? places_.size() : 0);
    for (std::size_t index = 0; index < items.size(); ++index) items[index] = array[places_[index]];
    return items;
  }

  template <class T>
  void put_back(const std::vector<T>& items, T* array) const {
    for (std::size_t index = 0; index < items.size(); ++index) array[places_[index]] = items[index];
  }

  const HostEvents& all_;
  std::vector<std::int64_t> places_;
  std::vector<double> momenta_;
};

std::vector<double> rounded(const amplitude::ExactMomenta& exact, int legs) {
  std::vector<double> momenta(std::size_t{4} * legs);
  for (int index = 0; index < 4 * legs; ++index) momenta[index] = exact[index / 4][index % 4].high;
  return momenta;
}

}  // namespace

void SuspectEvents::correct(const HostEvents& events, std::span<const std::int64_t> suspects,
                            const std::function<void(const HostEvents&)>& evaluate) {
  Selection repaired(events);
  std::vector<std::pair<std::int64_t, amplitude::ExactMomenta>> to_redo;
  std::vector<double> p(std::size_t{4} * legs_.count);
  for (const std::int64_t event : suspects) {
    events.copy_momenta(event, p);
    // Callers fill unused places of a batch with zeros. Their values, like those of NaN, are not plausible anyway.
    const auto is_finite = [](double component) { return std::isfinite(component); };
    if (!std::ranges::all_of(p, is_finite) || std::ranges::count(p, 0.0) == std::ssize(p)) continue;
    if (const std::optional<std::string> fault = kinematic_fault(process_, p.data()))
      refuse_momenta(events, event, *fault);
    const double sensitivity = legs_.sensitivity(p.data());
    if (sensitivity < amplitude::least_sensitivity_to_repair) continue;
    const amplitude::ExactMomenta exact = amplitude::made_exact(process_, p.data());
    if (legs_.kinematic_error(p.data()) >= amplitude::least_kinematic_error)
      repaired.add(event, rounded(exact, legs_.count));
    if (sensitivity >= amplitude::least_sensitivity_to_redo && events.values != nullptr)
      to_redo.emplace_back(event, exact);
  }
  repaired.evaluate_by(evaluate);
  for (const auto& [event, exact] : to_redo) redo(events.part(event, 1), exact, evaluate);
}

void SuspectEvents::redo(const HostEvents& event, const amplitude::ExactMomenta& exact,
                         const std::function<void(const HostEvents&)>& evaluate) {
  if (!precise_) precise_.emplace(process_, widths_, memory_limit_);
  const double value =
      precise_->evaluate(exact, event.alpha_s != nullptr ? *event.alpha_s / process_.model().alpha_s : 1);
  if (event.given_helicities == nullptr) {
    *event.values = value;
    return;
  }
  // One helicity keeps the share of the sum that it has in double precision.
  const std::vector<double> momenta = rounded(exact, legs_.count);
  double sum = 0;
  evaluate(
      {.count = 1, .momenta = momenta.data(), .strides = {momenta.size()}, .alpha_s = event.alpha_s, .values = &sum});
  if (sum > 0) *event.values *= value / sum;
}

}  // namespace kaon::detail::bridge
