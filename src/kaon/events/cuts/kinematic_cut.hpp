#pragma once

#include <cstdint>

#include "kaon/amplitude/model/process.hpp"

namespace kaon::detail::events {

/// A set of outgoing particles, with a bit for each.
using OutgoingSet = std::uint32_t;
/// The set of its first particle alone.
constexpr OutgoingSet lowest_of(OutgoingSet set) { return set & (0 - set); }

inline constexpr int most_outgoing = most_legs_in_part;
inline constexpr double unbounded = 1e300;

enum class Observable {
  /// These four are of the particles' total momentum. As in MadEvent, the energy is that in the partons' rest frame,
  /// and the rapidity is the magnitude of that in the laboratory.
  transverse_momentum,
  mass,
  energy,
  rapidity,
  /// Of a pair, in rapidity and azimuth.
  separation,
  /// The transverse momentum of the particle that is `count`th by it, or zero if there is none.
  ordered_momentum,
  /// The sum of the `count` largest transverse momenta.
  scalar_sum,
  /// For the two hardest: the smaller rapidity, which is negative if they are in one hemisphere; and their gap.
  opposite_rapidity,
  rapidity_gap,
  /// Frixione's: within each distance up to `most` from the particle number `count`, the others have little momentum.
  isolation,
  /// Durham's k_T of a pair. With hadrons it is the smaller transverse momentum times their separation over `fraction`.
  /// Without, `fraction` is zero.
  durham_scale,
  /// See lund_scale.hpp. Its `count` has LundFlags.
  lund_scale,
};

/// The low bits mark the legs that are b quarks. Those from `new_particles` on mark the outgoing particles that no
/// shower emits.
enum LundFlags { new_particles = most_legs };

/// A cut on some particles of one process, in a form that kernels can take. The observable must lie between `least` and
/// `most`; a mass whose `least` is the larger must lie outside.
struct KinematicCut {
  /// The `count` that marks a mass as the window of a decay in a chain.
  static constexpr int decay_window = -1;

  Observable observable = Observable::transverse_momentum;
  OutgoingSet particles = 0;
  int count = 0;
  double least = 0;
  double most = unbounded;
  /// For isolation: epsilon and n of Frixione's profile.
  double fraction = 0;
  double exponent = 0;

  bool operator==(const KinematicCut&) const = default;
};

}  // namespace kaon::detail::events
