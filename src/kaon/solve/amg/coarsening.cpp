#include "kaon/solve/amg/coarsening.hpp"

#include "kaon/solve/amg/prolongator.hpp"
#include "kaon/solve/amg/tune.hpp"
#include "kaon/sparse/algebra.hpp"

namespace kaon::amg {
namespace {

/// With fewer rows, a rank would spend longer on messages than on its products.
constexpr GlobalIndex least_rows_on_rank = on_gpu ? 10000 : 1000;
/// A level that keeps more of its rows than this is not worth having.
constexpr double least_coarsening = 0.9;

/// Groups of neighbouring ranks hand their items to their first, which leaves the numbering as it is.
Partition gathered(const Communicator& ranks, const Partition& items, int rows_in_item) {
  const GlobalIndex rows = items.global_size() * rows_in_item;
  GlobalIndex group = 1;
  while (group < ranks.size() && rows < least_rows_on_rank * divide_up<GlobalIndex>(ranks.size(), group)) group *= 2;
  if (group == 1) return items;
  const auto last = static_cast<int>(std::min<GlobalIndex>(ranks.rank() + group, ranks.size()) - 1);
  return Partition::from_local_size(ranks,
                                    ranks.rank() % group == 0 ? items.range_of(last).end - items.owned().begin : 0);
}

/// Each row with the entries of its column too, as far as this rank has them, so that aggregates grow downstream as
/// well as upstream.
Matrix with_mirrored_entries(Context& context, const Matrix& matrix) {
  const Kernel kernel{"kaon::amg::mirror", 24.0 * matrix.local_entries()};
  const Matrix transposed = transpose(context, matrix);
  const RowPointers own = matrix.local();
  const RowPointers mirrored = transposed.local();
  const LocalIndex rows = matrix.local_rows();
  const LocalRows both = allocate_rows(
      context, {kernel.label}, rows, KOKKOS_LAMBDA(LocalIndex row) {
        return own.offsets[row + 1] - own.offsets[row] + mirrored.offsets[row + 1] - mirrored.offsets[row];
      });
  for_each(
      context, kernel, rows, KOKKOS_LAMBDA(LocalIndex row) {
        LocalIndex place = both.offsets(row);
        for (LocalIndex entry = own.offsets[row]; entry < own.offsets[row + 1]; ++entry, ++place) {
          both.columns(place) = own.columns[entry];
          both.values(place) = own.values[entry];
        }
        for (LocalIndex entry = mirrored.offsets[row]; entry < mirrored.offsets[row + 1]; ++entry, ++place) {
          const bool is_local = mirrored.columns[entry] < rows;
          both.columns(place) = is_local ? mirrored.columns[entry] : row;
          both.values(place) = is_local ? mirrored.values[entry] : 0;
        }
      });
  return {context, matrix.row_partition(), matrix.column_partition(), both, matrix.numbering()};
}

}  // namespace

Matrix Transfer::coarsen(Context& context, const Matrix& matrix) const {
  return triple_product(context, restriction, matrix, prolongator);
}

Coarsening::Coarsening(Context& context, const Matrix& finest, const MultigridHints& hints, Kind kind)
    : context_(context), kind_(kind), space_(near_null_space(context, finest, hints)) {}

std::optional<Matrix> Coarsening::weights_for(const Matrix& graph) const {
  const Communicator& ranks = context_.communicator();
  const Strength strength = measure_strength(context_, graph);
  const Aggregates aggregates = aggregate(context_, strength);
  const Partition numbers = Partition::from_local_size(ranks, aggregates.count);
  const auto kept = static_cast<double>(numbers.global_size());
  if (kept == 0 || kept > least_coarsening * static_cast<double>(graph.rows())) return std::nullopt;
  return make_prolongator(context_, graph, strength, aggregates, numbers.owned(),
                          gathered(ranks, numbers, std::max(space_.modes, 1)),
                          kind_ == Kind::smoothed ? (is_finest_ ? tune("OMEGA", 0.8) : tune("OMEGA1", 0.9)) : 0);
}

std::optional<Transfer> Coarsening::next(const Matrix& matrix) {
  std::optional<Matrix> prolongator;
  if (is_coarsest(matrix)) {
    if (!is_finest_) return std::nullopt;
    // It is small enough to invert, and only has to reach one rank.
    const Partition& rows = matrix.row_partition();
    prolongator.emplace(context_, rows, gathered(context_.communicator(), rows, 1),
                        identity_matrix(context_, rows).local(), ColumnNumbering{rows.owned(), {}});
  } else if (space_.modes == 0) {
    prolongator =
        weights_for(kind_ == Kind::plain && tune("MIRROR", 1) > 0 ? with_mirrored_entries(context_, matrix) : matrix);
  } else if (const auto weights = weights_for(node_laplacian(context_, matrix, space_.block_size))) {
    prolongator = carry_modes(context_, *weights, matrix.row_partition(), space_);
  }
  is_finest_ = false;
  if (!prolongator) return std::nullopt;
  return Transfer{*prolongator, transpose(context_, *prolongator)};
}

LevelSummary summary_of(const Communicator& ranks, const Matrix& matrix) {
  return {matrix.rows(), matrix.entries(), ranks.sum(matrix.local_rows() > 0 ? 1 : 0)};
}

}  // namespace kaon::amg
