#include "kaon/events/run/extrapolated_share.hpp"

#include <algorithm>
#include <cfloat>

#include "kaon/core/launch.hpp"
#include "kaon/events/cuts/kinematic_bounds.hpp"
#include "kaon/events/pdf/table_ranges.hpp"

namespace kaon::detail::events {
namespace {

/// A smaller share is lost in the error of the integral, however wrong the extrapolation.
constexpr double least_share = 1e-3;

/// The sums of weights: over all points, and over those that leave each table.
enum WeightSum { total, beyond_pdf_scales, below_pdf_fractions, beyond_coupling_scales, sum_count };

/// The ranges in which the dynamic scale and log x are covered.
struct TableCoverage {
  ScaleRange pdf;
  ScaleRange coupling;
  double least_log_x = -unbounded;
};

KAON_INLINE bool holds(const ScaleRange& range, double scale) { return scale >= range.least && scale <= range.most; }

/// A fixed scale was checked when the run was set up.
TableCoverage covered_by_tables(const RunSetup& setup) {
  TableCoverage coverage;
  if (setup.scales.renormalisation == 0) coverage.coupling = coupling_range(setup.coupling, setup.groups[0].process);
  for (const int beam : {0, 1}) {
    if (setup.beams.hadron[beam] == 0) continue;
    if (setup.scales.factorisation[beam] == 0) coverage.pdf = pdf_range(*setup.pdf);
    coverage.least_log_x = std::log(setup.pdf->least_x());
  }
  return coverage;
}

/// False if masses and cuts keep all of the group's points within the tables.
bool may_leave(const TableCoverage& coverage, const RunSetup& setup, const SubprocessGroup& group) {
  if (setup.scales.clustering.is_needed) return true;
  const KinematicBounds bounds(group);
  const DynamicScale choice = setup.scales.dynamic;
  // No dynamic scale is above the partons' energy, or below this sum.
  double sum = 0;
  for (int index = 0; index < group.outgoing(); ++index) {
    sum += std::hypot(bounds.least_transverse(1U << index),
                      choice == DynamicScale::transverse_energy ? 0 : group.outgoing(index).mass);
  }
  const double factor = setup.scales.dynamic_factor * (choice == DynamicScale::half_transverse_mass ? 0.5 : 1);
  const auto is_covered = [&](double scale) { return holds(coverage.pdf, scale) && holds(coverage.coupling, scale); };
  return !is_covered(factor * sum) || !is_covered(factor * std::sqrt(setup.beams.s)) ||
         square(bounds.least_mass(group.all())) < std::exp(coverage.least_log_x) * setup.beams.s;
}

Sums<sum_count> sum_weights(Context& context, const PhaseSpace& space, const Scales& scales,
                            const TableCoverage& coverage, const PointBatch& batch) {
  return sum_each<sum_count>(
      context, {"kaon::events::extrapolated_share", batch.momenta.first(batch.size).bytes(), 8}, batch.size,
      KOKKOS_LAMBDA(LocalIndex slot, Sums<sum_count> & sums) {
        const double weight = batch.magnitudes(slot);
        if (!(weight > 0 && weight <= DBL_MAX)) return;
        const PhaseSpacePoint point = batch.point(space, slot);
        const ClusteredPoint* clustered = batch.clustering_of(slot);
        const double scale = clustered != nullptr ? larger(clustered->central[0], clustered->central[1])
                                                  : scales.dynamic_factor * dynamic_scale(scales.dynamic, space, point);
        const double least_log_x = -std::abs(point.rapidity) - space.largest_rapidity(point.s);
        sums.value[total] += weight;
        if (!holds(coverage.pdf, scale)) sums.value[beyond_pdf_scales] += weight;
        if (least_log_x < coverage.least_log_x) sums.value[below_pdf_fractions] += weight;
        if (!holds(coverage.coupling, clustered != nullptr ? clustered->renormalisation : scale))
          sums.value[beyond_coupling_scales] += weight;
      });
}

/// The share of the integral's magnitude in each sum.
std::array<double, sum_count> measure_shares(Context& context, const RunSetup& setup, const TableCoverage& coverage,
                                             const std::vector<Integrand>& integrands, PointBatch& batch,
                                             const Integration& integration) {
  const Communicator& ranks = context.communicator();
  const double points = std::clamp(static_cast<double>(integration.integral.points) / 50, 4e3, 1e5);
  double whole = 0;
  for (const WeightTotals& group : integration.groups) whole += group.mean(group.magnitude);
  std::array<double, sum_count> shares{};
  for (std::size_t group = 0; group < integrands.size(); ++group) {
    const double part = integration.groups[group].mean(integration.groups[group].magnitude) / whole;
    if (!(part > 0) || !may_leave(coverage, setup, setup.groups[group])) continue;
    const Integrand& integrand = integrands[group];
    const IndexRange mine = even_share(std::llround(part * points) + 100, ranks.rank(), ranks.size());
    std::array<double, sum_count> sums{};
    ranks.agree([&] {
      for (GlobalIndex begin = mine.begin; begin < mine.end; begin += integrand.batch_size()) {
        integrand.evaluate(StreamPurpose::integration,
                           IndexRange{begin, std::min(begin + integrand.batch_size(), mine.end)}, batch);
        const Sums<sum_count> found = sum_weights(context, integrand.space(), setup.scales, coverage, batch);
        for (int sum = 0; sum < sum_count; ++sum) sums[sum] += found.value[sum];
      }
    });
    ranks.reduce_in_place(std::span<double>(sums), MPI_SUM);
    for (int sum = 0; sum < sum_count && sums[total] > 0; ++sum) shares[sum] += part * sums[sum] / sums[total];
  }
  return shares;
}

}  // namespace

void warn_of_extrapolated_points(Context& context, const RunSetup& setup, const std::vector<Integrand>& integrands,
                                 PointBatch& batch, Integration& integration) {
  Integral& integral = integration.integral;
  const auto shares = measure_shares(context, setup, covered_by_tables(setup), integrands, batch, integration);
  const auto matters = [&](WeightSum sum) { return shares[sum] > std::min(least_share, setup.relative_tolerance); };
  const auto extent = [&](WeightSum sum) {
    return fmt::format("for about {:.3g}% of the cross section", std::round(1e4 * shares[sum]) / 100);
  };
  if (matters(beyond_pdf_scales)) {
    integral.warnings.push_back(beyond_pdf_scales_warning(*setup.pdf, extent(beyond_pdf_scales)));
  } else if (matters(beyond_coupling_scales)) {
    integral.warnings.push_back(beyond_coupling_warning(setup.coupling, extent(beyond_coupling_scales)));
  }
  if (matters(below_pdf_fractions)) {
    integral.warnings.push_back(below_pdf_fractions_warning(*setup.pdf, extent(below_pdf_fractions)));
  }
}

}  // namespace kaon::detail::events
