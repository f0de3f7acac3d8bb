#pragma once

// MadEvent's clustering: the k_T algorithm, held to the process's diagrams.
//
// Of the pairs that some diagram joins at a vertex, the nearest is merged, and only the diagrams with that vertex are
// kept. An outgoing particle is m^2 + p_T^2 away from a beam, and from another
//
//   d_ij = max(m_i^2, m_j^2) + min(p_Ti^2, p_Tj^2) 2 (cosh(eta_i - eta_j) - cos(phi_i - phi_j)) / D^2.
//
// This goes on until one particle is left beside the beams. A point belongs to a channel, which is one of the diagrams.
// Only those take part that have the channel's power of g_s, and the resonances that the channel has near their mass.
//
// Source: Alwall, de Visscher and Maltoni's k_T-MLM scheme, as MadGraph 3.5.7 has it in cluster.f.

#include "kaon/events/kinematics/four_momentum.hpp"
#include "kaon/events/scales/diagram_index.hpp"
#include "kaon/events/scales/scales.hpp"

namespace kaon::detail::events {

inline constexpr int most_merges = most_legs - 2;
/// The legs, and then the result of each merge but the last.
inline constexpr int most_nodes = most_legs + most_merges - 1;

/// Two nodes that become one. If a beam takes part it is the first, and goes on as the result. The last merge has both
/// beams, and as its result the node that is left.
struct Merge {
  int nodes[2];
  int result;
  /// The distance, and for a merge with a beam the other's squared transverse mass; else zero. Both in GeV^2.
  double distance;
  double transverse_mass;
  /// The share of a beam's momentum that goes on. It is 1 if that is unknown.
  double fraction;
};

struct History {
  int count = 0;
  Merge merges[most_merges];
  /// A diagram that has all the merges: the channel's, if that does.
  int diagram = 0;
  std::uint32_t legs_of[most_nodes];
  /// If two outgoing nodes are the last before the beams: the product of their transverse masses. Otherwise zero.
  double last_pair = 0;
};

/// Whether a timelike line counts as a resonance at the mass that it has.
KAON_INLINE bool is_on_shell(const LineKind& kind, double squared_mass, double window) {
  if (kind.is_parent) return true;
  const double width = larger(kind.width, 1e-6 * kind.mass);
  return kind.width > 0 && width < 0.1 * kind.mass && std::abs(root_or_zero(squared_mass) - kind.mass) < window * width;
}

/// The square of the momentum that some legs take out.
KAON_INLINE double virtuality(const FourMomentum* momenta, std::uint32_t legs) {
  FourMomentum sum{};
  for (int leg = 0; legs >> leg != 0; ++leg) {
    if (has_bit(legs, leg)) sum = leg < 2 ? sum - momenta[leg] : sum + momenta[leg];
  }
  return sum.dot(sum);
}

/// Clusters one point, whose momenta are by leg and in the partons' rest frame.
class Clustering {
 public:
  KOKKOS_INLINE_FUNCTION Clustering(const DiagramIndex& index, const ClusteringRules& rules,
                                    const FourMomentum* momenta, int channel)
      : index_(index), rules_(rules), momenta_(momenta), channel_(channel) {
    find_resonances();
  }

  KOKKOS_INLINE_FUNCTION History along_channel() const { return cluster(true); }
  KOKKOS_INLINE_FUNCTION History along_any_diagram() const { return cluster(false); }

 private:
  /// What is still to be merged. The beams come first.
  struct Object {
    FourMomentum p;
    double squared_mass;
    std::uint32_t legs;
    int node;
  };

  /// Into the rest frame of two beams, with the first of them along z.
  struct Frame {
    FourMomentum total;
    double mass;
    FourMomentum axis;
    double cosine;

    KAON_INLINE FourMomentum turned(const FourMomentum& p, double sense) const {
      if (axis.dot_space(axis) < 1e-30) return p;
      // Rodrigues's formula, for an axis in the plane of x and y whose length is the sine.
      const double along = p.dot_space(axis) * (1 - cosine) / axis.dot_space(axis);
      return {p.e, cosine * p.x + along * axis.x + sense * axis.y * p.z,
              cosine * p.y + along * axis.y - sense * axis.x * p.z,
              cosine * p.z + sense * (axis.x * p.y - axis.y * p.x)};
    }
    KAON_INLINE FourMomentum entering(const FourMomentum& p) const {
      return turned(p.boosted(total.reversed(), mass), 1);
    }
    KAON_INLINE FourMomentum leaving(const FourMomentum& p) const { return turned(p, -1).boosted(total, mass); }
  };

  /// A particle that radiates and stays itself is a resonance only once: where it is nearer to its mass.
  KOKKOS_INLINE_FUNCTION void find_resonances() {
    const DiagramLine* lines = index_.lines_of(channel_);
    double offsets[most_merges];
    for (int line = 0; line < index_.legs - 3; ++line) {
      const LineKind& kind = index_.kinds[lines[line].kind];
      offsets[line] = unbounded_distance;
      if (kind.width == 0 || has_bit(lines[line].legs, 1)) continue;
      const double s = virtuality(momenta_, lines[line].legs);
      if (is_on_shell(kind, s, rules_.resonance_window))
        offsets[line] = kind.is_parent ? -1 : std::abs(root_or_zero(s) - kind.mass);
    }
    for (int line = 0; line < index_.legs - 3; ++line) {
      const std::uint32_t legs = lines[line].legs;
      const int code = index_.kinds[lines[line].kind].code;
      bool counts = offsets[line] < unbounded_distance;
      for (int leg = 2; leg < index_.legs && counts; ++leg)
        counts = !has_bit(legs, leg) || index_.kinds[leg].code != code || offsets[line] < 0;
      for (int other = 0; other < index_.legs - 3 && counts; ++other) {
        counts = (lines[other].legs & legs) == 0 || index_.kinds[lines[other].kind].code != code ||
                 offsets[other] >= offsets[line];
      }
      if (counts) resonances_[resonance_count_++] = legs;
    }
  }

  KAON_INLINE bool is_resonance(std::uint32_t legs) const {
    for (int index = 0; index < resonance_count_; ++index) {
      if (resonances_[index] == legs) return true;
    }
    return false;
  }

  KAON_INLINE double to_beam(const FourMomentum& p) const {
    return rules_.has_hadrons ? (p.e - p.z) * (p.e + p.z) : square(larger(p.e, 0));
  }

  KOKKOS_INLINE_FUNCTION double between(const Object& first, const Object& second) const {
    const FourMomentum &p = first.p, &q = second.p;
    const double s = (p + q).dot(p + q);
    if (is_resonance(first.legs | second.legs)) return s;
    if (rules_.has_pythias_distance) return p.e * q.e / square(p.e + q.e) * s;
    const double lengths = std::sqrt(p.dot_space(p) * q.dot_space(q));
    if (!rules_.has_hadrons) return 2 * smaller(square(p.e), square(q.e)) * (1 - p.dot_space(q) / lengths);
    // A light particle is as far from a heavy one as from a beam.
    const double heavy = larger(first.squared_mass, second.squared_mass);
    if (smaller(first.squared_mass, second.squared_mass) < 1 && heavy >= 1 && rules_.jet_flavours > 3)
      return to_beam(first.squared_mass < 1 ? p : q) * tie_breaker;
    const double ratio = std::sqrt((p.x * p.x + p.y * p.y) / (q.x * q.x + q.y * q.y));
    return heavy + 2 * smaller(ratio, 1 / ratio) * (lengths - p.dot_space(q)) / square(rules_.radius);
  }

  /// The partons' squared energy after an emission from `beam`, over that before. It is 0 if too little is left.
  KAON_INLINE static double fraction_left(const Object* objects, int beam, const Object& emitted) {
    const FourMomentum before = objects[0].p + objects[1].p, after = before - emitted.p;
    return beam < 2 && after.dot(after) >= 1 ? after.dot(after) / before.dot(before) : 0;
  }

  KOKKOS_INLINE_FUNCTION double from_beam(const Object* objects, int beam, const Object& emitted) const {
    double distance = to_beam(emitted.p);
    if (rules_.has_pythias_distance) {
      const FourMomentum rest = objects[beam].p - emitted.p;
      const double transfer = larger(objects[beam].squared_mass, emitted.squared_mass) - rest.dot(rest);
      const double fraction = fraction_left(objects, beam, emitted);
      distance = transfer < 0 ? 1e30 : fraction == 0 ? 1e20 : (1 - fraction) * transfer;
    }
    return (emitted.p.z < 0) == (objects[beam].p.z < 0) ? distance : distance * tie_breaker;
  }

  KOKKOS_INLINE_FUNCTION History cluster(bool follows_channel) const {
    History history;
    Object objects[most_legs];
    for (int leg = 0; leg < index_.legs; ++leg)
      objects[leg] = {momenta_[leg], square(index_.kinds[leg].mass), history.legs_of[leg] = 1U << leg, leg};
    DiagramSelection selection;
    selection.add(index_.strong_powers[channel_]);
    for (int index = 0; index < resonance_count_; ++index) selection.add(index_.row_with(resonances_[index]) + 1);
    bool has_channel = true;
    Frame frame{};
    for (int left = index_.legs; left > 3; --left) {
      int first = -1, second = -1;
      double nearest = 0;
      for (int later = 2; later < left; ++later) {
        for (int earlier = 0; earlier < later; ++earlier) {
          const int row = index_.row_with(objects[earlier].legs | objects[later].legs);
          if (row == DiagramIndex::no_row || (follows_channel && !index_.holds(row, channel_))) continue;
          const double distance =
              earlier < 2 ? from_beam(objects, earlier, objects[later]) : between(objects[later], objects[earlier]);
          if (first >= 0 && !(distance < nearest)) continue;
          if (follows_channel || index_.first_of(selection, row) >= 0)
            first = earlier, second = later, nearest = distance;
        }
      }
      selection.add(index_.row_with(objects[first].legs | objects[second].legs));
      has_channel = has_channel && index_.holds(selection.rows[selection.count - 1], channel_);
      merge(objects, left, first, second, nearest, frame, history);
    }
    history.merges[history.count++] = {{objects[0].node, objects[1].node},
                                       objects[2].node,
                                       index_.legs == 3 ? objects[2].squared_mass : to_beam(objects[2].p),
                                       0,
                                       1};
    history.diagram = has_channel ? channel_ : index_.first_of(selection, selection.rows[0]);
    return history;
  }

  /// Puts the result in the first's place. After an emission from a beam, all go to the new beams' frame.
  KOKKOS_INLINE_FUNCTION void merge(Object* objects, int left, int first, int second, double distance, Frame& frame,
                                    History& history) const {
    const Object one = objects[first], other = objects[second];
    const int node = index_.legs + history.count;
    const std::uint32_t legs = history.legs_of[node] = one.legs | other.legs;
    const double fraction = rules_.has_pythias_distance ? 0 : fraction_left(objects, first, other);
    history.merges[history.count++] = {{one.node, other.node},
                                       node,
                                       distance,
                                       first < 2 ? to_beam(other.p) : 0,
                                       fraction > 0 && fraction < 1 ? fraction : 1};
    objects[first] = {first < 2 ? one.p - other.p : one.p + other.p,
                      is_resonance(legs) ? distance : larger(one.squared_mass, other.squared_mass), legs, node};
    for (int place = second; place + 1 < left; ++place) objects[place] = objects[place + 1];
    if (first >= 2) {
      if (left > 4) return;
      history.last_pair = root_or_zero(to_beam(one.p) * to_beam(other.p));
      if (frame.mass > least_frame_mass) objects[2].p = frame.leaving(objects[2].p);
      return;
    }
    frame.total = objects[0].p + objects[1].p;
    frame.mass = root_or_zero(frame.total.dot(frame.total));
    if (!(frame.mass > least_frame_mass) || left == 4) return;
    const FourMomentum beam = objects[first].p.boosted(frame.total.reversed(), frame.mass);
    const double length = std::sqrt(beam.dot_space(beam));
    frame.axis = {0, beam.y / length, -beam.x / length, 0};
    frame.cosine = beam.z / length;
    for (int place = 0; place + 1 < left; ++place) objects[place].p = frame.entering(objects[place].p);
  }

  static constexpr double unbounded_distance = 1e300;
  /// Makes a particle go to the beam that it flies along with, if distances are otherwise equal.
  static constexpr double tie_breaker = 1 + 1e-6;
  static constexpr double least_frame_mass = 10;

  const DiagramIndex& index_;
  const ClusteringRules& rules_;
  const FourMomentum* momenta_;
  int channel_;
  std::uint32_t resonances_[most_merges];
  int resonance_count_ = 0;
};

}  // namespace kaon::detail::events
