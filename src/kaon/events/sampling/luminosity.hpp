#pragma once

#include "kaon/events/pdf/parton_tables.hpp"
#include "kaon/events/phase_space/phase_space.hpp"
#include "kaon/events/scales/clustered_point.hpp"
#include "kaon/events/scales/dynamic_scale.hpp"

namespace kaon::detail::events {

/// The partons whose densities weigh a subprocess, by leg. A beam that is no hadron has parton 0, of density 1.
struct PartonPair {
  int partons[2] = {};
  bool is_mirrored = false;
  /// As Beams::hadron, by leg.
  std::int8_t hadrons[2] = {};
  /// Each leg's PDG code if it is a quark or a photon, and otherwise the gluon's.
  std::int8_t codes[most_legs] = {};

  /// The PDG code for a DensityRatio::flavour.
  KAON_INLINE int code_of(int flavour) const {
    return flavour == 0 ? 21 : flavour > 0 ? codes[flavour - 1] : -codes[-flavour - 1];
  }
};

/// The place among a hadron's densities for a PDG code. `hadron` is -1 for an antiproton.
KAON_INLINE int parton_in(int hadron, int code) {
  return parton_of(code < -6 ? -code : code > 6 ? code : hadron * code);
}

/// What sets a point's scales and parton densities, in device memory.
struct Luminosity {
  Scales scales;
  CouplingTable coupling;
  PdfTable pdf;
  const PartonPair* subprocesses = nullptr;
  int subprocess_count = 0;
  /// For each leg, a bit for each parton that some subprocess needs.
  std::uint32_t partons[2] = {};
};

/// The scales and parton densities of one point, with the factors of matching.
class PointLuminosity {
 public:
  /// `clustered` is null unless the run clusters its points. If it is not, it must have passed.
  KOKKOS_INLINE_FUNCTION PointLuminosity(const Luminosity& luminosity, const PhaseSpace& space,
                                         const PhaseSpacePoint& point, const ClusteredPoint* clustered)
      : luminosity_(luminosity), clustered_(clustered) {
    const Scales& scales = luminosity.scales;
    const double dynamic =
        clustered != nullptr ? 0 : scales.dynamic_factor * dynamic_scale(scales.dynamic, space, point);
    const auto fixed_or_dynamic = [&](double fixed) { return fixed > 0 ? fixed : dynamic; };
    renormalisation_ = clustered != nullptr ? clustered->renormalisation : fixed_or_dynamic(scales.renormalisation);
    alpha_s_ = luminosity.coupling.at(2 * std::log(renormalisation_));
    const double reach = space.beams.hadrons > 0 ? space.largest_rapidity(point.s) : 0;
    for (int beam = 0; beam < 2; ++beam) {
      factorisation_[beam] =
          clustered != nullptr ? clustered->factorisation[beam] : fixed_or_dynamic(scales.factorisation[beam]);
      densities_[beam][0] = 1;
      if (space.beams.hadron[beam] != 0 || space.beams.hadrons == 0)
        scale_ = larger(scale_, clustered != nullptr ? clustered->central[beam] : factorisation_[beam]);
      if (space.beams.hadron[beam] == 0) continue;
      log_x_[beam] = smaller((beam == 0 ? point.rapidity : -point.rapidity) - reach, 0);
      luminosity.pdf.at(log_x_[beam], 2 * std::log(factorisation_[beam]), luminosity.partons[beam], densities_[beam]);
    }
    if (clustered != nullptr) add_matching();
  }

  KAON_INLINE double alpha_s() const { return alpha_s_; }
  KAON_INLINE double renormalisation() const { return renormalisation_; }
  KAON_INLINE double factorisation(int beam) const { return factorisation_[beam]; }
  KAON_INLINE double x(int beam) const { return std::exp(log_x_[beam]); }
  /// The larger factorisation scale of the hard process, from which a shower starts.
  KAON_INLINE double scale() const { return scale_; }

  /// The parton luminosity x1 f1 x2 f2 of one subprocess, times those factors. Some sets let it be negative.
  KAON_INLINE double of(int subprocess) const {
    const PartonPair& pair = luminosity_.subprocesses[subprocess];
    double product = emissions_ * densities_[0][pair.partons[0]] * densities_[1][pair.partons[1]];
    for (int beam = 0; beam < 2 && clustered_ != nullptr; ++beam) {
      for (int step = 0; step < clustered_->ratio_counts[beam]; ++step)
        product *=
            ratios_[beam][step][parton_in(pair.hadrons[beam], pair.code_of(clustered_->ratios[beam][step].flavour))];
    }
    return product;
  }

  /// The sum of its magnitude over all subprocesses.
  KAON_INLINE double magnitude() const {
    double sum = 0;
    for (int subprocess = 0; subprocess < luminosity_.subprocess_count; ++subprocess) sum += std::abs(of(subprocess));
    return sum;
  }

 private:
  KOKKOS_INLINE_FUNCTION void add_matching() {
    for (int emission = 0; emission < clustered_->emissions; ++emission) {
      const double scale = luminosity_.scales.clustering.emission_factor * clustered_->emission_scales[emission];
      emissions_ *= luminosity_.coupling.at(2 * std::log(scale)) / alpha_s_;
    }
    constexpr std::uint32_t gluon = 1U << parton_of(21), quarks = ((1U << parton_of(22)) - 1) ^ gluon;
    for (int beam = 0; beam < 2; ++beam) {
      for (int step = 0; step < clustered_->ratio_counts[beam]; ++step) {
        const DensityRatio& ratio = clustered_->ratios[beam][step];
        const std::uint32_t partons = ratio.flavour == 0 ? gluon : quarks;
        const double log_x = log_x_[beam] + std::log(ratio.fraction);
        double below[parton_count];
        double* above = ratios_[beam][step];
        luminosity_.pdf.at(log_x, 2 * std::log(ratio.from), partons, below);
        luminosity_.pdf.at(log_x, 2 * std::log(ratio.to), partons, above);
        // A heavy quark has no density below its mass, and such a history no weight.
        const double least = 1e-10 * std::exp(log_x);
        for (int parton = 0; parton < parton_count; ++parton)
          above[parton] = has_bit(partons, parton) && below[parton] >= least ? above[parton] / below[parton] : 0;
      }
    }
  }

  const Luminosity& luminosity_;
  const ClusteredPoint* clustered_;
  double renormalisation_;
  double factorisation_[2];
  double log_x_[2] = {};
  double alpha_s_;
  double scale_ = 0;
  double emissions_ = 1;
  double densities_[2][parton_count];
  double ratios_[2][most_emissions][parton_count];
};

}  // namespace kaon::detail::events
