#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "kaon/amplitude/model/model.hpp"

namespace kaon {

inline constexpr int most_legs = 10;

/// A bound on the power of a coupling in the amplitude.
struct OrderLimit {
  enum class Coupling { qcd, qed, weighted };

  Coupling coupling = Coupling::qcd;
  int power = 0;
  bool exact = false;

  bool allows(const Orders& orders) const;
};

/// A scattering or decay in a model, of which it keeps a copy.
class Process {
 public:
  /// Parses MadGraph's syntax: "u u~ > d d~ g / z QED<=2".
  Process(Model model, std::string_view text);

  const Model& model() const { return model_; }
  /// The process as Kaon read it.
  const std::string& name() const { return name_; }

  int legs() const { return static_cast<int>(particles_.size()); }
  int incoming() const { return incoming_; }
  const Particle& particle(int leg) const { return model_.particles[particles_[leg]]; }
  /// The model's number for a leg's particle once it is crossed to be incoming.
  int crossed(int leg) const { return leg < incoming_ ? particles_[leg] : particle(leg).antiparticle; }

  const std::vector<OrderLimit>& order_limits() const { return order_limits_; }
  bool may_propagate(const Particle& particle) const;

  /// The initial spin and colour states, times the permutations of identical outgoing particles.
  double divisor() const;

  /// The number of combinations of all legs' helicities.
  int helicity_combinations() const;
  /// One of them, as each leg's helicity (the sign, for a fermion). They ascend, and the last leg varies fastest.
  std::vector<int> helicities(int combination) const;

 private:
  int find_particle(std::string_view word) const;
  void add_order_limit(std::string_view word);

  Model model_;
  std::string name_;
  std::vector<int> particles_;
  int incoming_ = 0;
  std::vector<int> excluded_;
  std::vector<OrderLimit> order_limits_;
};

}  // namespace kaon
