#include "kaon/events/guess/network_fit.hpp"

#include <Eigen/Cholesky>
#include <algorithm>
#include <cmath>

namespace kaon::detail::events {
namespace {

using Eigen::Map, Eigen::MatrixXf, Eigen::RowVectorXf, Eigen::VectorXf;

constexpr int samples_in_step = 64;
constexpr double learning_rate = 4e-3;
/// The share of the held-back samples that may exceed the shortfall.
constexpr double share_beyond_shortfall = 0.01;

bool is_held_back(GlobalIndex number) { return number % 10 == 0; }

double uniform_number(std::mt19937_64& random) { return static_cast<double>(random() >> 11) * 0x1p-53; }

/// The values of all units for some samples, with a column for each sample.
class NetworkPass {
 public:
  NetworkPass(const NetworkLayout& layout, int samples)
      : inputs(layout.inputs, samples), targets(samples), layout_(layout) {}

  void set_sample(int column, const float* row, const std::vector<float>& means, const std::vector<float>& scales) {
    targets[column] = row[TrainingSamples::target] - means[TrainingSamples::target];
    for (int input = 0, place = TrainingSamples::first_input; input < layout_.inputs; ++input, ++place)
      inputs(input, column) = (row[place] - means[place]) * scales[place];
  }

  /// The guesses less the targets.
  RowVectorXf errors(const VectorXf& parameters) {
    for (int layer = 0; layer < hidden_layers; ++layer) {
      units_[layer].noalias() = weights_of(parameters.data(), layer) * below(layer);
      units_[layer] = (units_[layer].colwise() + parameters.segment(layout_.layer(layer), hidden_units)).cwiseMax(0);
    }
    RowVectorXf found = parameters.segment(layout_.output(), hidden_units).transpose() * below(hidden_layers);
    found.noalias() += parameters.segment(layout_.linear(), layout_.inputs).transpose() * inputs;
    return (found - targets).array() + parameters[layout_.constant()];
  }

  /// Of the summed loss, by back-propagation.
  void find_gradient(const VectorXf& parameters, VectorXf& gradient) {
    // The bound keeps one wild sample from undoing the fit.
    const RowVectorXf slopes = 1 - (-errors(parameters)).array().min(3).exp();
    gradient[layout_.constant()] = slopes.sum();
    gradient.segment(layout_.linear(), layout_.inputs).noalias() = inputs * slopes.transpose();
    gradient.segment(layout_.output(), hidden_units).noalias() = below(hidden_layers) * slopes.transpose();
    by_output_.noalias() = parameters.segment(layout_.output(), hidden_units) * slopes;
    for (int layer = hidden_layers - 1; layer >= 0; --layer) {
      by_sum_ = by_output_.cwiseProduct((units_[layer] * 1e30F).cwiseMin(1));
      gradient.segment(layout_.layer(layer), hidden_units).noalias() = by_sum_ * VectorXf::Ones(by_sum_.cols());
      Map<MatrixXf>(&gradient[layout_.layer(layer) + hidden_units], hidden_units, layout_.inputs_of(layer)).noalias() =
          by_sum_ * below(layer).transpose();
      if (layer > 0) by_output_.noalias() = weights_of(parameters.data(), layer).transpose() * by_sum_;
    }
  }

  MatrixXf inputs;
  RowVectorXf targets;

 private:
  const MatrixXf& below(int layer) const { return layer == 0 ? inputs : units_[layer - 1]; }

  Map<const MatrixXf> weights_of(const float* parameters, int layer) const {
    return {parameters + layout_.layer(layer) + hidden_units, hidden_units, layout_.inputs_of(layer)};
  }

  NetworkLayout layout_;
  MatrixXf units_[hidden_layers];
  /// The loss's derivatives by a layer's outputs, and by its sums before they are rectified.
  MatrixXf by_output_, by_sum_;
};

}  // namespace

NetworkFit::NetworkFit(const TrainingSamples& samples)
    : layout_{static_cast<int>(samples.width()) - TrainingSamples::first_input}, parameters_(layout_.size()) {
  const auto count = static_cast<int>(samples.size()), width = static_cast<int>(samples.width());
  const Eigen::MatrixXd rows = Map<const MatrixXf>(samples.rows.data(), width, count).cast<double>();
  for (int column = 0; column < width; ++column) {
    const double mean = rows.row(column).mean();
    const double variance = (rows.row(column).array() - mean).square().mean();
    means_.push_back(static_cast<float>(mean));
    scales_.push_back(variance > 1e-6 ? static_cast<float>(1 / std::sqrt(variance)) : 0);
  }
  NetworkPass all(layout_, count);
  for (int index = 0; index < count; ++index) all.set_sample(index, samples.row(index), means_, scales_);
  MatrixXf normal = all.inputs * all.inputs.transpose();
  normal.diagonal().array() += 1e-3F * static_cast<float>(count);
  const VectorXf linear = normal.llt().solve(all.inputs * all.targets.transpose());
  std::ranges::copy(linear, &parameters_[layout_.linear()]);
  for (int layer = 0; layer < hidden_layers; ++layer) {
    const double range = std::sqrt(3.0 / layout_.inputs_of(layer));
    for (int place = layout_.layer(layer) + hidden_units; place < layout_.layer(layer + 1); ++place)
      parameters_[place] = static_cast<float>(range * (2 * uniform_number(random_) - 1));
  }
}

void NetworkFit::train(const TrainingSamples& samples, double passes) {
  // Each sample has places in this list in proportion to its emphasis.
  std::vector<int> urn;
  for (int index = 0; index < static_cast<int>(samples.size()); ++index) {
    const double places = samples.row(index)[TrainingSamples::emphasis] + uniform_number(random_);
    if (!is_held_back(samples.numbers[index])) urn.insert(urn.end(), static_cast<std::size_t>(places), index);
  }
  VectorXf parameters = Map<const VectorXf>(parameters_.data(), layout_.size()), gradient(layout_.size());
  Eigen::ArrayXf mean = Eigen::ArrayXf::Zero(layout_.size()), mean_square = mean;
  NetworkPass pass(layout_, samples_in_step);
  const auto steps = static_cast<int>(passes / samples_in_step);
  for (int step = 1; step <= steps; ++step) {
    for (int column = 0; column < samples_in_step; ++column)
      pass.set_sample(column, samples.row(urn[random_() % urn.size()]), means_, scales_);
    pass.find_gradient(parameters, gradient);
    // The small terms keep the means of an idle unit from becoming subnormal numbers, which are slow.
    mean = 0.9F * mean + 0.1F * gradient.array() + 1e-20F;
    mean_square = 0.99F * mean_square + 0.01F * gradient.array().square() + 1e-10F;
    const double rate = learning_rate * std::min(step / 100.0, 1.0) * (steps + 1 - step) / steps;
    parameters.array() -= static_cast<float>(rate) * mean * mean_square.rsqrt();
  }
  if (parameters.allFinite()) std::ranges::copy(parameters, parameters_.begin());
}

std::vector<float> NetworkFit::parameters() const {
  std::vector<float> plain = parameters_;
  plain[layout_.constant()] += means_[TrainingSamples::target];
  for (int input = 0, column = TrainingSamples::first_input; input < layout_.inputs; ++input, ++column) {
    const auto take_raw_input = [&](int weight, int bias) {
      plain[weight] *= scales_[column];
      plain[bias] -= plain[weight] * means_[column];
    };
    for (int unit = 0; unit < hidden_units; ++unit) take_raw_input((input + 1) * hidden_units + unit, unit);
    take_raw_input(layout_.linear() + input, layout_.constant());
  }
  return plain;
}

double NetworkFit::shortfall(const TrainingSamples& samples) const {
  std::vector<const float*> rows;
  for (std::size_t index = 0; index < samples.size(); ++index) {
    if (is_held_back(samples.numbers[index])) rows.push_back(samples.row(index));
  }
  const auto count = static_cast<int>(rows.size());
  NetworkPass pass(layout_, count);
  for (int index = 0; index < count; ++index) pass.set_sample(index, rows[index], means_, scales_);
  const RowVectorXf errors = pass.errors(Map<const VectorXf>(parameters_.data(), layout_.size()));
  std::vector<std::pair<float, float>> ordered;
  double allowed = 0;
  for (int index = 0; index < count; ++index)
    allowed +=
        share_beyond_shortfall * ordered.emplace_back(errors[index], rows[index][TrainingSamples::emphasis]).second;
  std::ranges::sort(ordered);
  for (const auto& [error, emphasis] : ordered) {
    allowed -= emphasis;
    if (allowed < 0) return std::exp(-std::min(error, 0.0F));
  }
  return 1;
}

}  // namespace kaon::detail::events
