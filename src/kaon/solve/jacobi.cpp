#include "kaon/solve/jacobi.hpp"

#include "kaon/core/access.hpp"
#include "kaon/sparse/matrix_properties.hpp"

namespace kaon {
namespace {

std::optional<Jacobi::DiagonalEntry> find_nonpositive(Context& context, const Vector& diagonal) {
  const Partition& rows = diagonal.partition();
  const GlobalIndex first_row = rows.owned().begin;
  const double* values = diagonal.data();
  const GlobalIndex found = context.communicator().min(reduce_each<Kokkos::Min<GlobalIndex>>(
      context, {"kaon::jacobi::check", 8.0 * rows.local_size()}, rows.local_size(),
      KOKKOS_LAMBDA(LocalIndex row, GlobalIndex & first) {
        if (values[row] <= 0 && first_row + row < first) first = first_row + row;
      }));
  if (found >= rows.global_size()) return std::nullopt;
  double value =
      rows.owned().contains(found) ? download(context, part_of(diagonal.owned(), found - first_row, 1))[0] : 0;
  context.communicator().broadcast(value, rows.owner(found));
  return Jacobi::DiagonalEntry{found, value};
}

void invert(Context& context, const Vector& diagonal) {
  double* values = diagonal.data();
  launch(
      context, {"kaon::jacobi::invert"}, Access().updates(diagonal), diagonal.local_size(),
      KOKKOS_LAMBDA(LocalIndex row) { values[row] = values[row] != 0 ? 1 / values[row] : 0; });
}

}  // namespace

Jacobi::Jacobi(Context& context, const Matrix& matrix)
    : inverse_diagonal_(diagonal(context, matrix)), first_nonpositive_(find_nonpositive(context, inverse_diagonal_)) {
  invert(context, inverse_diagonal_);
}

}  // namespace kaon
