#include "kaon/solve/amg/level_scales.hpp"

#include "kaon/sparse/formats/csr.hpp"

namespace kaon::detail::amg {
namespace {

constexpr const char* scales_label = "kaon::amg::scales";
/// A coarse diagonal entry below this share of its uncancelled size counts as zero.
constexpr double rounding_share = 1e-13;

/// What one pass finds in the rows. Each member is a maximum, and stands for "any" where it is 0 or 1.
struct RowFindings {
  enum { bound, factor, positive, negative, nonzero_sum, unlike_m_matrix, count };
  double most[count] = {};

  KOKKOS_FORCEINLINE_FUNCTION void note(int which, double value) {
    most[which] = value > most[which] ? value : most[which];
  }
};

struct FindScales {
  using value_type = RowFindings;

  RowPointers rows;
  /// May be null.
  const double* uncancelled;
  double* factors;

  KOKKOS_INLINE_FUNCTION void join(backend::Joined<RowFindings>& all, const backend::Joined<RowFindings>& part) const {
    for (int which = 0; which < RowFindings::count; ++which) {
      if (part.most[which] > all.most[which]) all.most[which] = part.most[which];
    }
  }

  KOKKOS_INLINE_FUNCTION void operator()(LocalIndex row, RowFindings& found) const {
    double diagonal = 0, total = 0, sum = 0;
    rows.for_each_entry(row, [&](LocalIndex column, double value) {
      diagonal += column == row ? value : 0;
      total += fabs(value);
      sum += value;
    });
    const bool counts = fabs(diagonal) > (uncancelled != nullptr ? rounding_share * uncancelled[row] : 0);
    const double factor = factors[row] = counts ? 1 / sqrt(fabs(diagonal)) : 0;
    // `aligned` is twice the sum of the off-diagonal magnitudes that have the diagonal's sign.
    const double excess = diagonal > 0 ? sum : -sum, aligned = total + excess - 2 * fabs(diagonal);
    found.note(RowFindings::bound, total * factor * factor);
    found.note(RowFindings::factor, factor);
    found.note(RowFindings::positive, counts && diagonal > 0 ? 1 : 0);
    found.note(RowFindings::negative, counts && diagonal < 0 ? 1 : 0);
    found.note(RowFindings::nonzero_sum, counts && fabs(sum) > rounding_share * total ? 1 : 0);
    found.note(RowFindings::unlike_m_matrix,
               !counts || aligned > rounding_share * total || excess < -1e-6 * total ? 1 : 0);
  }
};

LevelScales scales_of(Context& context, const Matrix& matrix, const std::optional<Vector>& uncancelled) {
  const Vector factors(scales_label, matrix.row_partition());
  RowFindings found;
  {
    const KernelTimer timer(context, context.device(), {scales_label, 12.0 * matrix.local_entries()});
    Kokkos::parallel_reduce(scales_label, Kokkos::RangePolicy<Device>(context.device(), 0, matrix.local_rows()),
                            FindScales{matrix.local(), uncancelled ? uncancelled->data() : nullptr, factors.data()},
                            found);
  }
  context.communicator().reduce_in_place(std::span<double>(found.most), MPI_MAX);
  return {.factors = factors,
          .spectral_bound = found.most[RowFindings::bound],
          .has_positive = found.most[RowFindings::positive] > 0,
          .has_negative = found.most[RowFindings::negative] > 0,
          .has_zero_row_sums = found.most[RowFindings::nonzero_sum] == 0,
          .is_m_matrix = found.most[RowFindings::unlike_m_matrix] == 0,
          .largest_factor = found.most[RowFindings::factor],
          .uncancelled = uncancelled};
}

/// Sets the diagonal so that each row adds up to zero, where it nearly does. A row with very many entries gathers
/// rounding errors in the Galerkin product, which would pass for a small eigenvalue, of either sign, in place of the
/// constant's zero. A larger row sum is real: the prolongator has left out some rows there.
void restore_zero_row_sums(Context& context, const Matrix& coarse, const Vector& uncancelled) {
  const LocalRows& rows = coarse.local();
  const double* sizes = uncancelled.data();
  for_each(
      context, {scales_label, 12.0 * coarse.local_entries()}, coarse.local_rows(), KOKKOS_LAMBDA(LocalIndex row) {
        double others = 0;
        LocalIndex diagonal = -1;
        for (LocalIndex entry = rows.offsets(row); entry < rows.offsets(row + 1); ++entry) {
          diagonal = rows.columns(entry) == row ? entry : diagonal;
          others += rows.columns(entry) == row ? 0 : rows.values(entry);
        }
        if (diagonal >= 0 && fabs(rows.values(diagonal) + others) <= 1e-10 * sizes[row])
          rows.values(diagonal) = -others;
      });
}

}  // namespace

LevelScales finest_scales(Context& context, const Matrix& matrix) { return scales_of(context, matrix, std::nullopt); }

LevelScales coarse_scales(Context& context, const Matrix& coarse, const Transfer& transfer, const LevelScales& fine) {
  const bool is_below_finest = !fine.uncancelled;
  const Vector above = with_ghosts(context, fine.uncancelled.value_or(fine.factors), transfer.restriction.halo());
  const double* in = above.data();
  const RowPointers weights = transfer.restriction.local();
  const Vector uncancelled(scales_label, coarse.row_partition());
  double* out = uncancelled.data();
  for_each(
      context, {scales_label, 12.0 * transfer.restriction.local_entries()}, coarse.local_rows(),
      KOKKOS_LAMBDA(LocalIndex row) {
        double terms = 0;
        weights.for_each_entry(row, [&](LocalIndex column, double weight) {
          const double value = in[column];
          terms += weight * weight * (is_below_finest && value > 0 ? 1 / (value * value) : value);
        });
        out[row] = terms;
      });
  if (fine.has_zero_row_sums) restore_zero_row_sums(context, coarse, uncancelled);
  LevelScales scales = scales_of(context, coarse, uncancelled);
  scales.has_zero_row_sums = fine.has_zero_row_sums;
  return scales;
}

}  // namespace kaon::detail::amg
