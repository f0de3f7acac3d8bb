#include "kaon/bindings/petsc/growth.hpp"

#include <algorithm>
#include <cfloat>
#include <cmath>

#include "kaon/bindings/petsc/operator_probes.hpp"

namespace kaon::detail::petsc {
namespace {

/// A row's size carries x into the units of b, and b into those of x. Equations in odd units mislead only the first
/// comparison, and unknowns in odd units only the second, so both must show the growth.
struct Growth {
  bool in_units_of_b, in_units_of_x;
};

Growth growth_of(const std::vector<double>& row_sizes, Vec b, Vec x, double guess_size) {
  constexpr double most_growth = 1e-3 / DBL_EPSILON;
  const std::vector<double> loads = entries_of(b), unknowns = entries_of(x);
  enum { load, term, first_step, unknown, count };
  double largest[count] = {};
  largest[first_step] = guess_size;
  const auto note = [&](int which, double value) { largest[which] = std::max(largest[which], std::abs(value)); };
  for (std::size_t row = 0; row < row_sizes.size(); ++row) {
    note(load, loads[row]);
    note(term, row_sizes[row] * unknowns[row]);
    if (row_sizes[row] == 0) continue;
    note(first_step, loads[row] / row_sizes[row]);
    note(unknown, unknowns[row]);
  }
  MPI_Allreduce(MPI_IN_PLACE, largest, count, MPI_DOUBLE, MPI_MAX, ranks_of(x));
  return {largest[term] > most_growth * largest[load], largest[unknown] > most_growth * largest[first_step]};
}

}  // namespace

bool is_lost_to_rounding(Mat matrix, Vec b, Vec x, double guess_size) {
  PetscInt loads_count = 0, unknowns_count = 0;
  check(VecGetLocalSize(b, &loads_count));
  check(VecGetLocalSize(x, &unknowns_count));
  // A least-squares problem has no unknown for each row.
  if (!on_all_ranks(ranks_of(matrix), loads_count == unknowns_count)) return false;
  // A matrix that is made of others offers a diagonal even if they have none, but it offers no rows.
  if (has_operation(matrix, MATOP_GET_ROW) && has_operation(matrix, MATOP_GET_DIAGONAL)) {
    const Owned<Vec> diagonal = vector_like(b);
    check(MatGetDiagonal(matrix, diagonal.get()));
    const Growth growth = growth_of(entries_of(diagonal.get()), b, x, guess_size);
    return growth.in_units_of_b && growth.in_units_of_x;
  }
  // One product clears a sound solution. Further ones find the sizes of the rows in which it happened to cancel.
  constexpr unsigned most_draws = 8;
  std::vector<double> row_sizes(loads_count);
  for (unsigned draw = 0; draw < most_draws; ++draw) {
    std::ranges::transform(row_sizes, product_with_signs(matrix, draw), row_sizes.begin(),
                           [](double size, double entry) { return std::max(size, std::abs(entry)); });
    const Growth growth = growth_of(row_sizes, b, x, guess_size);
    if (!growth.in_units_of_b) return false;
    if (growth.in_units_of_x) return true;
  }
  return false;
}

}  // namespace kaon::detail::petsc
