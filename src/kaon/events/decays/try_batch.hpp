#pragma once

// Rejection sampling of decays on the device. Events wait until one of their tries is kept.

#include "kaon/amplitude/matrix_element.hpp"
#include "kaon/events/decays/decay_tries.hpp"
#include "kaon/events/unweighting/kept_point.hpp"

namespace kaon::detail::events {

class TryBatch {
 public:
  /// `produced` is in the collision's rest frame. `frame` is as RunSetup::helicity_frame, for the legs after the
  /// decays.
  TryBatch(Context& context, const DecayTries& tries, std::uint32_t frame, std::span<const LegMomenta> produced,
           const std::vector<GlobalIndex>& numbers);

  LocalIndex waiting() const { return waiting_count_; }
  /// One try for each waiting event. It depends on the key, the stream and the event's number alone.
  void try_again(std::uint64_t key, std::uint32_t stream) const;
  /// Keeps each with the probability w / bound. `production` has each event's matrix element before its decays.
  void keep_some(const MatrixElement& whole, const DeviceView<double>& production, double bound);
  std::vector<LegMomenta> last_tries() const;
  /// Their w / bound, which is zero if keep_some() was not called.
  std::vector<double> last_ratios() const { return download(context_, ratios_); }

 private:
  Context& context_;
  DecayTries tries_;
  std::uint32_t frame_;
  /// By event.
  DeviceView<GlobalIndex> numbers_;
  Momenta produced_, last_;
  DeviceView<double> ratios_;
  /// By place among the waiting events. The thresholds are uniform random numbers.
  Momenta in_frame_;
  DeviceView<double> weights_, thresholds_, values_;
  DeviceView<LocalIndex> waiting_, rejected_;
  LocalIndex waiting_count_;
};

}  // namespace kaon::detail::events
