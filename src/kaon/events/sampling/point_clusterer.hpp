#pragma once

// Gives each point one of MadEvent's channels, and the scales of its clustering.
//
// MadEvent integrates |M|^2 w_i / (sum of w_j) in channel i, where w_i is the square of diagram i, or with
// sde_strategy 2 the product of its squared propagators. Drawing a channel with those shares gives the same integral.

#include <optional>

#include "kaon/amplitude/evaluation/executable.hpp"
#include "kaon/events/sampling/point_batch.hpp"
#include "kaon/events/scales/diagram_tables.hpp"
#include "kaon/events/setup/run_setup.hpp"

namespace kaon::detail::events {

class PointClusterer {
 public:
  PointClusterer(Context& context, const RunSetup& setup, const SubprocessGroup& group);

  /// Fills the batch's clustered points. The draws depend on the seed, the stream and each point's number.
  void cluster(const PhaseSpace& space, std::uint64_t seed, std::uint32_t stream, const PointBatch& batch) const;

  /// What a point costs for its diagrams' squares, in operations and in device memory.
  double arithmetic() const { return squares_ ? squares_->summary().arithmetic : 0; }
  double bytes_for_point() const { return squares_ ? 8.0 * index_.diagrams : 0; }

 private:
  PointClusterer(Context& context, const RunSetup& setup, const Process& process, const DiagramTables& tables);

  Context& context_;
  Scales scales_;
  bool draws_channel_;
  bool has_vetoes_;
  DeviceView<LineKind> kinds_;
  DeviceView<DiagramLine> lines_;
  DeviceView<int> strong_powers_;
  DeviceView<std::uint64_t> rows_;
  DeviceView<int> row_of_line_;
  DiagramIndex index_;
  std::optional<amplitude::Executable<double>> squares_;
};

}  // namespace kaon::detail::events
