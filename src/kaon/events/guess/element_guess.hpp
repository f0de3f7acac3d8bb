#pragma once

// A cheap guess for a group's matrix element, and how it thins out the points.
//
// A point whose weight would be s with the guess survives with the probability p = min(1, s / S), but at least a small
// floor. Only survivors get their true weight w, and count with w / p. So any guess leaves the mean of the weights as
// it is, and a good one leaves few survivors that unweighting then rejects.

#include <vector>

namespace kaon::detail::events {

/// The guess for log |M|^2 is a linear term plus a network with so many layers of rectified units.
inline constexpr int hidden_layers = 3, hidden_units = 64;

/// Where the parameters of such a function stand in one array.
struct NetworkLayout {
  int inputs = 0;

  constexpr int inputs_of(int layer) const { return layer == 0 ? inputs : hidden_units; }
  /// A layer has its biases, and then its weights as [input][unit].
  constexpr int layer(int index) const {
    return index == 0 ? 0 : (inputs + 1 + (index - 1) * (hidden_units + 1)) * hidden_units;
  }
  /// The result is a constant plus the products of these weights with the last layer, and of the next with the inputs.
  constexpr int output() const { return layer(hidden_layers); }
  constexpr int linear() const { return output() + hidden_units; }
  constexpr int constant() const { return linear() + inputs; }
  constexpr int size() const { return constant() + 1; }
};

struct ElementGuess {
  /// As NetworkLayout has them. Without any there is no guess, and all points survive.
  std::vector<float> parameters;
  /// S, and the floor of p.
  double ceiling = 0;
  double least_survival = 1;
};

}  // namespace kaon::detail::events
