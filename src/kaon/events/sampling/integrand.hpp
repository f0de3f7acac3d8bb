#pragma once

// The Monte Carlo weight of a point, whose mean is the cross section or the width:
//
//   w = cuts * (sum over subprocesses of x1 f1 x2 f2 / s) * |M|^2 / (flux * g).
//
// Here s is the partons' squared energy and g the density of the channels. The flux is 4 p sqrt(s) for beams of
// momentum p, and 2 sqrt(s) for a decay. Without hadrons, the bracket is just the number of subprocesses.

#include "kaon/amplitude/matrix_element.hpp"
#include "kaon/events/pdf/parton_densities.hpp"
#include "kaon/events/sampling/luminosity.hpp"
#include "kaon/events/sampling/off_shell_share.hpp"
#include "kaon/events/sampling/point_batch.hpp"
#include "kaon/events/sampling/point_clusterer.hpp"
#include "kaon/events/setup/run_setup.hpp"

namespace kaon::detail::events {

/// Each group has a stream of random numbers for each of these: the points of adaptation and integration, the points
/// of unweighting, and what unweighting decides about them.
enum class StreamPurpose : std::uint32_t { integration, events, decisions };

/// One group's cross section as a function of a point's number. Nothing here communicates.
class Integrand {
 public:
  Integrand(Context& context, const RunSetup& setup, int group, const PartonDensities& densities);

  /// Draws the points with these numbers, which are at most batch_size(), and weighs those that pass the cuts.
  void evaluate(StreamPurpose purpose, IndexRange points, PointBatch& batch) const;
  /// See events::adapt.
  void adapt(std::span<const double> moments);

  /// Enough to fill the device, and little enough to end soon.
  LocalIndex batch_size() const;
  /// The state of the sampling, as events::adapt has it.
  const std::vector<Probability>& probabilities() const { return host_probabilities_; }
  void set_probabilities(std::vector<Probability> probabilities);
  const MatrixElement& element() const { return element_; }
  int alternatives() const { return channels_.alternatives(); }
  std::uint32_t stream(StreamPurpose purpose) const { return 3 * group_ + static_cast<std::uint32_t>(purpose); }
  /// What a matrix element is to be given of the points' strong couplings: none if the model has no such parameter.
  DeviceView<const double> couplings(const DeviceView<double>& alpha_s) const {
    return has_strong_coupling_ ? alpha_s : DeviceView<double>();
  }
  const PhaseSpace& space() const { return space_; }
  const Luminosity& luminosity() const { return luminosity_; }

 private:
  Context& context_;
  std::uint64_t seed_;
  int group_;
  MatrixElement element_;
  /// Only for a process with `$`.
  std::optional<OffShellShare> off_shell_;
  std::optional<PointClusterer> clusterer_;
  std::uint32_t helicity_frame_;
  bool has_strong_coupling_;
  double constant_factor_;
  Channels channels_;
  std::vector<Probability> host_probabilities_;
  DeviceView<ChannelNode> nodes_;
  DeviceView<Split> splits_;
  DeviceView<MassTerm> terms_;
  DeviceView<Probability> probabilities_;
  DeviceView<KinematicCut> cuts_;
  DeviceView<PartonPair> subprocesses_;
  PhaseSpace space_;
  Luminosity luminosity_;
};

}  // namespace kaon::detail::events
