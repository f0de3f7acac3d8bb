#pragma once

#include <string>
#include <utility>
#include <vector>

namespace kaon {

/// What one of an event's further weights stands for, as an event file's `<initrwgt>` has it.
struct WeightLabel {
  /// A number for a variation of scales or densities, and a name for a point of a reweight card.
  std::string id;
  /// Weights of one group follow each other.
  std::string group;
  /// How those give an uncertainty, such as "envelope" or "replicas"; empty if they give none.
  std::string combination;
  /// Names and values, such as MUR and 0.5.
  std::vector<std::pair<std::string, std::string>> attributes;
  /// For a person.
  std::string description;
};

}  // namespace kaon
