#pragma once

// The kinematics of one try to decay an event's particles. spin_decays.hpp has the method.

#include "kaon/core/math/random.hpp"
#include "kaon/events/decays/decay_plan.hpp"

namespace kaon::detail::events {

/// A resonance with a smaller Gamma / M keeps its mass.
inline constexpr double least_relative_width = 1e-6;

/// One event, with the flavours that its particles decay to.
class DecayTries {
 public:
  struct Parent {
    int leg = 0;
    DecayPool* pool = nullptr;
    int group = 0;
    int subprocess = 0;
  };

  /// Draws the flavours. The plan's pools must be filled.
  DecayTries(const RunSetup& setup, const DecayPlan& plan, const KeptPoint& point);

  const std::vector<Parent>& parents() const { return parents_; }
  /// The event before any decay, in the collision's rest frame.
  const LegMomenta& produced() const { return produced_; }
  /// For each leg after the decays, the leg before them that it comes from.
  const std::vector<int>& origins() const { return origins_; }
  double random() { return random_.next(); }

  /// Sets the momenta after the decays, in the same frame. Returns all of w but |M_whole|^2 / |M_production|^2.
  double next(LegMomenta& momenta);

 private:
  double draw_mass(const Parent& parent, double& weight);
  double move_parents(std::span<const double> masses, LegMomenta& moved) const;
  double add_products(const Parent& parent, const FourMomentum& momentum, double mass, FourMomentum* products);

  const Process* process_;
  const DecayPlan* plan_;
  RandomSequence random_;
  LegMomenta produced_;
  std::vector<Parent> parents_;
  std::vector<int> origins_;
  /// A bit for each parent that may leave its mass shell.
  std::uint32_t free_legs_ = 0;
};

}  // namespace kaon::detail::events
