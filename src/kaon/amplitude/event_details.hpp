#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "kaon/amplitude/evaluation/weighted_draw.hpp"
#include "kaon/amplitude/junctions.hpp"
#include "kaon/amplitude/model/process.hpp"
#include "kaon/amplitude/momenta.hpp"
#include "kaon/amplitude/width_options.hpp"

namespace kaon {
namespace detail::amplitude {

struct DetailPrograms;

}  // namespace detail::amplitude

/// Each helicity combination's value for a batch of events, in device memory. Copies are handles, and may go into
/// kernels. Combinations are numbered as by Process::helicities().
class HelicityValues {
 public:
  /// Values that are all zero.
  HelicityValues(LocalIndex events, int helicities);

  /// The number of events in the batch.
  KOKKOS_INLINE_FUNCTION LocalIndex events() const { return events_; }
  /// The number of helicity combinations, those that vanish included.
  KOKKOS_INLINE_FUNCTION int helicities() const { return helicities_; }

  /// One combination's value, for use in kernels. An event's values add up to that of MatrixElement.
  KOKKOS_INLINE_FUNCTION double& helicity_value(LocalIndex event, int helicity) const {
    return all_(helicity * stride_ + event);
  }

  /// Draws a combination in a kernel: the first whose running share of the sum exceeds `random`, which is in [0, 1).
  /// Returns -1 if the sum is zero or not finite.
  KOKKOS_INLINE_FUNCTION int draw_helicity(LocalIndex event, double random) const {
    return detail::amplitude::draw_index(helicities_, random, [&](int index) { return helicity_value(event, index); });
  }

  /// A copy on the host, as [event][helicity].
  std::vector<double> helicity_values(Context& context) const;

 private:
  LocalIndex events_;
  int helicities_;
  std::size_t stride_;
  DeviceView<double> all_;
};

/// A batch's helicity values, with the means to draw a helicity combination and a colour flow for each event.
///
/// It refers to the momenta and couplings that it was made from, which must stay unchanged until the draws are done.
class EventDetails : public HelicityValues {
 public:
  /// The number of colour flows that can be drawn.
  int colour_flows() const;

  /// What is drawn for one event. Both are -1 for an event whose value is zero or not finite.
  struct Draw {
    /// For Process::helicities().
    int helicity = -1;
    /// An index into DetailedMatrixElement::colour_flows().
    int flow = -1;
  };
  /// Draws each event's helicities, and then a flow in proportion to the squares of the leading-colour partial
  /// amplitudes at those helicities. `randoms` has two numbers in [0, 1) for each event, in that order. Throws Error if
  /// it has fewer.
  DeviceView<Draw> draw(Context& context, const DeviceView<const double>& randoms) const;
  /// The same, with random numbers that depend on the seed and the event's number alone. The batch's events are
  /// numbered from `first_event`.
  DeviceView<Draw> draw(Context& context, std::uint64_t seed, GlobalIndex first_event) const;

 private:
  friend class DetailedMatrixElement;

  EventDetails(std::shared_ptr<const detail::amplitude::DetailPrograms> programs, const Momenta& momenta,
               const DeviceView<const double>& alpha_s);

  std::shared_ptr<const detail::amplitude::DetailPrograms> programs_;
  Momenta momenta_;
  DeviceView<const double> alpha_s_;
};

/// A matrix element that also resolves helicities and leading-colour flows, in double precision.
///
/// It is slower than MatrixElement, so generators call it only for the events that they keep. Nothing here
/// communicates.
class DetailedMatrixElement {
 public:
  /// Compiles the process, as MatrixElement does, and throws Error in the same cases. The context must outlive the
  /// object and its results.
  DetailedMatrixElement(Context& context, const Process& process, TChannelWidths widths = TChannelWidths::kept,
                        const PeakResolution& resolution = {}, Junctions junctions = Junctions::reduced);

  /// The same for several processes, each with its junctions. They are compiled on all host threads, and share their
  /// working memory.
  static std::vector<DetailedMatrixElement> of_each(Context& context, std::span<const Process> processes,
                                                    TChannelWidths widths, const PeakResolution& resolution,
                                                    std::span<const Junctions> junctions);

  /// The colour lines of an event file, as [flow][leg][colour, anticolour]. Lines count from 1, and 0 means none.
  const std::vector<std::vector<std::array<int, 2>>>& colour_flows() const;
  /// The device memory that one event's details take, by which to limit the size of a batch.
  double detail_bytes_for_event() const;

  /// Fills `values` as MatrixElement::evaluate() does, and returns the batch's details.
  EventDetails evaluate(const Momenta& momenta, const DeviceView<double>& values,
                        const DeviceView<const double>& alpha_s = {}) const;

 private:
  explicit DetailedMatrixElement(std::shared_ptr<const detail::amplitude::DetailPrograms> programs)
      : programs_(std::move(programs)) {}

  std::shared_ptr<const detail::amplitude::DetailPrograms> programs_;
};

}  // namespace kaon
