#include "kaon/sparse/matrix.hpp"

#include <cfloat>

#include "kaon/core/launch/sorted_sets.hpp"
#include "kaon/sparse/formats/csr.hpp"

namespace kaon {

using namespace detail;

namespace {

template <class Rows>
void check_offsets(Context& context, LocalIndex rows, const Rows& storage) {
  if (storage.offsets.size() != rows + std::size_t{1} || storage.columns.size() != storage.values.size()) {
    fail("{} rows have {} offsets, {} columns and {} values", rows, storage.offsets.size(), storage.columns.size(),
         storage.values.size());
  }
  const LocalIndex* offsets = storage.offsets.data();
  const auto entries = static_cast<GlobalIndex>(storage.values.size());
  const Sums<1> faults = sum_each<1>(
      context, {"kaon::matrix::check_offsets", 4.0 * rows}, rows + 1, KOKKOS_LAMBDA(LocalIndex row, Sums<1> & sums) {
        const bool starts = row > 0 || offsets[0] == 0;
        const bool rises = row < rows ? offsets[row] <= offsets[row + 1] : offsets[row] == entries;
        sums[0] += starts && rises ? 0 : 1;
      });
  if (faults[0] > 0) fail("row offsets must rise from 0 to the number of entries, {}", entries);
}

template <class Rows>
void check_entries(Context& context, const Partition& rows, GlobalIndex columns, const Rows& storage) {
  const auto first_bad = reduce_each<Kokkos::Min<LocalIndex>>(
      context, {"kaon::matrix::check_entries", 16.0 * static_cast<double>(storage.values.size())},
      static_cast<LocalIndex>(storage.values.size()), KOKKOS_LAMBDA(LocalIndex entry, LocalIndex & first) {
        const GlobalIndex column = storage.columns(entry);
        const bool good = column >= 0 && column < columns && fabs(storage.values(entry)) <= DBL_MAX;
        if (!good && entry < first) first = entry;
      });
  if (static_cast<std::size_t>(first_bad) >= storage.values.size()) return;
  const auto offsets = download(context, storage.offsets);
  const GlobalIndex row =
      rows.owned().begin + (std::upper_bound(offsets.begin(), offsets.end(), first_bad) - offsets.begin());
  const GlobalIndex column = download(context, part_of(storage.columns, first_bad, 1))[0];
  if (column < 0 || column >= columns) {
    fail("row {} has column {}, outside 1 to {} (both counted from 1)", row, static_cast<double>(column) + 1, columns);
  }
  fail("the entry in row {}, column {} (counted from 1) is not a finite number", row, column + 1);
}

DeviceView<GlobalIndex> find_ghosts(Context& context, IndexRange owned, const GlobalRows& storage) {
  const auto rows = static_cast<LocalIndex>(storage.offsets.size() - 1);
  const Kernel kernel{"kaon::matrix::find_ghosts", 8.0 * static_cast<double>(storage.columns.size())};
  const auto offsets = allocate<DeviceView<LocalIndex>>("kaon::matrix::ghost_offsets", storage.offsets.size());
  const GlobalIndex count = offsets_from_counts(
      context, kernel, offsets, KOKKOS_LAMBDA(LocalIndex row) {
        LocalIndex outside = 0;
        for (LocalIndex entry = storage.offsets(row); entry < storage.offsets(row + 1); ++entry) {
          outside += storage.columns(entry) < owned.begin || storage.columns(entry) >= owned.end ? 1 : 0;
        }
        return outside;
      });
  const auto found = allocate<DeviceView<GlobalIndex>>("kaon::matrix::ghosts", count);
  for_each(
      context, kernel, rows, KOKKOS_LAMBDA(LocalIndex row) {
        for (LocalIndex entry = storage.offsets(row), next = offsets(row); next < offsets(row + 1); ++entry) {
          const GlobalIndex column = storage.columns(entry);
          if (column < owned.begin || column >= owned.end) found(next++) = column;
        }
      });
  return sorted_set(context, found);
}

DeviceView<LocalIndex> localise_columns(Context& context, IndexRange owned, const DeviceView<const GlobalIndex>& ghosts,
                                        const DeviceView<GlobalIndex>& global) {
  auto local = allocate<DeviceView<LocalIndex>>("kaon::matrix::columns", global.size());
  const GlobalIndex first = owned.begin, count = owned.size();
  for_each(
      context, {"kaon::matrix::localise", 12.0 * static_cast<double>(global.size())},
      static_cast<LocalIndex>(global.size()), KOKKOS_LAMBDA(LocalIndex entry) {
        const GlobalIndex column = global(entry) - first;
        local(entry) =
            static_cast<LocalIndex>(column >= 0 && column < count ? column : count + place_in(ghosts, global(entry)));
      });
  return local;
}

/// Renumbers `columns` as owned ones and then ghosts, and returns the ghosts. Those that no entry uses are dropped.
Addresses renumber(Context& context, const Addressing& addressing, const DeviceView<LocalIndex>& columns,
                   const ColumnNumbering& numbering) {
  const Addresses others = numbering.others;
  if (others.size() == 0) return {};
  const LocalIndex kept = numbering.own, count = numbering.size() - kept;
  const auto entries = static_cast<LocalIndex>(columns.size());
  const Kernel kernel{"kaon::matrix::renumber", 4.0 * entries};
  const DeviceView<LocalIndex> table(std::string(kernel.label), count);
  for_each(
      context, kernel, entries, KOKKOS_LAMBDA(LocalIndex entry) {
        if (columns(entry) >= kept) table(columns(entry) - kept) = 1;
      });
  Addresses ghosts = sorted_set_of(
      context, {kernel.label}, count, KOKKOS_LAMBDA(LocalIndex other) {
        return table(other) != 0 && !addressing.is_own(others(other)) ? others(other) : -1;
      });
  for_each(
      context, {kernel.label}, count, KOKKOS_LAMBDA(LocalIndex other) {
        const GlobalIndex address = others(other);
        table(other) =
            addressing.is_own(address) ? addressing.local(address) : addressing.owned + place_in(ghosts, address);
      });
  for_each(
      context, kernel, entries, KOKKOS_LAMBDA(LocalIndex entry) {
        if (columns(entry) >= kept) columns(entry) = table(columns(entry) - kept);
      });
  return ghosts;
}

}  // namespace

Matrix::Matrix(Context& context, const Partition& rows, const Partition& columns, const LocalRows& storage,
               const ColumnNumbering& numbering, const LocalFailure& failure)
    : rows_(rows), local_(storage) {
  const Communicator& ranks = context.communicator();
  const Addresses ghosts =
      failure.count() > 0 ? Addresses() : renumber(context, {ranks, columns}, storage.columns, numbering);
  GlobalIndex sums[] = {static_cast<GlobalIndex>(storage.values.size()), failure.count()};
  halo_ = std::make_shared<const Halo>(AddressedGhosts{ghosts, sums}, context, columns);
  entries_ = sums[0];
  failure.throw_if_any(ranks, sums[1]);
}

Matrix Matrix::with_values(const DeviceView<double>& values) const {
  if (values.size() != local_.values.size())
    fail("{} values were given for {} entries", values.size(), local_entries());
  Matrix result = *this;
  result.local_.values = values;
  return result;
}

Matrix::Matrix(Context& context, const Partition& rows, const Partition& columns, const GlobalRows& storage)
    : rows_(rows) {
  const Communicator& ranks = context.communicator();
  const auto entries = static_cast<double>(storage.values.size());
  DeviceView<GlobalIndex> ghosts;
  ranks.agree([&] {
    require_local_indices("entries", entries, entries * ranks.size());
    check_offsets(context, rows.local_size(), storage);
    check_entries(context, rows, columns.global_size(), storage);
    if (ranks.size() > 1) ghosts = find_ghosts(context, columns.owned(), storage);
    require_local_indices("columns", static_cast<double>(columns.local_size() + ghosts.size()),
                          static_cast<double>(columns.global_size()));
  });
  entries_ = static_cast<GlobalIndex>(storage.values.size());
  halo_ = std::make_shared<const Halo>(
      AddressedGhosts{addresses_of(context, columns, download(context, ghosts)), {&entries_, 1}}, context, columns);
  local_ = {storage.offsets, localise_columns(context, columns.owned(), ghosts, storage.columns), storage.values};
}

Matrix detail::matrix_on_one_rank(Context& context, const Partition& rows, const LocalRows& storage) {
  check_offsets(context, rows.local_size(), storage);
  check_entries(context, rows, rows.global_size(), storage);
  return {context, rows, rows, storage, {rows.local_size()}};
}

void detail::require_room_for_matrix(const Context& context, std::string_view name, double rows, double entries) {
  const double ranks = context.communicator().size();
  // An entry is at its largest while a file is sorted into rows; a row needs offsets and a solver's vectors.
  const double bytes = std::max(28 * entries + 8 * rows, 22 * entries + 56 * rows) / ranks;
  context.require_memory(fmt::format("{}, with {:.0f} rows and {:.0f} entries,", name, rows, entries), bytes, bytes);
  require_local_indices("rows", rows / ranks, rows);
  require_local_indices("entries", entries / ranks, entries);
}

}  // namespace kaon
