#pragma once

#include "kaon/events/guess/element_guess.hpp"
#include "kaon/events/guess/guess_inputs.hpp"
#include "kaon/events/guess/training_samples.hpp"

namespace kaon::detail::events {

/// A group's ElementGuess on the device. Nothing here communicates.
class FirstStage {
 public:
  FirstStage(Context& context, const SubprocessGroup& group, const Channels& channels)
      : context_(context), inputs_(group, channels) {}

  bool has_guess() const { return !guess_.parameters.empty(); }
  const ElementGuess& guess() const { return guess_; }
  void set_guess(ElementGuess guess);
  int inputs() const { return inputs_.count(); }

  /// Sets the batch's matrix elements to the guess.
  void guess_elements(const PointBatch& batch) const;
  /// Lists the points that survive, and zeroes the others' weights. Weights still lack matrix elements and densities,
  /// whose guesses the batch has. Without a guess, only points without weight are left out.
  SlotList thin(std::uint64_t seed, std::uint32_t stream, const PointBatch& batch) const;

  /// Adds points of a finished batch to `samples`, each with the probability `rate` times its emphasis. `typical` is a
  /// weight of the usual size.
  void add_samples(std::uint64_t seed, std::uint32_t stream, const PointBatch& batch, double typical, double rate,
                   TrainingSamples& samples) const;

 private:
  Context& context_;
  GuessInputs inputs_;
  ElementGuess guess_;
  DeviceView<float> parameters_;
};

}  // namespace kaon::detail::events
