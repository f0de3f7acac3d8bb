// With the free unknowns first, the matrix is [F C; 0 D] for a diagonal D. Given M close to F^-1, its inverse is about
//
//   z_D = D^-1 r_D,   z_F = M (r_F - C z_D).
//
// If F and M are symmetric, CG and MINRES work although the whole is not, provided that they start with r_D = 0: it
// then stays zero, and they see F alone.

#include "kaon/bindings/c/dirichlet_rows.hpp"

#include "kaon/core/access.hpp"
#include "kaon/solve/automatic/attempt.hpp"
#include "kaon/sparse/formats/csr.hpp"
#include "kaon/sparse/product/diagonal_scaling.hpp"

namespace kaon::detail {
namespace {

constexpr const char* dirichlet_label = "kaon::preconditioner::dirichlet";

Matrix couplings_to_fixed(Context& context, const Matrix& matrix, const Vector& is_free) {
  const Vector with_neighbours = with_ghosts(context, is_free, matrix.halo());
  const double* marks = with_neighbours.data();
  const RowPointers rows = matrix.local();
  const auto length_of = KOKKOS_LAMBDA(LocalIndex row) {
    LocalIndex length = 0;
    for (LocalIndex entry = rows.offsets[row]; entry < rows.offsets[row + 1]; ++entry)
      length += marks[row] > marks[rows.columns[entry]] ? 1 : 0;
    return length;
  };
  const LocalRows kept = allocate_rows(context, {dirichlet_label}, matrix.local_rows(), length_of);
  for_each(
      context, {dirichlet_label}, matrix.local_rows(), KOKKOS_LAMBDA(LocalIndex row) {
        for (LocalIndex entry = rows.offsets[row], place = kept.offsets(row); place < kept.offsets(row + 1); ++entry) {
          if (marks[rows.columns[entry]] != 0) continue;
          kept.columns(place) = rows.columns[entry];
          kept.values(place++) = rows.values[entry];
        }
      });
  return {context, matrix.row_partition(), matrix.column_partition(), kept, matrix.numbering()};
}

}  // namespace

std::optional<DirichletRows> DirichletRows::find(Context& context, const Matrix& matrix) {
  constexpr int fixed = 0, signs = 1, logarithms = 2, nonzero = 3, count = 4;
  Vector is_free(dirichlet_label, matrix.row_partition()), diagonal(dirichlet_label, matrix.row_partition());
  double *marks = is_free.data(), *entries = diagonal.data();
  const RowPointers rows = matrix.local();
  const auto tally = KOKKOS_LAMBDA(LocalIndex row, Sums<count> & sums) {
    marks[row] = entries[row] = 0;
    for (LocalIndex entry = rows.offsets[row]; entry < rows.offsets[row + 1]; ++entry) {
      if (rows.columns[entry] == row) entries[row] += rows.values[entry];
      if (rows.columns[entry] != row && rows.values[entry] != 0) marks[row] = 1;
    }
    sums[fixed] += 1 - marks[row];
    if (marks[row] == 0 || entries[row] == 0) return;
    sums[signs] += entries[row] > 0 ? 1 : -1;
    sums[logarithms] += log(fabs(entries[row]));
    sums[nonzero] += 1;
  };
  Sums<count> totals =
      sum_each<count>(context, {dirichlet_label, 12.0 * matrix.local_entries()}, matrix.local_rows(), tally);
  context.communicator().reduce_in_place(std::span<double>(totals.value), MPI_SUM);
  if (totals[fixed] == 0) return std::nullopt;
  const double usual = std::copysign(std::exp(totals[logarithms] / std::max(totals[nonzero], 1.0)), totals[signs]);
  return DirichletRows(context, matrix, std::move(is_free), std::move(diagonal), usual);
}

DirichletRows::DirichletRows(Context& context, const Matrix& matrix, Vector is_free, Vector diagonal,
                             double usual_diagonal)
    : context_(context),
      is_free_(std::move(is_free)),
      diagonal_(std::move(diagonal)),
      usual_diagonal_(usual_diagonal),
      coupling_(context, couplings_to_fixed(context, matrix, is_free_)),
      fixed_values_(coupling_.make_operand(dirichlet_label)),
      free_residual_(dirichlet_label, matrix.row_partition()) {}

Matrix DirichletRows::free_part(const Matrix& matrix) const {
  return isolate_rows(context_, matrix, is_free_, usual_diagonal_);
}

void DirichletRows::apply(ApproximateInverse& free, Method method, const Vector& r, const Vector& z) const {
  const double *marks = is_free_.data(), *entries = diagonal_.data(), *in = r.data();
  double *fixed = fixed_values_.data(), *out = z.data();
  const double usual = usual_diagonal_;
  // CG and MINRES need a definite map, so all rows take the sign of the free ones.
  const bool takes_one_sign = needs_symmetry(method);
  launch(
      context_, {dirichlet_label}, Access().reads(r).reads(is_free_).writes(fixed_values_).writes(z), r.local_size(),
      KOKKOS_LAMBDA(LocalIndex row) {
        fixed[row] = 0;
        out[row] = marks[row] * in[row];
        if (marks[row] != 0) return;
        // A zero for an empty row would hide its residual from a method that preconditions on the left.
        const double pivot = entries[row] != 0 ? entries[row] : usual;
        fixed[row] = in[row] / (takes_one_sign ? copysign(pivot, usual) : pivot);
      });
  coupling_.residual(z, fixed_values_, free_residual_);
  free.apply(free_residual_, z);
  launch(
      context_, {dirichlet_label}, Access().reads(is_free_).updates(z), r.local_size(), KOKKOS_LAMBDA(LocalIndex row) {
        if (marks[row] == 0) out[row] = fixed[row];
      });
}

}  // namespace kaon::detail
