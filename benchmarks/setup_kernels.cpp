// Times multigrid's first Galerkin product, and incomplete LU with twenty solves, beside Kokkos Kernels'.
// Usage: setup_kernels_benchmark MATRIX...

#include <KokkosKernels_Handle.hpp>
#include <KokkosSparse_CrsMatrix.hpp>
#include <KokkosSparse_spgemm.hpp>
#include <KokkosSparse_spiluk.hpp>
#include <KokkosSparse_sptrsv.hpp>

#include "benchmark.hpp"
#include "kaon/solve/amg/coarsening.hpp"
#include "kaon/solve/factor/incomplete.hpp"
#include "kernels_matrix.hpp"

namespace kaon::detail::benchmark {
namespace {

using namespace KokkosSparse;
// Version 4.7 moved the factorisation and the solves out of this namespace, and left their options behind.
#if KOKKOS_VERSION < 40700
using namespace KokkosSparse::Experimental;
#else
using KokkosSparse::Experimental::SPILUKAlgorithm;
using KokkosSparse::Experimental::SPTRSVAlgorithm;
#endif
using Handle = KokkosKernels::Experimental::KokkosKernelsHandle<LocalIndex, LocalIndex, double, Device, DeviceMemory,
                                                                DeviceMemory>;

constexpr int solves = 20;

Crs their_product(const Crs& left, const Crs& right) {
  Handle handle;
  handle.create_spgemm_handle(SPGEMM_KK);
  Crs product;
  KokkosSparse::spgemm_symbolic(handle, left, false, right, false, product);
  KokkosSparse::spgemm_numeric(handle, left, false, right, false, product);
  return product;
}

void their_solves(const Matrix& matrix, const Vector& b, const Vector& x) {
  const LocalRows& rows = matrix.local();
  const LocalIndex size = matrix.local_rows();
  LocalRows factors[2];
  for (LocalRows& factor : factors) {
    factor = {DeviceView<LocalIndex>("offsets", size + 1), DeviceView<LocalIndex>("columns", rows.values.size()),
              DeviceView<double>("values", rows.values.size())};
  }
  auto& [lower, upper] = factors;
  Handle handle;
  const auto entries = static_cast<LocalIndex>(rows.values.size());
  handle.create_spiluk_handle(SPILUKAlgorithm::SEQLVLSCHD_TP1, size, entries, entries);
  spiluk_symbolic(&handle, 0, rows.offsets, rows.columns, lower.offsets, lower.columns, upper.offsets, upper.columns);
  spiluk_numeric(&handle, 0, rows.offsets, rows.columns, rows.values, lower.offsets, lower.columns, lower.values,
                 upper.offsets, upper.columns, upper.values);
  Handle sweeps[2];
  for (int side = 0; side < 2; ++side) {
    sweeps[side].create_sptrsv_handle(on_gpu ? SPTRSVAlgorithm::SEQLVLSCHD_TP1 : SPTRSVAlgorithm::SEQLVLSCHD_RP, size,
                                      side == 0);
    sptrsv_symbolic(&sweeps[side], factors[side].offsets, factors[side].columns);
  }
  const DeviceView<double> between("between", size);
  for (int solve = 0; solve < solves; ++solve) {
    sptrsv_solve(&sweeps[0], lower.offsets, lower.columns, lower.values, b.owned_to_write(), between);
    sptrsv_solve(&sweeps[1], upper.offsets, upper.columns, upper.values, between, x.owned_to_write());
  }
}

void measure(Context& context, const std::string& name, const Matrix& matrix) {
  amg::Coarsening coarsening(context, matrix, {}, amg::Coarsening::Kind::galerkin, /*keeps_transfers=*/false);
  const auto transfer = coarsening.next(matrix);
  if (!transfer) fail("{} has no coarse level", name);
  GlobalIndex entries[2] = {};
  compare(
      context, name + ", Galerkin product", 3, [&] { entries[0] = transfer->coarsen(context, matrix).entries(); },
      [&] {
        entries[1] =
            their_product(as_crs(transfer->restriction), their_product(as_crs(matrix), as_crs(transfer->prolongator)))
                .nnz();
      });
  if (entries[0] != entries[1]) fail("the Galerkin products of {} differ", name);

  const Vector b = make_vector(context, "kaon::benchmark::b", matrix.row_partition(), 1);
  const Vector ours("kaon::benchmark::x", matrix.row_partition());
  const Vector theirs("kaon::benchmark::x", matrix.row_partition());
  const auto our_solves = [&] {
    const auto factors = make_incomplete_factors(context, matrix);
    for (int solve = 0; solve < solves; ++solve) factors->apply(b, ours);
  };
  compare(context, name + ", incomplete LU", 3, our_solves, [&] { their_solves(matrix, b, theirs); });
  add(context, theirs, ours, -1);
  if (!(norm(context, theirs) <= 1e-10 * norm(context, ours))) fail("the incomplete factors of {} differ", name);
}

}  // namespace
}  // namespace kaon::detail::benchmark

int main(int argc, char** argv) {
  return kaon::detail::benchmark::run({argv, argv + argc}, "Kaon", "Kokkos Kernels", kaon::detail::benchmark::measure);
}
