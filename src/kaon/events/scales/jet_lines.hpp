#pragma once

// Follows the coloured lines through a clustering, to tell which partons are jets and where the hard process starts.
//
// A jet is a light parton that a shower could have emitted: one that reaches a beam or a heavy coloured particle
// through strong vertices alone. The quarks of a W's decay or of vector-boson fusion are none.
//
// Source: MadGraph 3.5.7, setclscales in reweight.f.

#include "kaon/events/scales/clustering.hpp"

namespace kaon::detail::events {

class JetLines {
 public:
  static constexpr int none = -1;

  /// The merges along one beam that matter for its scales.
  struct Beam {
    int first = none;
    /// Where it stops being a light parton that has emitted only jets.
    int last = none;
    /// Where it stops being coloured.
    int central = none;
  };

  struct Node {
    const LineKind* kind;
    /// The legs that stand for it: its beam, its quark, its hardest gluon, or both quarks of a pair.
    int legs[2];
    /// It is a jet, or made of jets alone.
    bool is_all_jets;

    KAON_INLINE bool is_incoming() const { return legs[0] < 2; }
  };

  KOKKOS_INLINE_FUNCTION JetLines(const DiagramIndex& index, const History& clustered, const FourMomentum* momenta)
      : history(clustered), legs_(index.legs) {
    for (int leg = 0; leg < legs_; ++leg) {
      nodes[leg] = {index.kinds + leg, {leg, none}, leg >= 2 && index.kinds[leg].is_jet};
      codes_[leg] = no_jet;
    }
    for (int step = 0; step + 1 < history.count; ++step) {
      const Merge& merge = history.merges[step];
      nodes[merge.result] = {&index.kind_of(history.diagram, history.legs_of[merge.result]), {none, none}, false};
      inherit_legs(nodes[merge.result], nodes[merge.nodes[0]], nodes[merge.nodes[1]], momenta);
    }
    if (legs_ > 3) find_jets();
  }

  KAON_INLINE bool is_jet(int leg) const { return codes_[leg] != no_jet; }
  KAON_INLINE int jets() const {
    int count = 0;
    for (int leg = 2; leg < legs_; ++leg) count += is_jet(leg) ? 1 : 0;
    return count;
  }

  KAON_INLINE bool is_strong(const Merge& merge) const {
    return nodes[merge.nodes[0]].kind->is_coloured() && nodes[merge.nodes[1]].kind->is_coloured() &&
           nodes[merge.result].kind->is_coloured();
  }

  /// Whether a light parton is radiated there.
  KAON_INLINE bool is_jet_vertex(int step) const {
    const Merge& merge = history.merges[step];
    if (step + 1 == history.count || !is_strong(merge)) return false;
    const LineKind &first = *nodes[merge.nodes[0]].kind, &second = *nodes[merge.nodes[1]].kind;
    const LineKind& result = *nodes[merge.result].kind;
    if (nodes[merge.nodes[0]].is_incoming()) return second.is_jet;
    return (first.is_jet && (result.is_jet || result.code == second.code)) ||
           (second.is_jet && (result.is_jet || result.code == first.code));
  }

  History history;
  Node nodes[most_nodes];
  Beam beams[2];

 private:
  /// A leg's code is one of these, or else the stretch of a beam's line from which it may be a jet.
  static constexpr int no_jet = 0, sure_jet = 1;

  KOKKOS_INLINE_FUNCTION static void inherit_legs(Node& result, const Node& first, const Node& second,
                                                  const FourMomentum* momenta) {
    const auto take = [&](int one, int other) { result.legs[0] = one, result.legs[1] = other; };
    if (first.is_incoming()) return take(first.legs[0], none);
    const int colour = result.kind->colour;
    const bool is_first_harder = momenta[first.legs[0]].transverse() > momenta[second.legs[0]].transverse();
    const Node &harder = is_first_harder ? first : second, &softer = is_first_harder ? second : first;
    if (colour > 3 && first.kind->colour == 3 && second.kind->colour == 3) return take(harder.legs[0], softer.legs[0]);
    if (colour > 3) {
      const Node& heir = harder.kind->colour == colour ? harder : softer;
      return take(heir.legs[0], heir.legs[1]);
    }
    if (result.kind->code == first.kind->code) return take(first.legs[0], none);
    if (result.kind->code == second.kind->code) return take(second.legs[0], none);
    if (colour < 3) return take(first.legs[0], second.legs[0]);
    take((second.kind->colour > first.kind->colour ? second : first).legs[0], none);
  }

  KOKKOS_INLINE_FUNCTION void find_jets() {
    for (int beam = 0; beam < 2; ++beam) is_parton_[beam] = is_coloured_[beam] = nodes[beam].kind->is_coloured();
    for (int step = 0; step + 1 < history.count; ++step) {
      const Merge& merge = history.merges[step];
      const Node& first = nodes[merge.nodes[0]];
      if (first.is_incoming()) {
        follow_beam(first.legs[0], step, first, nodes[merge.nodes[1]], nodes[merge.result]);
      } else if (is_jet_vertex(step)) {
        join_jets(merge);
      } else {
        drop_jets(merge);
      }
    }
    const Merge& last = history.merges[history.count - 1];
    for (int beam = 0; beam < 2; ++beam)
      follow_beam(beam, history.count - 1, nodes[last.nodes[beam]], nodes[last.result], nodes[last.nodes[1 - beam]]);
    if (is_parton_[0] && is_parton_[1]) return;
    // A stretch of light partons that reaches the other beam is made of jets too.
    const int last_stretch = is_parton_[0] || is_parton_[1] ? stretch_ - 1 : stretch_;
    for (int leg = 2; leg < legs_; ++leg) {
      if (codes_[leg] > sure_jet && codes_[leg] <= last_stretch) codes_[leg] = no_jet;
    }
  }

  KOKKOS_INLINE_FUNCTION void follow_beam(int beam, int step, const Node& before, const Node& emitted,
                                          const Node& after) {
    if (beams[beam].first == none) beams[beam].first = step;
    if (is_parton_[beam]) {
      beams[beam].last = step;
      is_parton_[beam] = emitted.is_all_jets && after.kind->is_jet;
    }
    const bool is_light = emitted.is_all_jets && before.kind->is_jet && after.kind->is_jet;
    if (!is_light || !was_light_) ++stretch_;
    was_light_ = is_light;
    if (emitted.is_all_jets)
      codes_[emitted.legs[0]] = is_parton_[beam] || emitted.kind->is_gluon() ? sure_jet : stretch_;
    if (is_coloured_[beam]) {
      beams[beam].central = step;
      is_coloured_[beam] = after.kind->is_coloured();
    }
  }

  KOKKOS_INLINE_FUNCTION void join_jets(const Merge& merge) {
    Node& result = nodes[merge.result];
    const Node &first = nodes[merge.nodes[0]], &second = nodes[merge.nodes[1]];
    for (const int node : merge.nodes) {
      if (node < legs_ && nodes[node].kind->is_jet) codes_[node] = sure_jet;
    }
    result.is_all_jets = result.kind->is_jet && first.is_all_jets && second.is_all_jets;
    // A gluon that ends in heavy particles does not stand for a line that has a true jet too.
    const bool are_octets = result.kind->colour == 8 && first.kind->colour == 8 && second.kind->colour == 8;
    const Node& other = result.legs[0] == first.legs[0] ? second : first;
    if (!are_octets || first.is_all_jets == second.is_all_jets || !other.is_all_jets) return;
    const int old[2] = {result.legs[0], result.legs[1]};
    for (int node = merge.result; node < legs_ + history.count - 1; ++node) {
      if (nodes[node].legs[0] == old[0] && nodes[node].legs[1] == old[1])
        nodes[node].legs[0] = other.legs[0], nodes[node].legs[1] = other.legs[1];
    }
  }

  /// Quarks that come from an electroweak vertex are no jets, whatever they have radiated since.
  KOKKOS_INLINE_FUNCTION void drop_jets(const Merge& merge) {
    const Node& result = nodes[merge.result];
    const int first = result.legs[0], second = result.legs[1];
    const bool is_octet = result.kind->colour == 8;
    const bool has_colour = result.kind->is_coloured() || nodes[merge.nodes[0]].kind->is_coloured() ||
                            nodes[merge.nodes[1]].kind->is_coloured();
    const bool loses_first =
        nodes[first].kind->colour == 8 ? is_octet : has_colour && (second == none || (is_jet(first) && is_jet(second)));
    if (loses_first && !is_strong(merge)) codes_[first] = no_jet;
    if (second != none && nodes[second].kind->colour != 8 && !is_octet) codes_[second] = no_jet;
  }

  int legs_;
  int codes_[most_legs];
  /// Whether each beam's line has been so until now.
  bool is_parton_[2] = {};
  bool is_coloured_[2] = {};
  /// Goes up wherever a beam's line changes between light partons and anything else.
  int stretch_ = sure_jet;
  bool was_light_ = true;
};

/// Any diagram may serve, as long as the point has as many jets along it as along its channel.
KOKKOS_INLINE_FUNCTION JetLines lines_in_channel(const DiagramIndex& index, const ClusteringRules& rules,
                                                 const FourMomentum* momenta, int channel, bool channel_matters) {
  const Clustering clustering(index, rules, momenta, channel);
  if (rules.follows_channel) return {index, clustering.along_channel(), momenta};
  JetLines nearest(index, clustering.along_any_diagram(), momenta);
  if (!channel_matters || nearest.history.diagram == channel) return nearest;
  const JetLines own(index, clustering.along_channel(), momenta);
  return own.jets() == nearest.jets() ? nearest : own;
}

}  // namespace kaon::detail::events
