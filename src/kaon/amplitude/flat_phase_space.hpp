#pragma once

#include <cstdint>

#include "kaon/amplitude/model/process.hpp"
#include "kaon/amplitude/momenta.hpp"

namespace kaon {

/// Points in the centre-of-mass frame, with beams along z, by Kleiss, Stirling and Ellis's RAMBO. They are exactly flat
/// for massless particles; massive ones' momenta are scaled down to fit.
class FlatPhaseSpace {
 public:
  /// With a single particle on either side, its mass takes the place of `sqrt_s`.
  FlatPhaseSpace(const Process& process, double sqrt_s, std::uint64_t seed);

  double sqrt_s() const { return sqrt_s_; }

  /// Fills `momenta` with the points from number `first_event` on. A point depends on seed and number alone.
  void generate(Context& context, GlobalIndex first_event, const Momenta& momenta) const;

  KOKKOS_FUNCTION void generate_one(GlobalIndex number, const Momenta& momenta, LocalIndex event) const;

 private:
  int legs_;
  int incoming_;
  double masses_[most_legs] = {};
  double sqrt_s_;
  std::uint64_t seed_;
};

}  // namespace kaon
