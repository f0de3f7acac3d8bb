#pragma once

// The Monte Carlo weight of a point, whose mean is the cross section or the width:
//
//   w = cuts * (sum over subprocesses of x1 f1 x2 f2 / s) * |M|^2 / (flux * g).
//
// Here s is the partons' squared energy and g the density of the channels. The flux is 4 p sqrt(s) for beams of
// momentum p, and 2 sqrt(s) for a decay. Without hadrons, the bracket is just the number of subprocesses.

#include "kaon/amplitude/matrix_element.hpp"
#include "kaon/events/guess/first_stage.hpp"
#include "kaon/events/guess/thinning.hpp"
#include "kaon/events/pdf/parton_densities.hpp"
#include "kaon/events/sampling/channel_sampler.hpp"
#include "kaon/events/sampling/luminosity.hpp"
#include "kaon/events/sampling/off_shell_share.hpp"
#include "kaon/events/sampling/point_batch.hpp"
#include "kaon/events/sampling/point_clusterer.hpp"
#include "kaon/events/setup/run_setup.hpp"

namespace kaon::detail::events {

/// Each group has a stream of random numbers for each of these: points that are only weighed, points that may become
/// events, and what unweighting decides about those.
enum class StreamPurpose : std::uint32_t { integration, events, decisions };

/// One group's cross section as a function of a point's number. Nothing here communicates.
class Integrand {
 public:
  /// One for each group.
  static std::vector<Integrand> all_of(Context& context, const RunSetup& setup, const PartonDensities& densities);

  /// Draws the points with these numbers, which are at most batch_size(), and weighs those that pass the cuts. With a
  /// guess, most get the weight zero and the others a larger one. Mixed precision is used only if
  /// has_mixed_precision().
  void evaluate(StreamPurpose purpose, const PointNumbers& points, PointBatch& batch,
                Precision precision = Precision::double_precision) const;
  bool has_mixed_precision() const { return has_mixed_precision_; }
  /// For a batch of the adaptation; see FirstStage.
  void add_samples(const PointBatch& batch, double typical, double rate, TrainingSamples& samples) const {
    first_stage_.add_samples(seed_, stream(StreamPurpose::integration), batch, typical, rate, samples);
  }

  /// Enough to fill the device, and little enough to end soon.
  LocalIndex batch_size() const;
  /// The most that batch_size() can be, with any guess.
  LocalIndex largest_batch_size() const;
  PointCosts costs() const;
  /// False if the matrix element has zeros or steps, which its logarithm's guess could not follow.
  bool can_guess() const { return can_guess_; }
  ChannelSampler& sampler() { return sampler_; }
  const ChannelSampler& sampler() const { return sampler_; }
  FirstStage& first_stage() { return first_stage_; }
  const FirstStage& first_stage() const { return first_stage_; }
  MatrixElement element() const { return element_.in_double_precision(); }
  std::uint64_t seed() const { return seed_; }
  std::uint32_t stream(StreamPurpose purpose) const { return 3 * group_ + static_cast<std::uint32_t>(purpose); }
  /// What a matrix element is to be given of the points' strong couplings: none if the model has no such parameter.
  DeviceView<const double> couplings(const DeviceView<double>& alpha_s) const {
    return has_strong_coupling_ ? alpha_s : DeviceView<double>();
  }
  const PhaseSpace& space() const { return sampler_.space(); }
  const Luminosity& luminosity() const { return luminosity_; }

 private:
  Integrand(Context& context, const RunSetup& setup, int group, const PartonDensities& densities,
            MatrixElement element);

  void find_elements(const MatrixElement& element, const PointBatch& batch, const SlotList& slots) const;
  LocalIndex batch_size_for(double work_for_point) const;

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
  bool can_guess_;
  bool has_mixed_precision_;
  ChannelSampler sampler_;
  FirstStage first_stage_;
  DeviceView<PartonPair> subprocesses_;
  Luminosity luminosity_;
};

}  // namespace kaon::detail::events
