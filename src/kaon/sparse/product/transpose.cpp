// The transpose by a counting sort: count each column's entries, turn the counts into offsets, and move each entry to
// the next free place of its new row. Entries in ghost columns first travel to the ranks that own those columns.

#include "kaon/core/launch/adder.hpp"
#include "kaon/sparse/algebra.hpp"
#include "kaon/sparse/formats/csr.hpp"
#include "kaon/sparse/product/row_messages.hpp"

namespace kaon {

using namespace detail;

namespace {

constexpr const char* transpose_label = "kaon::matrix::transpose";

/// Threads fill a row in an order that differs from run to run, and so would the rounding of sums over it. Most rows
/// are short and nearly in order, which suits an insertion sort. That of a dense column needs Shell's gaps.
void sort_rows(Context& context, const LocalRows& rows) {
  const Kernel kernel{transpose_label, 12.0 * static_cast<double>(rows.values.size())};
  for_each(
      context, kernel, static_cast<LocalIndex>(rows.offsets.size() - 1), KOKKOS_LAMBDA(LocalIndex row) {
        LocalIndex* columns = rows.columns.data() + rows.offsets(row);
        double* values = rows.values.data() + rows.offsets(row);
        const LocalIndex length = rows.offsets(row + 1) - rows.offsets(row);
        LocalIndex gap = 1;
        while (length > 256 && gap < length / 12) gap = 3 * gap + 1;
        for (; gap > 0; gap /= 3) {
          for (LocalIndex entry = gap; entry < length; ++entry) {
            const LocalIndex column = columns[entry];
            const double value = values[entry];
            LocalIndex place = entry;
            for (; place >= gap && columns[place - gap] > column; place -= gap) {
              columns[place] = columns[place - gap];
              values[place] = values[place - gap];
            }
            columns[place] = column;
            values[place] = value;
          }
        }
      });
}

/// The transpose's rows that belong to the matrix's ghosts, whose lengths are in `counts`.
AddressedRows rows_for_others(Context& context, const Matrix& matrix, const DeviceView<LocalIndex>& counts,
                              LocalFailure& failure) {
  const LocalIndex owned = matrix.column_partition().local_size(), ghosts = matrix.halo()->ghost_count();
  AddressedRows rows = allocate_message(context, part_of(counts, owned, ghosts), failure);
  Kokkos::deep_copy(context.device(), part_of(counts, owned, ghosts), part_of(rows.offsets, 0, ghosts));
  const RowPointers source = matrix.local();
  const Adder adder;
  const GlobalIndex first_row = Addressing(context.communicator(), matrix.row_partition()).first_own;
  for_each(
      context, {transpose_label, 4.0 * matrix.local_entries()}, rows.entries.size() > 0 ? matrix.local_rows() : 0,
      KOKKOS_LAMBDA(LocalIndex row) {
        for (LocalIndex entry = source.offsets[row]; entry < source.offsets[row + 1]; ++entry) {
          if (source.columns[entry] >= owned)
            rows.entries(adder.take_next(counts.data() + source.columns[entry])) = {first_row + row,
                                                                                    source.values[entry]};
        }
      });
  return rows;
}

/// Each entry that has arrived gets a column of its own in `numbering`, and the Matrix merges those that are the same.
LocalRows transposed_rows(Context& context, const Matrix& matrix, const AddressedRows& arrived,
                          const DeviceView<LocalIndex>& counts, ColumnNumbering& numbering) {
  const RowPointers source = matrix.local();
  const Adder adder;
  const LocalIndex rows = matrix.column_partition().local_size(), own_columns = numbering.own;
  const DeviceView<LocalIndex> row_of_arrival = matrix.halo()->entries_to_send();
  const auto arrivals = static_cast<LocalIndex>(row_of_arrival.size());
  for_each(
      context, {transpose_label}, arrivals, KOKKOS_LAMBDA(LocalIndex item) {
        adder.take_next(counts.data() + row_of_arrival(item), arrived.offsets(item + 1) - arrived.offsets(item));
      });
  LocalRows result = allocate_own_rows(
      context, {transpose_label}, rows, KOKKOS_LAMBDA(LocalIndex row) { return counts(row); });

  Kokkos::deep_copy(context.device(), part_of(counts, 0, rows), part_of(result.offsets, 0, rows));
  LocalIndex* columns = result.columns.data();
  double* values = result.values.data();
  for_each(
      context, {transpose_label, 24.0 * matrix.local_entries()}, matrix.local_rows(), KOKKOS_LAMBDA(LocalIndex row) {
        for (LocalIndex entry = source.offsets[row]; entry < source.offsets[row + 1]; ++entry) {
          if (source.columns[entry] >= rows) continue;
          const LocalIndex place = adder.take_next(counts.data() + source.columns[entry]);
          columns[place] = row;
          values[place] = source.values[entry];
        }
      });
  const auto others = allocate<DeviceView<GlobalIndex>>(transpose_label, arrived.entries.size());
  for_each(
      context, {transpose_label}, arrivals, KOKKOS_LAMBDA(LocalIndex item) {
        LocalIndex place =
            adder.take_next(counts.data() + row_of_arrival(item), arrived.offsets(item + 1) - arrived.offsets(item));
        for (LocalIndex entry = arrived.offsets(item); entry < arrived.offsets(item + 1); ++entry, ++place) {
          others(entry) = arrived.entries(entry).column;
          columns[place] = own_columns + entry;
          values[place] = arrived.entries(entry).value;
        }
      });
  numbering.others = others;
  return result;
}

}  // namespace

Matrix transpose(Context& context, const Matrix& matrix) {
  const Halo& halo = *matrix.halo();
  const DeviceView<LocalIndex> counts(std::string(transpose_label), matrix.numbering().size());
  const Adder adder;
  const LocalIndex* columns = matrix.local().columns.data();
  for_each(
      context, {transpose_label, 4.0 * matrix.local_entries()}, matrix.local_entries(),
      KOKKOS_LAMBDA(LocalIndex entry) { adder.take_next(counts.data() + columns[entry]); });
  LocalFailure failure;
  AddressedRows arrived;
  if (halo.has_neighbours()) {
    arrived = exchange_rows(context, halo.sources(), rows_for_others(context, matrix, counts, failure),
                            halo.destinations(), failure);
  }
  ColumnNumbering numbering{matrix.local_rows()};
  LocalRows rows;
  failure.attempt([&] { rows = transposed_rows(context, matrix, arrived, counts, numbering); });
  Matrix result(context, matrix.column_partition(), matrix.row_partition(), rows, numbering, failure);
  if (backend::host_threads() > 1) sort_rows(context, rows);
  return result;
}

}  // namespace kaon
