#pragma once

#include "kaon/amplitude/precise/sensitivity.hpp"
#include "kaon/core/index.hpp"

namespace kaon::detail::bridge {

/// Whether momenta are wrong, or the matrix element may have magnified their errors beyond 1e-10. For a pack of events,
/// the answer is a mask.
template <class Real, class MomentumOf>
KAON_INLINE auto are_suspect(const amplitude::ExternalLegs& legs, const MomentumOf& p) {
  constexpr double most_error = 1e-10;
  const Real measured = legs.kinematic_error<Real>(p);
  // Momenta that are as good as double precision can show still have its rounding error.
  const Real error = choose(measured < amplitude::least_kinematic_error, splat<Real>(DBL_EPSILON / 2), measured);
  return error * legs.sensitivity<Real>(p) > most_error;
}

/// One event's momenta, as [leg][E, px, py, pz].
struct EventMomenta {
  const double* first;

  KAON_INLINE double operator()(int leg, int mu) const { return first[4 * leg + mu]; }
};

/// Negates the values of one pack's suspect events. True values are never negative. The host then looks at those few.
struct MarkSuspects {
  using Real = Pack<double>;

  amplitude::ExternalLegs legs;
  /// In blocks, as the amplitude's kernel reads them.
  const double* momenta;
  double* values;

  struct PackOfMomenta {
    const double* first;

    KAON_INLINE Real operator()(int leg, int mu) const {
      const int in_block = (4 * leg + mu) * amplitude::events_in_block;
      return load_pack<Real>(first + in_block);
    }
  };

  KOKKOS_INLINE_FUNCTION void operator()(LocalIndex pack) const {
    constexpr int block = amplitude::events_in_block;
    const std::size_t first = static_cast<std::size_t>(pack) * lanes_of<Real>;
    const PackOfMomenta p{momenta + first / block * block * 4 * legs.count + first % block};
    const Real value = load_pack<Real>(values + first);
    store_pack(values + first, choose(are_suspect<Real>(legs, p), -value, value));
  }
};

}  // namespace kaon::detail::bridge
