#pragma once

// Fits a guess for log |M|^2, on one host thread, so that the order of all sums is fixed.
//
// The linear term starts from least squares. Adam (Kingma and Ba, arXiv:1412.6980) then lowers the mean of e + exp(-e),
// where e is the guess less the true value. That loss is least where the true |M|^2 is the guess on average, and it is
// steep where the guess is too small, which would make overweight events.

#include <random>

#include "kaon/events/guess/element_guess.hpp"
#include "kaon/events/guess/training_samples.hpp"

namespace kaon::detail::events {

class NetworkFit {
 public:
  /// Starts from the linear fit. There must be some hundreds of samples.
  explicit NetworkFit(const TrainingSamples& samples);

  /// Goes on for about so many passes of a sample through the network.
  void train(const TrainingSamples& samples, double passes);

  /// As NetworkLayout has them.
  std::vector<float> parameters() const;
  /// The true |M|^2 over the guess is below this for nearly all points, judging by samples that the fit has not seen.
  double shortfall(const TrainingSamples& samples) const;

 private:
  NetworkLayout layout_;
  /// The fit sees each column less its mean, and each input times its scale.
  std::vector<float> means_, scales_;
  std::vector<float> parameters_;
  std::mt19937_64 random_;
};

}  // namespace kaon::detail::events
