#pragma once

#include <cstdint>
#include <functional>
#include <numbers>
#include <optional>
#include <string>
#include <vector>

#include "kaon/amplitude/width_options.hpp"

namespace kaon::detail::madgraph {

/// All that MadGraph's integrators need to know of one event, in the numbers of a CallerNumbering.
struct Weights {
  double value = 0;
  /// They add up to the value.
  std::vector<double> helicities;
  /// In proportion to MadGraph's JAMP2 and AMP2. Both are sums over helicities. The channels' are empty unless they
  /// were asked for.
  std::vector<double> flows;
  std::vector<double> channels;
  /// The helicities that the channels' weights leave out.
  std::vector<int> left_out;
  /// What is wrong with the momenta, if anything. The numbers then mean nothing.
  std::optional<std::string> fault;

  void scale_value(double factor) {
    value *= factor;
    for (double& part : helicities) part *= factor;
  }
};

/// Takes an event's place in its batch, and its weights, which it may change.
using VisitWeights = std::function<void(std::int64_t, Weights&)>;

/// From the coupling g that MadEvent passes.
inline double alpha_s_for(double coupling) { return coupling * coupling / (4 * std::numbers::pi); }

struct WeightOptions {
  TChannelWidths t_channel_widths = TChannelWidths::kept;
  /// Whether the channels' weights leave out the helicities for which the diagrams cancel. MadEvent's Fortran does, and
  /// CUDACPP does not.
  bool filters_helicities = false;
};

}  // namespace kaon::detail::madgraph
