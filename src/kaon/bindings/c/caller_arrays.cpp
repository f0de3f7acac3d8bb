#include "kaon/bindings/c/caller_arrays.hpp"

#include <cfloat>

#include "kaon/core/launch.hpp"

namespace kaon::detail {
namespace {

constexpr const char* arrays_label = "kaon::c::arrange";

template <class T>
T entry_of(Context& context, const DeviceView<const T>& items, std::size_t place) {
  return download(context, part_of(items, place, 1))[0];
}

/// Returns the first row whose number is not finite, or at least the number of rows.
LocalIndex copy_column(Context& context, const DeviceView<const double>& table, int columns, int column,
                       const DeviceView<double>& copy) {
  const auto rows = static_cast<LocalIndex>(copy.size());
  const auto body = KOKKOS_LAMBDA(LocalIndex row, LocalIndex & first) {
    copy(row) = table(GlobalIndex{row} * columns + column);
    if (!(fabs(copy(row)) <= DBL_MAX) && row < first) first = row;
  };
  return reduce_each<Kokkos::Min<LocalIndex>>(context, {arrays_label, 16.0 * rows}, rows, body);
}

// The matrix checks offsets and columns too, but its messages count from 0.

DeviceView<LocalIndex> offsets_from_zero(Context& context, const DeviceView<const LocalIndex>& given, int base) {
  const auto count = static_cast<LocalIndex>(given.size());
  const LocalIndex start = entry_of(context, given, 0);
  if (start != base) fail("the first offset is {}, but indices count from {}", start, base);
  auto offsets = allocate<DeviceView<LocalIndex>>(arrays_label, count);
  const auto body = KOKKOS_LAMBDA(LocalIndex row, LocalIndex & first) {
    offsets(row) = given(row) < base ? 0 : given(row) - base;
    if (row > 0 && given(row) < given(row - 1) && row < first) first = row;
  };
  const LocalIndex fall = reduce_each<Kokkos::Min<LocalIndex>>(context, {arrays_label, 8.0 * count}, count, body);
  if (fall < count)
    fail("the offsets fall from {} to {}", entry_of(context, given, fall - 1), entry_of(context, given, fall));
  return offsets;
}

/// A matrix only reads its global columns, and only while it is made, so those that count from 0 need no copy.
DeviceView<GlobalIndex> columns_from_zero(Context& context, const DeviceView<const GlobalIndex>& given, int base,
                                          GlobalIndex size) {
  const auto count = static_cast<LocalIndex>(given.size());
  auto columns = base == 0 ? DeviceView<GlobalIndex>(const_cast<GlobalIndex*>(given.data()), count)
                           : allocate<DeviceView<GlobalIndex>>(arrays_label, count);
  const auto body = KOKKOS_LAMBDA(LocalIndex entry, LocalIndex & first) {
    const bool is_inside = given(entry) >= base && given(entry) < size + base;
    if (is_inside && base != 0) columns(entry) = given(entry) - base;
    if (!is_inside && entry < first) first = entry;
  };
  const LocalIndex stray = reduce_each<Kokkos::Min<LocalIndex>>(context, {arrays_label, 8.0 * count}, count, body);
  if (stray < count) fail("the column {} is outside {} to {}", entry_of(context, given, stray), base, size + base - 1);
  return columns;
}

}  // namespace

void require_array(const void* items, GlobalIndex size, std::string_view plural) {
  if (items == nullptr && size > 0) fail("the array of {} is missing or too short", plural);
}

void require_base(int base) {
  if (base != 0 && base != 1) fail("indices must count from 0 or 1, not from {}", base);
}

CallerArrays::CallerArrays(Context& context, Memory memory)
    : context_(context), is_reachable_(!on_gpu || memory == Memory::device) {
  if (memory == Memory::device) Kokkos::fence();
}

DeviceView<double> CallerArrays::to_write(double* numbers, GlobalIndex size) const {
  return is_reachable_ ? DeviceView<double>(numbers, size) : allocate<DeviceView<double>>(label, size);
}

void CallerArrays::deliver(const DeviceView<double>& written, double* numbers) const {
  if (!is_reachable_) copy_to_host(context_, HostView<double>(numbers, written.size()), written);
  context_.device().fence();
}

std::vector<DeviceView<double>> CallerArrays::columns_of(const double* table, LocalIndex rows, int columns,
                                                         std::string_view plural, std::string_view name) const {
  const DeviceView<const double> given = to_read(table, GlobalIndex{rows} * columns, plural);
  std::vector<DeviceView<double>> copies;
  GlobalIndex first_bad = INT64_MAX;
  for (int column = 0; column < columns; ++column) {
    copies.push_back(allocate<DeviceView<double>>(label, rows));
    const GlobalIndex row = copy_column(context_, given, columns, column, copies.back());
    if (row < rows) first_bad = std::min(first_bad, row * columns + column);
  }
  if (first_bad < INT64_MAX)
    fail("{} has {} after {} finite numbers", name, entry_of(context_, given, first_bad), first_bad);
  return copies;
}

void CallerArrays::deliver_columns(const std::vector<DeviceView<double>>& columns, double* table) const {
  const auto width = static_cast<GlobalIndex>(columns.size());
  const auto rows = static_cast<LocalIndex>(columns[0].size());
  const DeviceView<double> written = to_write(table, rows * width);
  for (GlobalIndex column = 0; column < width; ++column) {
    const double* numbers = columns[column].data();
    for_each(
        context_, {arrays_label, 16.0 * rows}, rows,
        KOKKOS_LAMBDA(LocalIndex row) { written(row * width + column) = numbers[row]; });
  }
  deliver(written, table);
}

ComplexMatrix CallerArrays::matrix_of(const CallerRows& rows) const {
  const Communicator& ranks = context_.communicator();
  ranks.agree([&] {
    if (rows.count < 0 || rows.count == INT32_MAX) fail("the number of rows is {}", rows.count);
    require_base(rows.base);
  });
  const Partition partition = Partition::with_directory(ranks, rows.count);
  GlobalRows storage;
  DeviceView<const GlobalIndex> columns;
  std::vector<DeviceView<double>> parts;
  ranks.agree([&] {
    storage.offsets = rows.count == 0
                          ? DeviceView<LocalIndex>(std::string(label), 1)
                          : offsets_from_zero(context_, to_read(rows.offsets, rows.count + 1, "offsets"), rows.base);
    const LocalIndex entries = entry_of<LocalIndex>(context_, storage.offsets, rows.count);
    columns = to_read(rows.columns, entries, "columns");
    storage.columns = columns_from_zero(context_, columns, rows.base, partition.global_size());
    parts = columns_of(rows.values, entries, static_cast<int>(rows.scalar), "values", "the array of values");
    storage.values = parts[0];
  });
  const Matrix pattern(context_, partition, partition, storage);
  // The columns may be the caller's, who is free to change them once this returns.
  context_.device().fence();
  return with_parts(pattern, parts);
}

ComplexMatrix with_parts(const Matrix& pattern, const std::vector<DeviceView<double>>& parts) {
  if (parts.size() == 1) return {pattern.with_values(parts[0])};
  return {pattern.with_values(parts[0]), pattern.with_values(parts[1])};
}

ComplexVector with_parts(const Partition& rows, const std::vector<DeviceView<double>>& parts) {
  if (parts.size() == 1) return {{rows, parts[0]}};
  return {{rows, parts[0]}, Vector(rows, parts[1])};
}

}  // namespace kaon::detail
