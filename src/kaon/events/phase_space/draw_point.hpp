#pragma once

#include "kaon/core/math/random.hpp"
#include "kaon/events/phase_space/split_kinematics.hpp"

namespace kaon::detail::events {

/// Draws a point in each lane, from a channel of its own, splitting the outgoing particles from the root node down.
/// Every channel has one split fewer than particles, so the lanes keep in step. It remembers the alternatives that each
/// took, to which adaptation credits the point's weight.
class PointDrawer {
 public:
  using Real = Pack<double>;
  static constexpr int lanes = pack_width<double>;

  /// `numbers` has each lane's place in the random stream.
  KAON_INLINE PointDrawer(const PhaseSpace& space, std::uint64_t seed, std::uint32_t stream, const GlobalIndex* numbers)
      : space_(space), seed_(seed), stream_(stream), numbers_(numbers) {
    for (Lane& own : lanes_) own.pending[own.waiting++] = {{}, space.beams.s, -space.masses[0], space.node_count - 1};
    draw_split(true);
    for (int split = 2; split < space.outgoing && any_lane(is_open_); ++split) draw_split(false);
  }

  /// False if the masses that were drawn left no phase space for a later split. Such a point has the weight zero.
  KAON_INLINE bool is_drawn(int index) const { return lane(is_open_, index) != 0; }
  KAON_INLINE const PhaseSpacePoint& point(int index) const { return lanes_[index].point; }
  KAON_INLINE int choices(int index) const { return lanes_[index].choices; }
  KAON_INLINE int alternative(int index, int choice) const { return lanes_[index].taken[choice]; }

 private:
  using Momentum = FourMomentumOf<Real>;
  using Kinematics = SplitKinematics<Real, lanes>;

  /// A set of particles whose total momentum is drawn, and which is still to be split.
  struct Pending {
    FourMomentum momentum;
    double s;
    /// For a chain, -t between it and the second beam.
    double transfer;
    int node;
  };

  struct Lane {
    PhaseSpacePoint point;
    Pending pending[most_outgoing / 2 + 1];
    int taken[most_choices];
    int waiting = 0;
    int choices = 0;
  };

  /// A split's random numbers. What a choice leaves of its number serves the next variable, so the first chooses the
  /// split and then gives the azimuth. The last two are for the root alone.
  enum Random { for_split, for_angle, for_mass, for_rapidity = for_mass + whole_of_split + 1, random_count };

  template <class Value>
  KAON_INLINE static Real gather(const Value& value_of) {
    return make_pack<Real>(value_of);
  }

  KAON_INLINE void draw_split(bool is_root) {
    for (int first = 0; first < (is_root ? random_count : for_mass + 2); first += 2, ++pairs_) {
      for (int index = 0; index < lanes; ++index) {
        RandomSequence random(seed_, numbers_[index], stream_, pairs_);
        randoms_[first][index] = random.next();
        randoms_[first + 1][index] = random.next();
      }
    }
    const Pending* wholes[lanes];
    for (int index = 0; index < lanes; ++index) {
      wholes[index] = &lanes_[index].pending[--lanes_[index].waiting];
      const ChannelNode& node = space_.nodes[wholes[index]->node];
      splits_[index] = &space_.splits[node.first_split + choose(index, node.choice, node.splits, for_split)];
    }
    Momentum whole{gather([&](int index) { return wholes[index]->momentum.e; }),
                   gather([&](int index) { return wholes[index]->momentum.x; }),
                   gather([&](int index) { return wholes[index]->momentum.y; }),
                   gather([&](int index) { return wholes[index]->momentum.z; })};
    Kinematics split(space_, splits_, is_root);
    SplitMasses<Real> masses{in_lanes<Real>(space_.masses[2]), Real{}, Real{}};
    if (space_.outgoing > 1) {
      masses = split.visit_masses(gather([&](int index) { return wholes[index]->s; }),
                                  [&](int side, const MassRange<Real>& range)
                                      KAON_INLINE_LAMBDA { return draw_mass(side, range); });
    }
    if (is_root) start_points(masses.whole);
    const Momentum total{energy_, Real{}, Real{}, Real{}};
    if (is_root) whole = total;
    if (space_.outgoing == 1) return;

    // The direction of the second part, in the rest frame of the whole.
    const Momentum reference{split.refers_to_total() ? energy_ : axis_.e, Real{}, Real{},
                             split.refers_to_total() ? Real{} : axis_.z};
    const SplitAngle<Real> angle =
        split.find_angle(masses, s_, reference.dot(whole), gather([&](int index) { return wholes[index]->transfer; }));
    is_open_ = is_root ? split.is_open() : is_open_ && split.is_open();
    const Real whole_mass = square_root(masses.whole);
    const Real v = angle.range.value(places_on([&](int index) { return splits_[index]->angle_grid; }, for_angle));
    const Real transfer = split.is_spacelike() ? angle.least_transfer + 2 * angle.slope * v : Real{};
    Momentum p = around(reference.boosted(whole.reversed(), whole_mass), v, angle.momentum);
    KAON_UNROLL
    for (int side = 1; side >= 0; --side) {
      const Real s = side == 0 ? masses.first : masses.second;
      p.e = square_root(square(angle.momentum) + s);
      Momentum moving = p.boosted(whole, whole_mass);
      moving.e = square_root(moving.dot_space(moving) + s);
      store_part(side, moving, s, transfer);
      p = p.reversed();
    }
  }

  KAON_INLINE void start_points(const Real& s) {
    s_ = s;
    energy_ = square_root(s);
    axis_ = space_.axis(s);
    Real share = in_lanes<Real>(space_.beams.hadron[0] != 0 ? -1 : 1);
    if (space_.beams.hadrons == 2)
      share = 2 * places_on([&](int index) { return splits_[index]->rapidity_grid; }, for_rapidity) - 1;
    const Real rapidity = space_.beams.hadrons > 0 ? share * space_.largest_rapidity(s) : Real{};
    for (int index = 0; index < lanes; ++index) {
      PhaseSpacePoint& point = lanes_[index].point;
      point.s = lane(s, index);
      point.rapidity = lane(rapidity, index);
      point.momenta[0] = {lane(energy_, index), 0, 0, 0};
    }
  }

  /// `p` is in the partons' frame. A part of several particles waits for its own split.
  KAON_INLINE void store_part(int side, const Momentum& p, const Real& s, const Real& transfer) {
    for (int index = 0; index < lanes; ++index) {
      Lane& own = lanes_[index];
      const int part = splits_[index]->parts[side].node;
      Pending& next = own.pending[own.waiting];
      next = {{lane(p.e, index), lane(p.x, index), lane(p.y, index), lane(p.z, index)},
              lane(s, index),
              lane(transfer, index),
              part};
      // Stores in place of a branch, which no processor could predict.
      *(part < 0 ? &own.point.momenta[~part] : &next.momentum) = next.momentum;
      own.waiting += part < 0 ? 0 : 1;
    }
  }

  KAON_INLINE Real draw_mass(int side, const MassRange<Real>& range) {
    const MassTerm* terms[lanes];
    const MassTerm fixed{.grid = -1};
    for (int index = 0; index < lanes; ++index) {
      const MassMap& map = mass_map_of(*splits_[index], side);
      const int term = map.first_term + choose(index, map.choice, map.terms, for_mass + side);
      terms[index] = map.terms > 0 ? &space_.terms[term] : &fixed;
    }
    return range.value(gather([&](int index) { return terms[index]->pole; }),
                       gather([&](int index) { return terms[index]->pole_width; }),
                       places_on([&](int index) { return terms[index]->grid; }, for_mass + side));
  }

  /// Leaves in the random number where it fell within the alternative's share, which is uniform again.
  KAON_INLINE int choose(int index, int first, int size, int random) {
    if (size < 2) return 0;
    double& number = randoms_[random][index];
    const Probability* probabilities = space_.probabilities + first;
    const int chosen = last_not_above(number, size, [&](int other) { return probabilities[other].before; });
    number = smaller((number - probabilities[chosen].before) / probabilities[chosen].value, 1);
    lanes_[index].taken[lanes_[index].choices++] = first + chosen;
    return chosen;
  }

  /// A number in [0, 1] from each lane's grid, which is negative if it has none. A grid's piecewise linear density is a
  /// mixture of triangles, one at each knot, of which those at the ends are folded back into the interval.
  template <class Grid>
  KAON_INLINE Real places_on(const Grid& grid_of, int random) {
    const Probability *starts[lanes], *knots[lanes];
    KAON_UNROLL
    for (int index = 0; index < lanes; ++index)
      knots[index] = starts[index] = space_.probabilities + (grid_of(index) < 0 ? 0 : grid_of(index));
    // The lanes' binary searches advance together, so that their waits for memory overlap.
    KAON_UNROLL
    for (std::ptrdiff_t count = grid_intervals + 1; count > 1; count -= count / 2) {
      KAON_UNROLL
      for (int index = 0; index < lanes; ++index)
        knots[index] += (knots[index][count / 2].before <= randoms_[random][index]) * (count / 2);
    }
    for (int index = 0; index < lanes; ++index) {
      Lane& own = lanes_[index];
      own.taken[own.choices] = static_cast<int>(knots[index] - space_.probabilities);
      own.choices += grid_of(index) < 0 ? 0 : 1;
    }
    const Real side =
        2 * (load_pack<Real>(randoms_[random]) - gather([&](int index) { return knots[index]->before; })) /
            gather([&](int index) { return knots[index]->value; }) -
        1;
    const Real distance = 1 - root_or_zero(1 - absolute(side));
    const Real knot = gather([&](int index) { return static_cast<double>(knots[index] - starts[index]); });
    return 1 - absolute(1 - absolute(side < 0 ? knot - distance : knot + distance) / grid_intervals);
  }

  /// A momentum of `length` at 1 - cos = v from `axis`, with any azimuth.
  KAON_INLINE Momentum around(const Momentum& axis, const Real& v, const Real& length) const {
    const auto [cosine, sine] = cosine_and_sine(2 * pi * load_pack<Real>(randoms_[for_split]));
    const Real across = length * root_or_zero(v * (2 - v));
    const Real first = across * cosine, second = across * sine;
    const Real inverse = 1 / square_root(axis.dot_space(axis));
    const Real x = axis.x * inverse, y = axis.y * inverse, z = axis.z * inverse;
    // A reflection that takes the nearer end of the z axis to this one.
    const Real along = length * (1 - v);
    const Real shift = (first * x + second * y) / (1 + absolute(z));
    return {Real{}, first + (along - shift) * x, second + (along - shift) * y,
            along * z - shift * (z < 0 ? z - 1 : z + 1)};
  }

  const PhaseSpace& space_;
  std::uint64_t seed_;
  std::uint32_t stream_;
  const GlobalIndex* numbers_;
  /// How many pairs of random numbers each lane has taken.
  std::uint32_t pairs_ = 0;
  double randoms_[random_count][lanes];
  const Split* splits_[lanes];
  Lane lanes_[lanes];
  MaskOf<Real> is_open_ = Real{} == 0;
  /// The partons' squared energy, its root, and PhaseSpace::axis.
  Real s_, energy_;
  Momentum axis_;
};

}  // namespace kaon::detail::events
