#pragma once

#include "kaon/amplitude/executable.hpp"

namespace kaon {

/// What a batch of events holds besides its values. Copies are handles, and may go into kernels.
class EventDetails {
 public:
  EventDetails(LocalIndex events, int helicities, int colour_flows);

  KOKKOS_INLINE_FUNCTION LocalIndex events() const { return events_; }
  KOKKOS_INLINE_FUNCTION int helicities() const { return helicities_; }
  KOKKOS_INLINE_FUNCTION int colour_flows() const { return colour_flows_; }

  /// Numbered as by Process::helicities(). They add up to the event's value.
  KOKKOS_INLINE_FUNCTION double& helicity_value(LocalIndex event, int helicity) const {
    return all_(helicity * stride_ + event);
  }
  /// The flow's leading-colour partial amplitude, squared and summed over helicities. Only ratios have a meaning.
  KOKKOS_INLINE_FUNCTION double flow_weight(LocalIndex event, int flow) const {
    return helicity_value(event, helicities_ + flow);
  }

  /// The first whose running share of the sum exceeds `random`, which is in [0, 1); -1 if the sum is zero or NaN.
  KOKKOS_INLINE_FUNCTION int draw_helicity(LocalIndex event, double random) const {
    return pick(event, 0, helicities_, random);
  }
  KOKKOS_INLINE_FUNCTION int draw_flow(LocalIndex event, double random) const {
    return pick(event, helicities_, colour_flows_, random);
  }

  struct Draw {
    int helicity = -1;
    int flow = -1;
  };
  /// Draws both for every event, with random numbers that depend on the seed and the event's number alone.
  DeviceView<Draw> draw(Context& context, std::uint64_t seed, GlobalIndex first_event) const;

  /// As [event][helicity], on the host.
  std::vector<double> helicity_values(Context& context) const;

 private:
  friend class DetailedMatrixElement;

  KOKKOS_INLINE_FUNCTION int pick(LocalIndex event, int first, int count, double random) const {
    double total = 0;
    for (int index = 0; index < count; ++index) total += helicity_value(event, first + index);
    double running = 0;
    int chosen = -1;
    for (int index = 0; index < count && running <= random * total; ++index) {
      const double weight = helicity_value(event, first + index);
      running += weight;
      if (weight > 0) chosen = index;
    }
    return chosen;
  }

  LocalIndex events_;
  int helicities_;
  int colour_flows_;
  std::size_t stride_;
  DeviceView<double> all_;
};

/// A matrix element that also resolves helicities and leading-colour flows, in double precision. It is slower than
/// MatrixElement, most of all with many colour flows, so generators call it for the events that they keep.
class DetailedMatrixElement {
 public:
  DetailedMatrixElement(Context& context, const Process& process, TChannelWidths widths = TChannelWidths::kept);

  /// For each flow, each leg's colour and anticolour line.
  const std::vector<std::vector<amplitude::ColourLines>>& colour_flows() const { return colour_flows_; }
  double detail_bytes_for_event() const { return 8.0 * static_cast<double>(sources_.size() + computed_details_); }

  /// As MatrixElement::evaluate.
  EventDetails evaluate(const Momenta& momenta, const DeviceView<double>& values,
                        const DeviceView<const double>& alpha_s = {}) const;

 private:
  DetailedMatrixElement(Context& context, const Process& process, const amplitude::Table& table);

  Context& context_;
  amplitude::Executable<double> executable_;
  int helicities_;
  std::vector<std::vector<amplitude::ColourLines>> colour_flows_;
  int computed_details_;
  /// Table::helicity_details, followed by Table::flow_details.
  DeviceView<int> sources_;
};

}  // namespace kaon
