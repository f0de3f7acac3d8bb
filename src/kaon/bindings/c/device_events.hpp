#pragma once

#include <optional>

#include "kaon/amplitude/matrix_element.hpp"
#include "kaon/bindings/bridge/bridge.hpp"

namespace kaon::detail {

/// A Bridge's results for events whose arrays are in device memory. Values are computed where they lie, and only the
/// few events that the bridge would repair or refuse visit the host. With helicities or flows, the whole batch does.
class DeviceEvents {
 public:
  /// The context and the bridge must outlive it. Nothing is compiled before the first batch.
  DeviceEvents(Context& context, Process process, TChannelWidths widths, Bridge& bridge)
      : context_(context), process_(std::move(process)), widths_(widths), bridge_(bridge) {}

  /// As Bridge::evaluate(), with momenta that have no gaps and no given helicities.
  void evaluate(const HostEvents& events);

 private:
  void evaluate_round(const HostEvents& round);
  void evaluate_through_host(const HostEvents& events);

  Context& context_;
  Process process_;
  TChannelWidths widths_;
  Bridge& bridge_;
  std::optional<MatrixElement> element_;
};

}  // namespace kaon::detail
