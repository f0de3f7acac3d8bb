#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "kaon/amplitude/model/model.hpp"

namespace kaon {

/// The most particles that a process may have, incoming and outgoing together, once all have decayed.
inline constexpr int most_legs = 12;
/// The most of them that may be outgoing, and the most that a scattering or one decay may have by itself.
inline constexpr int most_legs_in_part = 10;

/// A bound on the power of a coupling, such as QED<=2 or NP^2==1.
struct OrderLimit {
  /// In place of an order: the sum of all, each times its hierarchy.
  static constexpr int weighted = -1;
  /// Written <= or =, ==, and >.
  enum class Relation { at_most, exactly, above };

  /// An index into Model::orders.
  int order = weighted;
  /// How the power must compare with `power`.
  Relation relation = Relation::at_most;
  /// The bound.
  int power = 0;
  /// Whether it bounds the product of two diagrams, and not one.
  bool is_squared = false;

  /// Whether this power keeps the bound.
  bool allows(int found) const {
    return relation == Relation::at_most   ? found <= power
           : relation == Relation::exactly ? found == power
                                           : found > power;
  }
};

/// The core of a process, or one of the decays in its chain. Sets of legs have a bit for each, and particles are
/// indices into Model::particles.
struct ProcessPart {
  /// The particle that decays, or -1 for the core.
  int parent = -1;
  /// A bit for each of the parent's helicity states that it may have. It is zero if it is not polarised.
  unsigned parent_states = 0;
  /// All legs that descend from it.
  std::uint32_t legs = 0;
  /// For each of its own particles, the leg that it is or the legs that it decays to.
  std::vector<std::uint32_t> members;
  /// As they were written.
  std::vector<OrderLimit> limits;
  /// If there are none: the WEIGHTED up to which diagrams are kept even if some have less.
  int first_weighted_bound = 0;
  /// Particles that no line may carry, in either direction.
  std::vector<int> excluded;
  /// Particles that no s-channel may carry.
  std::vector<int> forbidden;
  /// Those after `$`, which change a matrix element only through Process::off_shell_window().
  std::vector<int> off_shell;
  /// Unless empty, a diagram must have all the s-channels of one of these lists.
  std::vector<std::vector<int>> required;
};

/// A scattering or a decay in a model, of which it keeps a copy.
///
/// Its legs are the external particles, numbered from 0 in the order in which they were written. The products of a
/// decay take their parent's place.
class Process {
 public:
  /// Parses MadGraph's syntax, as in "u u~ > z{0} g / a QED<=2, z > e+ e-". Throws Error for a mistake, for a text that
  /// stands for several processes, or for more than most_legs particles. Whether there is a diagram is not checked
  /// here.
  Process(Model model, std::string_view text);
  /// The same without a copy, for many processes of one model.
  Process(std::shared_ptr<const Model> model, std::string_view text);

  /// The model that the particles belong to.
  const Model& model() const { return *model_; }
  /// The process as Kaon read it, with the model's names for the particles.
  const std::string& name() const { return name_; }

  /// The number of particles, incoming and outgoing.
  int legs() const { return static_cast<int>(particles_.size()); }
  /// The number of incoming particles, which is 1 or 2. They are the first legs.
  int incoming() const { return incoming_; }
  /// A leg's particle.
  const Particle& particle(int leg) const { return model_->particles[particles_[leg]]; }
  /// The index in Model::particles of a leg's particle if it is incoming, and of its antiparticle if it is outgoing.
  int crossed(int leg) const { return leg < incoming_ ? particles_[leg] : particle(leg).antiparticle; }

  /// Each decay comes before the part that produces its parent, so the core is last.
  const std::vector<ProcessPart>& parts() const { return parts_; }
  /// The decay whose products are exactly these legs, or null.
  const ProcessPart* decay_to(std::uint32_t legs) const;
  /// Whether a squared order picks some products of diagrams. The value may then be negative.
  bool has_squared_orders() const;

  /// The process that squares the diagrams whose products this one picks.
  Process without_squared_orders() const;

  /// Within this many widths of its mass, the s-channel propagator of a particle after `$` is zero, as in MadGraph 7.
  double off_shell_window() const { return off_shell_window_; }
  /// The same process with such a window, which is otherwise zero. Throws Error if it is negative or not finite.
  Process with_off_shell_window(double widths) const;

  /// Whether a leg was given a polarisation.
  bool is_polarised(int leg) const { return states_[leg] != 0; }
  /// Whether a leg may be in one of its helicity states, which count from 0.
  bool has_state(int leg, int state) const { return !is_polarised(leg) || (states_[leg] >> state & 1) != 0; }

  /// What the sum of squared amplitudes is divided by: the number of initial spin and colour states, times the
  /// permutations of identical outgoing particles within each part.
  double divisor() const { return divisor_; }

  /// The number of combinations of all legs' helicities, including those that a polarisation rules out.
  int helicity_combinations() const;
  /// Each leg's Particle::helicity() in one of those combinations, which count from 0. Helicities ascend, and the last
  /// leg varies fastest.
  std::vector<int> helicities(int combination) const;

 private:
  class Builder;

  std::shared_ptr<const Model> model_;
  std::string name_;
  std::vector<int> particles_;
  /// For each leg, as ProcessPart::parent_states.
  std::vector<unsigned> states_;
  int incoming_ = 0;
  std::vector<ProcessPart> parts_;
  double divisor_ = 1;
  double off_shell_window_ = 0;
};

}  // namespace kaon
