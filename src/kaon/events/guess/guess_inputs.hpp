#pragma once

#include "kaon/events/sampling/point_batch.hpp"

namespace kaon::detail::events {

/// What the guess is a function of: the logarithms of the strong coupling, of the products of all pairs of momenta, and
/// of resonant propagators. Identical particles are sorted by transverse momentum, so that it learns only one order.
class GuessInputs {
 public:
  static constexpr int most_resonances = 12;
  static constexpr int most_inputs = 1 + most_legs * (most_legs - 1) / 2 + most_resonances;

  GuessInputs(const SubprocessGroup& group, const Channels& channels);

  KAON_INLINE int count() const { return 1 + legs_ * (legs_ - 1) / 2 + resonance_count_; }

  /// `slot_of` gives each lane's place in the batch.
  template <class Real, class Slot>
  KAON_INLINE void fill(const PointBatch& batch, const Slot& slot_of, Real* inputs) const {
    FourMomentumOf<Real> momenta[most_legs];
    for (int leg = 0; leg < legs_; ++leg) {
      const auto component = [&](int mu) KAON_INLINE_LAMBDA {
        return make_pack<Real>([&](int index) { return static_cast<float>(batch.momenta(slot_of(index), leg, mu)); });
      };
      momenta[leg] = {component(0), component(1), component(2), component(3)};
      for (int other = 0; other < leg; ++other) {
        if (first_alike_[other] == first_alike_[leg]) put_harder_first(momenta[other], momenta[leg]);
      }
    }
    const auto add = [&](const Real& value)
                         KAON_INLINE_LAMBDA { *inputs++ = logarithm(larger(value, in_lanes<Real>(1e-30))); };
    add(make_pack<Real>([&](int index) { return static_cast<float>(batch.alpha_s(slot_of(index))); }));
    for (int leg = 1; leg < legs_; ++leg) {
      for (int other = 0; other < leg; ++other)
        add(larger(momenta[leg].dot(momenta[other]), in_lanes<Real>(1e-7) * momenta[leg].e * momenta[other].e));
    }
    for (int index = 0; index < resonance_count_; ++index) {
      const Resonance& resonance = resonances_[index];
      FourMomentumOf<Real> sum{};
      for (int leg = 0; leg < legs_; ++leg) {
        if (has_bit(resonance.legs, leg)) sum = sum + momenta[leg];
      }
      add(square(sum.dot(sum) - resonance.pole) + square(resonance.pole_width));
    }
  }

 private:
  struct Resonance {
    std::uint32_t legs;
    /// M^2 and M Gamma.
    float pole, pole_width;

    bool operator==(const Resonance&) const = default;
  };

  template <class Real>
  KAON_INLINE static void put_harder_first(FourMomentumOf<Real>& first, FourMomentumOf<Real>& second) {
    const auto stays = square(first.x) + square(first.y) >= square(second.x) + square(second.y);
    const FourMomentumOf<Real> p = first, q = second;
    first = {stays ? p.e : q.e, stays ? p.x : q.x, stays ? p.y : q.y, stays ? p.z : q.z};
    second = {stays ? q.e : p.e, stays ? q.x : p.x, stays ? q.y : p.y, stays ? q.z : p.z};
  }

  int legs_;
  /// For each leg, the first with which it may change places.
  int first_alike_[most_legs] = {};
  int resonance_count_ = 0;
  Resonance resonances_[most_resonances] = {};
};

}  // namespace kaon::detail::events
