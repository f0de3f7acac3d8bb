// The one file that includes Kokkos Kernels, whose headers are slow to compile.

#include <KokkosKernels_Handle.hpp>
#include <KokkosSparse_CrsMatrix.hpp>
#include <KokkosSparse_spadd.hpp>

#include "kaon/core/launch/sorted_sets.hpp"
#include "kaon/sparse/algebra.hpp"
#include "kaon/sparse/formats/csr.hpp"

namespace kaon {

using namespace detail;

namespace {

constexpr const char* sum_label = "kaon::matrix::sum";

using KernelsMatrix =
    KokkosSparse::CrsMatrix<double, LocalIndex, Kokkos::Device<Device, DeviceMemory>, void, LocalIndex>;
using KernelsHandle = KokkosKernels::Experimental::KokkosKernelsHandle<LocalIndex, LocalIndex, double, Device,
                                                                       DeviceMemory, DeviceMemory>;

/// This rank's rows, with their ghosts renumbered by their places among those of both terms.
KernelsMatrix with_common_columns(Context& context, const Matrix& term, const ColumnNumbering& common) {
  const LocalIndex owned = common.own;
  const Addresses ghosts = term.halo()->addresses(), all_ghosts = common.others;
  const LocalRows& rows = term.local();
  const auto columns = allocate<DeviceView<LocalIndex>>(sum_label, term.local_entries());
  for_each(
      context, {sum_label, 8.0 * term.local_entries()}, term.local_entries(), KOKKOS_LAMBDA(LocalIndex entry) {
        const LocalIndex column = rows.columns(entry);
        columns(entry) = column < owned ? column : owned + place_in(all_ghosts, ghosts(column - owned));
      });
  return {sum_label, term.local_rows(), common.size(), term.local_entries(), rows.values, rows.offsets, columns};
}

LocalRows sum_of_rows(Context& context, const Matrix& left, const Matrix& right, double factor,
                      const ColumnNumbering& common) {
  if (left.local_entries() == 0 && right.local_entries() == 0) return left.local();
  const KernelsMatrix first = with_common_columns(context, left, common);
  const KernelsMatrix second = with_common_columns(context, right, common);
  const KernelTimer timer(context, context.device(), {sum_label});
  // Kokkos Kernels works on the default instance of the device.
  context.device().fence();
  KernelsHandle handle;
  handle.create_spadd_handle(/*input_sorted=*/false);
  KernelsMatrix result;
  KokkosSparse::spadd_symbolic(&handle, first, second, result);
  KokkosSparse::spadd_numeric(&handle, 1.0, first, factor, second, result);
  Device().fence();
  const auto offsets = allocate<DeviceView<LocalIndex>>(sum_label, result.graph.row_map.size());
  Kokkos::deep_copy(offsets, result.graph.row_map);
  return {offsets, result.graph.entries, result.values};
}

}  // namespace

Matrix matrix_sum(Context& context, const Matrix& left, const Matrix& right, double factor) {
  const Communicator& ranks = context.communicator();
  if (ranks.any(left.local_rows() != right.local_rows() ||
                left.column_partition().local_size() != right.column_partition().local_size())) {
    fail("the terms of a sum must have the same shape, and be shared out alike");
  }
  const Addresses ghosts = concatenated(context, left.halo()->addresses(), right.halo()->addresses());
  const auto ghost_at = KOKKOS_LAMBDA(LocalIndex item) { return ghosts(item); };
  const ColumnNumbering common{left.column_partition().local_size(),
                               sorted_set_of(context, {sum_label}, static_cast<LocalIndex>(ghosts.size()), ghost_at)};
  LocalRows rows;
  ranks.agree([&] {
    require_local_indices("entries", 1.0 * left.local_entries() + right.local_entries(),
                          static_cast<double>(left.entries() + right.entries()));
    rows = sum_of_rows(context, left, right, factor, common);
  });
  return {context, left.row_partition(), left.column_partition(), rows, common};
}

}  // namespace kaon
