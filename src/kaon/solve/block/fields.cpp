#include "kaon/solve/block/fields.hpp"

#include <algorithm>

#include "kaon/core/comm/sum_over_ranks.hpp"
#include "kaon/solve/interface/input_checks.hpp"
#include "kaon/sparse/formats/csr.hpp"

namespace kaon::detail {
namespace {

constexpr const char* fields_label = "kaon::hints::fields";
constexpr int most_fields = MultigridHints::most_modes;

}  // namespace

void require_valid_fields(Context& context, const Vector& fields, const Partition& rows) {
  const Communicator& ranks = context.communicator();
  if (!same_rows(ranks, fields.partition(), rows)) {
    fail("`fields`, of length {}, is not shared out like the matrix's {} rows", fields.partition().global_size(),
         rows.global_size());
  }
  const double* field = fields.data();
  const auto first_bad = reduce_each<Kokkos::Min<LocalIndex>>(
      context, {fields_label}, fields.local_size(), KOKKOS_LAMBDA(LocalIndex row, LocalIndex & first) {
        const bool is_good = field[row] >= 0 && field[row] < most_fields && field[row] == floor(field[row]);
        if (!is_good && row < first) first = row;
      });
  ranks.agree([&] {
    if (first_bad >= fields.local_size()) return;
    fail("`fields` must be whole numbers from 0 to {}, but row {} has {}", most_fields - 1,
         rows.owned().begin + first_bad + 1, download(context, part_of(fields.owned(), first_bad, 1))[0]);
  });
}

FieldCounts count_by_field(Context& context, const Vector& fields, const Vector* labels, double chosen) {
  const double* field = fields.data();
  const double* label = labels != nullptr ? labels->data() : nullptr;
  const Sums<most_fields> totals = sum_over_ranks<most_fields>(
      context, {fields_label}, fields.local_size(), KOKKOS_LAMBDA(LocalIndex row, Sums<most_fields> & sums) {
        const double counted = label == nullptr || label[row] == chosen ? field[row] : -1;
        for (int number = 0; number < most_fields; ++number) sums[number] += counted == number ? 1 : 0;
      });
  FieldCounts counts;
  std::ranges::copy(totals.value, counts.begin());
  return counts;
}

int components_of_nodes(Context& context, const Vector& fields) {
  const FieldCounts counts = count_by_field(context, fields);
  const auto components = static_cast<int>(most_fields - std::ranges::count(counts, 0.0));
  const GlobalIndex rows = fields.partition().global_size(), first = fields.partition().owned().begin;
  if (components < 2 || rows % components != 0) return 0;
  const double* field = fields.data();
  const Sums<2> misplaced = sum_over_ranks<2>(
      context, {fields_label}, fields.local_size(), KOKKOS_LAMBDA(LocalIndex row, Sums<2> & sums) {
        const auto component = static_cast<GlobalIndex>(field[row]);
        sums[0] += component != (first + row) % components ? 1 : 0;
        sums[1] += component != (first + row) / (rows / components) ? 1 : 0;
      });
  return misplaced[0] == 0 || misplaced[1] == 0 ? components : 0;
}

Matrix within_fields(Context& context, const Matrix& matrix, const Vector& fields) {
  const Vector with_neighbours = with_ghosts(context, fields, matrix.halo());
  const double* field = with_neighbours.data();
  const RowPointers rows = matrix.local();
  const Kernel kernel{fields_label, 12.0 * matrix.local_entries()};
  const auto length_of = KOKKOS_LAMBDA(LocalIndex row) {
    LocalIndex length = 0;
    for (LocalIndex entry = rows.offsets[row]; entry < rows.offsets[row + 1]; ++entry)
      length += field[rows.columns[entry]] == field[row] ? 1 : 0;
    return length;
  };
  const LocalRows kept = allocate_rows(context, kernel, matrix.local_rows(), length_of);
  for_each(
      context, kernel, matrix.local_rows(), KOKKOS_LAMBDA(LocalIndex row) {
        for (LocalIndex entry = rows.offsets[row], place = kept.offsets(row); entry < rows.offsets[row + 1]; ++entry) {
          if (field[rows.columns[entry]] != field[row]) continue;
          kept.columns(place) = rows.columns[entry];
          kept.values(place++) = rows.values[entry];
        }
      });
  return {context, matrix.row_partition(), matrix.column_partition(), kept, matrix.numbering()};
}

}  // namespace kaon::detail
