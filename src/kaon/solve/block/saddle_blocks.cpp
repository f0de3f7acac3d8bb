#include "kaon/solve/block/saddle_blocks.hpp"

#include "kaon/core/access.hpp"
#include "kaon/core/comm/sum_over_ranks.hpp"
#include "kaon/solve/approximate_inverse.hpp"
#include "kaon/solve/automatic/inspection.hpp"
#include "kaon/solve/block/fields.hpp"
#include "kaon/solve/block/hint_check.hpp"
#include "kaon/sparse/formats/csr.hpp"
#include "kaon/sparse/formats/matrix_properties.hpp"

namespace kaon::detail {
namespace {

constexpr const char* split_label = "kaon::block::split";
/// A row that only fixes its unknown, as a pinned pressure's does, may have any sign, and counts as primal.
constexpr double primal_row = 0, multiplier_row = 1, fixed_row = 2;

Vector roles_by_diagonal(Context& context, const Matrix& matrix) {
  Vector roles = diagonal(context, matrix);
  double* role = roles.owned_to_write().data();
  const Sums<1> signs = sum_over_ranks<1>(
      context, {split_label}, roles.local_size(),
      KOKKOS_LAMBDA(LocalIndex row, Sums<1> & sums) { sums[0] += (role[row] > 0) - (role[row] < 0); });
  const double primal_sign = signs[0] < 0 ? -1 : 1;
  const RowPointers rows = matrix.local();
  for_each(
      context, {split_label}, roles.local_size(), KOKKOS_LAMBDA(LocalIndex row) {
        bool is_coupled = false;
        for (LocalIndex entry = rows.offsets[row]; entry < rows.offsets[row + 1] && !is_coupled; ++entry)
          is_coupled = rows.columns[entry] != row && rows.values[entry] != 0;
        role[row] = !is_coupled && role[row] != 0 ? fixed_row
                    : primal_sign * role[row] > 0 ? primal_row
                                                  : multiplier_row;
      });
  return roles;
}

/// A bit for each field of multipliers: those in which most rows look like one. If the signs tell nothing, as in
/// [A B^T; -B C], it is the smallest field.
unsigned multiplier_fields(Context& context, const Vector& fields, const Vector& roles) {
  const FieldCounts all = count_by_field(context, fields);
  const FieldCounts primal = count_by_field(context, fields, &roles, primal_row);
  const FieldCounts multipliers = count_by_field(context, fields, &roles, multiplier_row);
  unsigned chosen = 0;
  std::size_t smallest = 0;
  for (std::size_t field = 0; field < all.size(); ++field) {
    if (multipliers[field] > primal[field]) chosen |= 1U << field;
    if (all[field] > 0 && (all[smallest] == 0 || all[field] <= all[smallest])) smallest = field;
  }
  return chosen != 0 ? chosen : 1U << smallest;
}

}  // namespace

SaddleSplit split_saddle_point(Context& context, const Matrix& matrix, const MultigridHints& hints) {
  const Vector roles = roles_by_diagonal(context, matrix);
  const unsigned chosen = hints.fields ? multiplier_fields(context, *hints.fields, roles) : 0;
  const double* field = hints.fields ? hints.fields->data() : nullptr;
  double* role = roles.data();
  launch(
      context, {split_label}, Access().updates(roles), roles.local_size(), KOKKOS_LAMBDA(LocalIndex row) {
        const bool is_chosen =
            field != nullptr ? (chosen >> static_cast<int>(field[row]) & 1) != 0 : role[row] == multiplier_row;
        role[row] = is_chosen && role[row] != fixed_row ? multiplier_row : primal_row;
      });
  SaddleSplit split{{context, roles, primal_row}, {context, roles, multiplier_row}};
  if (split.primal.partition().global_size() == 0 || split.multipliers.partition().global_size() == 0) {
    throw Unsuitable(
        StopReason::zero_pivot,
        "A block preconditioner needs two kinds of unknowns, and neither the diagonal nor `fields` shows them.");
  }
  return split;
}

SaddleBlocks::SaddleBlocks(Context& context, const Matrix& matrix, const SaddleSplit& split)
    : primal(split.primal.block_of(matrix, split.primal)),
      upper(split.primal.block_of(matrix, split.multipliers)),
      lower(split.multipliers.block_of(matrix, split.primal)),
      corner(split.multipliers.block_of(matrix, split.multipliers)),
      traits(inspect(context, primal)),
      inverse_diagonal(reciprocals(context, diagonal(context, primal))),
      is_elliptic(annihilates_constants(context, primal)) {
  if (traits.has_zero_on_diagonal) {
    throw Unsuitable(StopReason::zero_pivot,
                     "A block preconditioner cannot divide by the zeros on the primal fields' diagonal.");
  }
}

}  // namespace kaon::detail
