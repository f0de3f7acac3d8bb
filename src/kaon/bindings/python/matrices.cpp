#include "kaon/bindings/python/matrices.hpp"

#include <cmath>

#include "kaon/bindings/python/device_arrays.hpp"
#include "kaon/solve/block/given_hints.hpp"
#include "kaon/sparse/device_crs.hpp"

namespace kaon::detail::python {
namespace {

template <class T>
auto device_view_of(Context& context, const Array<T>& array, Lifetime lifetime) {
  return lifetime == Lifetime::lasting ? copy_on_device(context, array) : borrow_on_device(context, array);
}

template <class Index>
DeviceView<Index> indices_of(Context& context, const Indices& indices, Lifetime lifetime) {
  if (const auto* same = std::get_if<Array<const Index>>(&indices)) return device_view_of(context, *same, lifetime);
  using Other = std::conditional_t<std::is_same_v<Index, LocalIndex>, GlobalIndex, LocalIndex>;
  return indices_as<Index>(context, borrow_on_device(context, std::get<Array<const Other>>(indices)));
}

Partition partition_of(Context& context, const SparseRows& rows) {
  const std::size_t offsets = std::visit([](const auto& array) { return array.size; }, std::get<0>(rows));
  const Communicator& ranks = context.communicator();
  const auto entries = static_cast<double>(std::get<2>(rows).size);
  require_local_indices("entries", ranks.max(entries), ranks.sum(entries));
  return Partition::with_directory(ranks, static_cast<GlobalIndex>(offsets) - 1);
}

template <class Column>
RowStorage<Column, DeviceView> storage_of(Context& context, const SparseRows& rows, Lifetime lifetime) {
  RowStorage<Column, DeviceView> storage;
  context.communicator().agree([&] {
    storage = {indices_of<LocalIndex>(context, std::get<0>(rows), lifetime),
               indices_of<Column>(context, std::get<1>(rows), lifetime),
               device_view_of(context, std::get<2>(rows), lifetime)};
  });
  return storage;
}

Vector vector_of(Context& context, const Numbers& numbers, std::string_view name, Lifetime lifetime) {
  DeviceView<double> values;
  context.communicator().agree([&] { values = device_view_of(context, numbers, lifetime); });
  Vector vector(Partition::with_directory(context.communicator(), static_cast<GlobalIndex>(numbers.size)), values);
  require_finite_entries(context, vector, name);
  return vector;
}

std::vector<Vector> columns_of(Context& context, const std::vector<Numbers>& columns, std::string_view name) {
  std::vector<Vector> vectors;
  for (const Numbers& column : columns) vectors.push_back(vector_of(context, column, name, Lifetime::lasting));
  return vectors;
}

}  // namespace

void require_finite_entries(Context& context, const Vector& vector, std::string_view name) {
  if (!std::isfinite(largest_magnitude(context, vector))) fail("{} has an entry that is not finite", name);
}

ComplexMatrix square_matrix_of(Context& context, const SparseRows& rows, Lifetime lifetime) {
  const Partition own = partition_of(context, rows);
  const bool is_alone = context.communicator().size() == 1;
  if (own.global_size() != std::get<4>(rows)) {
    fail("the matrix must be square, but has {} rows{} and {} columns", own.global_size(),
         is_alone ? "" : " over all ranks, each of which must give only its own,", std::get<4>(rows));
  }
  if (own.global_size() == 0) fail("the matrix has no rows");
  const Matrix real = is_alone ? matrix_on_one_rank(context, own, storage_of<LocalIndex>(context, rows, lifetime))
                               : Matrix(context, own, own, storage_of<GlobalIndex>(context, rows, lifetime));
  const std::optional<Numbers>& imaginary = std::get<3>(rows);
  if (!imaginary) return {real};
  return {real, real.with_values(vector_of(context, *imaginary, "the matrix", lifetime).owned_to_write())};
}

MultigridHints hints_of(Context& context, const Hints& given, const Partition& rows) {
  const auto& [block_size, near_null_space, coordinates, fields, gradient] = given;
  MultigridHints hints{block_size, columns_of(context, near_null_space, "near_null_space")};
  hints.coordinates = columns_of(context, coordinates, "coordinates");
  if (!fields.empty()) hints.fields = columns_of(context, fields, "fields")[0];
  if (gradient) {
    const Partition& nodes = hints.coordinates.at(0).partition();
    if (nodes.global_size() != std::get<4>(*gradient))
      fail("the gradient has {} columns, but {} nodes have coordinates", std::get<4>(*gradient), nodes.global_size());
    const Partition edges = partition_of(context, *gradient);
    hints.gradient.emplace(context, edges, nodes, storage_of<GlobalIndex>(context, *gradient, Lifetime::lasting));
  }
  return resolve_given_hints(context, rows, std::move(hints));
}

}  // namespace kaon::detail::python
