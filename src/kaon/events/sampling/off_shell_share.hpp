#pragma once

// What `$` means to MadEvent. It shares |M|^2 among its channels in proportion to the squares |A_i|^2 of single
// diagrams. Where an s-channel named after `$` is within bwcutoff widths of its mass, it drops the diagrams that have
// that s-channel. What is left is
//
//   |M|^2 (sum of |A_i|^2 over the other diagrams) / (sum over all).

#include "kaon/amplitude/evaluation/executable.hpp"
#include "kaon/amplitude/table/diagram_table.hpp"
#include "kaon/events/sampling/point_batch.hpp"
#include "kaon/events/setup/run_setup.hpp"

namespace kaon::detail::events {

class OffShellShare {
 public:
  /// Nothing unless a diagram has such an s-channel.
  static std::optional<OffShellShare> of(Context& context, const RunSetup& setup, const Process& process);

  struct Resonance {
    amplitude::LegSet products = 0;
    double mass = 0;
    double width = 0;

    bool operator==(const Resonance&) const = default;
  };

  /// Multiplies the batch's matrix elements by it.
  void apply(Context& context, const PointBatch& batch, const DeviceView<const double>& alpha_s) const;

 private:
  OffShellShare(amplitude::Executable<double> squares, double widths) : squares_(std::move(squares)), widths_(widths) {}

  amplitude::Executable<double> squares_;
  DeviceView<Resonance> resonances_;
  /// Each detail adds up the diagrams that have the same resonances, for which this has a bit each.
  DeviceView<std::uint64_t> resonances_of_detail_;
  /// bwcutoff.
  double widths_;
};

}  // namespace kaon::detail::events
