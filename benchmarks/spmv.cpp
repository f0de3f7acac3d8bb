// Times the sliced matrix's product beside Kokkos Kernels' on the same matrices, on one rank.
// Usage: spmv_benchmark MATRIX...

#include <KokkosSparse_CrsMatrix.hpp>
#include <KokkosSparse_spmv.hpp>

#include "kaon/core/runtime.hpp"
#include "kaon/sparse/files.hpp"
#include "kaon/sparse/matrix_properties.hpp"
#include "kaon/sparse/sliced_matrix.hpp"

namespace kaon {
namespace {

using Crs = KokkosSparse::CrsMatrix<double, LocalIndex, Kokkos::Device<Device, DeviceMemory>, void, LocalIndex>;

double median(std::vector<double> values) {
  std::sort(values.begin(), values.end());
  return values[values.size() / 2];
}

void compare(Context& context, const std::string& name) {
  const Matrix matrix = load_matrix(context, name);
  const LocalRows& rows = matrix.local();
  const Crs crs("kaon::benchmark::crs", matrix.local_rows(), matrix.column_partition().local_size(),
                static_cast<LocalIndex>(matrix.entries()), rows.values, rows.offsets, rows.columns);
  const SlicedMatrix sliced(context, matrix);
  const Vector x = sliced.make_operand("kaon::benchmark::x");
  const Vector y = make_vector(context, "kaon::benchmark::y", matrix.row_partition());
  const Vector difference = make_vector(context, "kaon::benchmark::difference", matrix.row_partition());
  assign(context, x, diagonal(context, matrix));

  std::vector<double> ours;
  std::vector<double> theirs;
  for (int round = 0; round < 31; ++round) {
    const Stopwatch our_turn;
    sliced.multiply(x, y);
    ours.push_back(context.wall_seconds(our_turn));
    const Stopwatch their_turn;
    KokkosSparse::spmv("N", 1.0, crs, x.owned(), 0.0, y.owned_to_write());
    theirs.push_back(context.wall_seconds(their_turn));
  }
  sliced.residual(y, x, difference);
  if (!(norm(context, difference) <= 1e-12 * norm(context, y))) fail("the products with {} differ", name);
  fmt::print("| `{}` | {:.3g} | {:.3g} | {:.2f} |\n", name, 1e3 * median(ours), 1e3 * median(theirs),
             median(theirs) / median(ours));
}

}  // namespace
}  // namespace kaon

int main(int argc, char** argv) {
  const kaon::Runtime runtime;
  try {
    kaon::Context context(MPI_COMM_SELF);
    fmt::print("| Matrix | Kaon, ms | Kokkos Kernels, ms | Ratio |\n| --- | --- | --- | --- |\n");
    for (int argument = 1; argument < argc; ++argument) kaon::compare(context, argv[argument]);
  } catch (const std::exception& exception) {
    std::fprintf(stderr, "%s\n", exception.what());
    return 2;
  }
}
