#pragma once

// Unweighted decays of an unpolarised particle at rest, from which events take theirs. Every rank makes the same ones.

#include "kaon/events/generator.hpp"
#include "kaon/events/unweighting/kept_point.hpp"

namespace kaon::detail::events {

class DecayPool {
 public:
  struct Decay {
    int group = 0;
    int subprocess = 0;
    /// The parent's, and then those of the final particles.
    std::vector<FourMomentum> momenta;
    /// The parent's own products, each as the legs that it ends in.
    std::vector<std::uint32_t> products;
    /// |M|^2, averaged over the parent's states.
    double value = 0;
  };

  /// `alone` has one rank. Throws Error as EventGenerator does.
  DecayPool(Context& alone, const std::string& process, const ParamCard& card, GeneratorOptions options);

  const std::vector<SubprocessGroup>& groups() const { return generator_.setup().groups; }

  /// Makes the decays, unless it has. Their values are for `model`.
  void fill(const std::shared_ptr<const Model>& model);
  /// Any one, or one of a group, for a `random` in [0, 1).
  const Decay& pick(double random) const;
  const Decay& pick(double random, int group) const;

 private:
  Context& context_;
  EventGenerator generator_;
  /// In the order of their groups, where each starts at its entry of `starts_`.
  std::vector<Decay> decays_;
  std::vector<std::size_t> starts_;
};

}  // namespace kaon::detail::events
