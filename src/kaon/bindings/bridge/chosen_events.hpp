#pragma once

// Moves the numbers of a few events between an array in device memory and the host.

#include <vector>

#include "kaon/core/context.hpp"
#include "kaon/core/views.hpp"

namespace kaon::detail::bridge {

/// The entries at `places`; none if `all` is empty.
std::vector<double> download_chosen(Context& context, const DeviceView<const double>& all,
                                    const DeviceView<LocalIndex>& places);

/// Puts `chosen` at `places`, and waits for that.
void upload_chosen(Context& context, const std::vector<double>& chosen, const DeviceView<LocalIndex>& places,
                   const DeviceView<double>& all);

}  // namespace kaon::detail::bridge
