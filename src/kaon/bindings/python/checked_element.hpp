#pragma once

#include <functional>

#include "kaon/amplitude/matrix_element.hpp"
#include "kaon/bindings/bridge/suspect_events.hpp"

namespace kaon::detail::python {

/// A matrix element for momenta from elsewhere, in device memory. It treats them as `kaon me` does a file's: wrong ones
/// are refused, rounded ones are repaired, and values that double precision cannot give are redone with 31 digits. Only
/// such events visit the host.
class CheckedElement {
 public:
  /// The process must outlive it.
  CheckedElement(Context& context, const Process& process, Precision precision);

  /// The most events that evaluate() should be given at once.
  LocalIndex batch_size() const { return batch_size_; }

  /// Fills in the values in place of the plain matrix element, for a caller that needs more than them.
  using Compute = std::function<void(const Momenta&)>;

  /// `by_event` is [event][leg][E, px, py, pz], and `alpha_s` may be empty. Messages number the events from `first`.
  void evaluate(const DeviceView<const double>& by_event, const DeviceView<const double>& alpha_s,
                const DeviceView<double>& values, GlobalIndex first, const Compute& compute = {});

 private:
  void correct(const Momenta& momenta, const DeviceView<const double>& alpha_s, const DeviceView<double>& values,
               GlobalIndex first);
  void evaluate_from_host(const HostEvents& events);

  Context& context_;
  const Process& process_;
  MatrixElement element_;
  bridge::SuspectEvents suspects_;
  LocalIndex batch_size_;
  Momenta room_;
  /// Positive for an event that needs no second look.
  DeviceView<double> marks_;
};

}  // namespace kaon::detail::python
