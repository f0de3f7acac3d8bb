#pragma once

// Unweighted decays of an unpolarised particle at rest, from which events take theirs. Every rank makes the same ones.

#include "kaon/events/decays/decay_tries.hpp"
#include "kaon/events/generator.hpp"
#include "kaon/events/unweighting/kept_point.hpp"

namespace kaon::detail::events {

class DecayPool {
 public:
  /// `alone` has one rank. Throws Error as EventGenerator does.
  DecayPool(Context& alone, const std::string& process, const ParamCard& card, GeneratorOptions options);

  const std::vector<SubprocessGroup>& groups() const { return generator_.setup().groups; }

  /// Makes the decays, unless it has. Their values are for `model`.
  void fill(const std::shared_ptr<const Model>& model);
  /// The group and the subprocess of any one, for a `random` in [0, 1).
  std::pair<int, int> pick_flavours(double random) const;
  PooledDecays decays_of(int group) const;

 private:
  /// The arrays of PooledDecays.
  struct Arrays {
    DeviceView<FourMomentum> momenta;
    DeviceView<std::uint32_t> products;
    DeviceView<double> values;
  };

  Context& context_;
  EventGenerator generator_;
  std::vector<std::pair<int, int>> flavours_;
  /// For each group.
  std::vector<Arrays> arrays_;
};

}  // namespace kaon::detail::events
