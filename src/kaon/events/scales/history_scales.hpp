#pragma once

// MadEvent's scales and the factors of MLM matching, from a clustering.
//
// On each beam, let d_last be the distance where the line of light partons ends, and d_central that where colour does.
// Then mu_F^2 = sqrt(d_last d_central), and mu_R is the geometric mean of both beams' mu_F. Matching multiplies by
// alpha_s(d) / alpha_s(mu_R^2) for each emission. It takes a beam's density at its first emission, and carries it up
// to mu_F through the ratios that a shower's backward evolution would have.
//
// Source: MadGraph 3.5.7, setclscales and rewgt in reweight.f.

#include "kaon/events/scales/clustered_point.hpp"
#include "kaon/events/scales/jet_lines.hpp"

namespace kaon::detail::events {

class HistoryScales {
 public:
  /// It changes the distances in `lines`.
  KOKKOS_INLINE_FUNCTION HistoryScales(const DiagramIndex& index, const Scales& scales, JetLines& lines)
      : index_(index), scales_(scales), rules_(scales.clustering), lines_(lines), last_(lines.history.count - 1) {}

  /// `dynamic` is the scale that the run card takes from the momenta, or zero if it asks for clustering.
  KOKKOS_INLINE_FUNCTION void fill(double dynamic, const int* hadrons, ClusteredPoint& point) {
    use_transverse_masses();
    point.passes = passes_cuts();
    if (!point.passes) return;
    point.strong_power = index_.strong_powers[lines_.history.diagram];
    set_scales(dynamic, point);
    for (int beam = 0; beam < 2; ++beam) {
      if (hadrons[beam] != 0 && scales_.factorisation[beam] == 0 && !(point.factorisation[beam] >= least_factorisation))
        point.passes = false;
    }
    point.emissions = point.ratio_counts[0] = point.ratio_counts[1] = 0;
    if (!rules_.matches) return;
    find_emissions(point);
    for (int beam = 0; beam < 2; ++beam) {
      if (rules_.reweights_densities && hadrons[beam] != 0) find_ratios(beam, point);
    }
    find_jet_scales(point);
  }

 private:
  static constexpr int none = JetLines::none;
  static constexpr double least_factorisation = 2;

  KAON_INLINE Merge& merge(int step) const { return lines_.history.merges[step]; }
  KAON_INLINE double& distance(int step) const { return merge(step).distance; }

  /// A coloured pair from an s-channel has its own transverse masses as the scale, and not its invariant mass.
  KOKKOS_INLINE_FUNCTION void use_transverse_masses() const {
    const bool ends_in_pair =
        lines_.history.last_pair > 4 && lines_.beams[0].last == last_ && lines_.beams[1].last == last_;
    if (ends_in_pair && lines_.is_strong(merge(last_ - 1))) merge(last_).transverse_mass = lines_.history.last_pair;
    for (const JetLines::Beam& beam : lines_.beams) {
      if (beam.central != none && merge(beam.central).transverse_mass > 0)
        distance(beam.central) = merge(beam.central).transverse_mass;
    }
  }

  KOKKOS_INLINE_FUNCTION bool passes_cuts() const {
    for (int step = 0; step < last_ && rules_.least_jet_scale > 0; ++step) {
      for (const int node : merge(step).nodes) {
        if (node < index_.legs && lines_.is_jet(node) && distance(step) < square(rules_.least_jet_scale)) return false;
      }
    }
    for (int beam = 0; beam < 2 && rules_.least_central_scale > 0; ++beam) {
      const int central = lines_.beams[beam].central;
      if (central != none && distance(central) < square(rules_.least_central_scale)) return false;
    }
    return true;
  }

  KOKKOS_INLINE_FUNCTION void set_scales(double dynamic, ClusteredPoint& point) const {
    const JetLines::Beam* beams = lines_.beams;
    double own[2];
    for (int beam = 0; beam < 2; ++beam) {
      point.central[beam] = scales_.factorisation[beam] > 0 ? scales_.factorisation[beam] : dynamic;
      if (beams[beam].last != none)
        distance(beams[beam].last) = larger(distance(beams[beam].last), distance(beams[beam].first));
    }
    for (int beam = 1; beam >= 0 && rules_.matches && point.central[0] > 0 && point.central[1] > 0; --beam) {
      if (beams[beam].central != none) distance(beams[beam].central) = square(point.central[beam]);
    }
    const bool is_coloured[2] = {beams[0].last != none, beams[1].last != none};
    for (int beam = 0; beam < 2; ++beam) {
      own[beam] = std::sqrt(is_coloured[beam] ? std::sqrt(distance(beams[beam].last) * distance(beams[beam].central))
                            : is_coloured[1 - beam] ? distance(beams[beam].first)
                                                    : distance(last_));
    }
    const double mean = is_coloured[0] == is_coloured[1] ? std::sqrt(own[0] * own[1]) : own[is_coloured[0] ? 0 : 1];
    point.renormalisation = scales_.renormalisation > 0 ? scales_.renormalisation
                            : dynamic > 0               ? dynamic
                                                        : scales_.dynamic_factor * mean;
    // A coloured line that goes through the whole diagram has one scale.
    if (is_coloured[0] && beams[0].central == beams[1].central && point.central[0] == point.central[1])
      own[0] = own[1] = larger(own[0], own[1]);
    for (int beam = 0; beam < 2; ++beam) {
      if (point.central[beam] == 0) point.central[beam] = scales_.dynamic_factor * own[beam];
      const bool starts_lower =
          rules_.reweights_densities && is_coloured[0] && is_coloured[1] && scales_.factorisation[beam] == 0;
      point.factorisation[beam] =
          starts_lower ? scales_.dynamic_factor * smaller(std::sqrt(distance(beams[beam].first)), point.central[beam])
                       : point.central[beam];
    }
  }

  /// A beam's emission counts while all before it did, and a splitting if one side comes from jets alone.
  KOKKOS_INLINE_FUNCTION void find_emissions(ClusteredPoint& point) const {
    bool is_radiation[most_nodes];
    for (int leg = 0; leg < index_.legs; ++leg) {
      const LineKind& kind = index_.kinds[leg];
      is_radiation[leg] = lines_.is_jet(leg) || (kind.is_parton && (leg < 2 || !kind.is_jet));
    }
    for (int step = 0; step < last_; ++step) {
      const int first = merge(step).nodes[0], second = merge(step).nodes[1], result = merge(step).result;
      is_radiation[result] = lines_.nodes[result].kind->is_parton && is_radiation[first] && is_radiation[second];
      if (lines_.nodes[result].is_incoming()
              ? is_radiation[result]
              : lines_.is_strong(merge(step)) && (is_radiation[first] || is_radiation[second]))
        point.emission_scales[point.emissions++] = std::sqrt(distance(step));
    }
  }

  /// As DensityRatio::flavour, since subprocesses of other flavours share the diagrams.
  KOKKOS_INLINE_FUNCTION int flavour_of(int node) const {
    int sign = 1;
    while (node >= index_.legs && !lines_.nodes[node].kind->is_gluon()) {
      const Merge& from = merge(node - index_.legs);
      const bool is_second = lines_.nodes[from.nodes[0]].kind->colour != 3;
      if (is_second && lines_.nodes[node].is_incoming()) sign = -sign;
      node = from.nodes[is_second ? 1 : 0];
    }
    return lines_.nodes[node].kind->is_gluon() ? 0 : sign * (node + 1);
  }

  KOKKOS_INLINE_FUNCTION void find_ratios(int beam, ClusteredPoint& point) const {
    const int end = lines_.beams[beam].last;
    double fraction = 1, reached = 0;
    for (int step = 0, node = beam; step <= end && lines_.nodes[node].kind->is_parton; ++step) {
      if (merge(step).nodes[0] != node && merge(step).nodes[1] != node) continue;
      const double scale = step == end ? point.central[beam] : smaller(std::sqrt(distance(step)), point.central[beam]);
      if (reached > 0 && scale > reached) {
        point.ratios[beam][point.ratio_counts[beam]++] = {flavour_of(node), fraction * merge(step).fraction, fraction,
                                                          reached, scale};
      }
      fraction *= merge(step).fraction;
      reached = larger(reached, scale);
      node = merge(step).result;
    }
  }

  /// A leg whose first vertex makes no jet of it never becomes one.
  KOKKOS_INLINE_FUNCTION void find_jet_scales(ClusteredPoint& point) const {
    constexpr double never = 1e300;
    for (int leg = 2; leg < index_.legs; ++leg) point.jet_scales[leg - 2] = 0;
    for (int step = 0; step <= last_; ++step) {
      for (int side = 0; side < 2; ++side) {
        const JetLines::Node& node = lines_.nodes[step == last_ ? merge(step).result : merge(step).nodes[side]];
        bool is_jet = lines_.is_jet_vertex(step) && node.is_all_jets;
        for (const int leg : node.legs) {
          if (leg < 2) continue;
          is_jet = is_jet && lines_.is_jet(leg);
          double& scale = point.jet_scales[leg - 2];
          if (is_jet || scale == 0) scale = is_jet ? larger(scale, std::sqrt(distance(step))) : never;
        }
      }
    }
    for (int leg = 2; leg < index_.legs; ++leg) {
      if (point.jet_scales[leg - 2] == never) point.jet_scales[leg - 2] = 0;
    }
  }

  const DiagramIndex& index_;
  const Scales& scales_;
  const ClusteringRules& rules_;
  JetLines& lines_;
  int last_;
};

}  // namespace kaon::detail::events
