#pragma once

#include "kaon/events/sampling/point_batch.hpp"

namespace kaon::detail::events {

/// Some points of a random stream: a range of numbers, or those in a list.
struct PointNumbers {
  PointNumbers(IndexRange range) : first(range.begin), count(static_cast<LocalIndex>(range.size())) {}
  PointNumbers(const DeviceView<GlobalIndex>& numbers)
      : count(static_cast<LocalIndex>(numbers.size())), list(numbers) {}

  KAON_INLINE GlobalIndex operator[](LocalIndex index) const { return list.size() > 0 ? list(index) : first + index; }

  GlobalIndex first = 0;
  LocalIndex count;
  DeviceView<GlobalIndex> list;
};

/// One group's channels on the device, with their probabilities. Nothing here communicates.
class ChannelSampler {
 public:
  ChannelSampler(Context& context, const SubprocessGroup& group, const Beams& beams);

  /// Fills the batch with those of the points that pass the cuts.
  void draw(std::uint64_t seed, std::uint32_t stream, const PointNumbers& points, PointBatch& batch) const;
  /// Sets the batch's densities in these slots.
  void find_densities(const PointBatch& batch, const SlotList& slots) const;
  /// The same in single precision, which is faster, and good enough for a guess.
  void find_rough_densities(const PointBatch& batch, const SlotList& slots) const;

  const Channels& channels() const { return channels_; }
  const PhaseSpace& space() const { return space_; }
  const std::vector<Probability>& probabilities() const { return host_probabilities_; }
  void set_probabilities(std::vector<Probability> probabilities);

 private:
  Context& context_;
  Channels channels_;
  std::vector<Probability> host_probabilities_;
  DeviceView<ChannelNode> nodes_;
  DeviceView<Split> splits_;
  DeviceView<MassTerm> terms_;
  DeviceView<Probability> probabilities_;
  DeviceView<double> densities_;
  DeviceView<float> rough_densities_;
  DeviceView<KinematicCut> cuts_;
  PhaseSpace space_;
};

}  // namespace kaon::detail::events
