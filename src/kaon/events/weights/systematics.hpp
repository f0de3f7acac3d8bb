#pragma once

// An event's weight for other scales and parton densities. With the n couplings of its hard process, its emissions at
// the scales q_e, and each beam's partons (x_i, q_i) from the hadron to the hard process, it goes with
//
//   alpha_s(mu_R)^n  prod_e alpha_s(q_e)  prod_beams [ f(x_last, mu_F) prod_i f(x_i, q_i) / f(x_(i+1), q_i) ].
//
// Source: MadGraph 3.5.7, get_lo_wgt in systematics.py.

#include "kaon/events/pdf/parton_densities.hpp"
#include "kaon/events/unweighting/kept_point.hpp"
#include "kaon/events/weights/variations.hpp"

namespace kaon::detail::events {

class Systematics {
 public:
  /// `has_fixed_coupling` keeps the run's strong coupling for all members.
  Systematics(Context& context, const RunSetup& setup, const Variations& variations, bool has_fixed_coupling);

  /// The factors on the events' weights, as [event][variation]. Nothing here communicates.
  std::vector<double> factors(std::span<const KeptPoint> points, const std::vector<ScaleHistory>& histories) const;

  struct Member {
    PdfTable pdf;
    CouplingTable coupling;
  };

  /// Consecutive variations that differ only in the members' densities.
  struct Bundle {
    int first;
    int count;
    /// As bundled_values(), or null for one variation alone.
    const double* values;
  };

 private:
  Context& context_;
  const RunSetup& setup_;
  std::vector<PartonDensities> densities_;
  DeviceView<Member> members_;
  /// The run's own comes last.
  DeviceView<Variation> variations_;
  std::vector<DeviceView<double>> bundled_values_;
  DeviceView<Bundle> bundles_;
};

}  // namespace kaon::detail::events
