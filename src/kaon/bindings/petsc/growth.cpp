#include "kaon/bindings/petsc/growth.hpp"

#include <algorithm>
#include <cfloat>
#include <cmath>

namespace kaon::detail::petsc {

bool is_lost_to_rounding(Mat matrix, Vec b, Vec x, double guess_size) {
  constexpr double most_growth = 1e-3 / DBL_EPSILON;
  PetscInt loads_count = 0, unknowns_count = 0;
  check(VecGetLocalSize(b, &loads_count));
  check(VecGetLocalSize(x, &unknowns_count));
  // A least-squares problem has no diagonal to go by.
  if (!on_all_ranks(ranks_of(matrix), loads_count == unknowns_count && has_operation(matrix, MATOP_GET_DIAGONAL)))
    return false;
  Vec diagonal = nullptr;
  check(VecDuplicate(b, &diagonal));
  const Owned<Vec> owner(diagonal);
  check(MatGetDiagonal(matrix, diagonal));
  const std::vector<double> pivots = entries_of(diagonal), loads = entries_of(b), unknowns = entries_of(x);
  // The diagonal carries x into the units of b, and b into those of x. Equations in odd units mislead only the first
  // comparison, and unknowns in odd units only the second, so both must show the growth.
  enum { load, term, first_step, unknown, count };
  double largest[count] = {};
  largest[first_step] = guess_size;
  const auto note = [&](int which, double value) { largest[which] = std::max(largest[which], std::abs(value)); };
  for (std::size_t row = 0; row < pivots.size(); ++row) {
    note(load, loads[row]);
    note(term, pivots[row] * unknowns[row]);
    if (pivots[row] == 0) continue;
    note(first_step, loads[row] / pivots[row]);
    note(unknown, unknowns[row]);
  }
  MPI_Allreduce(MPI_IN_PLACE, largest, count, MPI_DOUBLE, MPI_MAX, ranks_of(matrix));
  return largest[term] > most_growth * largest[load] && largest[unknown] > most_growth * largest[first_step];
}

}  // namespace kaon::detail::petsc
