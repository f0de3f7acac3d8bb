// One step of coarsening: strength, aggregates, and the prolongator P. The restriction is P^T (Galerkin), or the
// transpose of the prolongator that A^T gets from the same aggregates (Petrov-Galerkin). The latter keeps the coarse
// matrices of a flow upwind.
//
// Source: PyAMG's smoothed_aggregation_solver, for symmetric and for nonsymmetric matrices.

#include "kaon/solve/amg/coarsening.hpp"

#include "kaon/solve/amg/node_graph.hpp"
#include "kaon/solve/amg/prolongator.hpp"
#include "kaon/sparse/algebra.hpp"

namespace kaon::detail::amg {
namespace {

/// With fewer rows, a rank would spend longer on messages than on its products.
constexpr GlobalIndex least_rows_on_rank = on_gpu ? 10000 : 1000;
/// A level that keeps more of its rows than this is not worth having.
constexpr double least_coarsening = 0.9;
/// Of the prolongator's Jacobi step. Coarse matrices have a narrower spectrum, and a flow's has complex eigenvalues.
constexpr double finest_damping = 0.8;
constexpr double coarse_damping = 0.9;
constexpr double flow_damping = 0.7;

/// Groups of neighbouring ranks hand their items to their first, which leaves the numbering as it is.
CoarseNumbers gathered(const Communicator& ranks, const Partition& items, int rows_in_item) {
  const GlobalIndex rows = items.global_size() * rows_in_item;
  int group = 1;
  while (group < ranks.size() && rows < least_rows_on_rank * divide_up(ranks.size(), group)) group *= 2;
  const int first = ranks.rank() / group * group, last = std::min(first + group, ranks.size()) - 1;
  IndexRange owned{items.owned().begin, ranks.rank() == first ? items.owned().end : items.owned().begin};
  if (first != last && ranks.rank() == last) ranks.send(std::vector{items.owned().end}, first);
  if (first != last && ranks.rank() == first) owned.end = ranks.receive<std::vector<GlobalIndex>>(last)[0];
  return {items.with_share(owned, divide_up(ranks.size(), group)),
          Addressing(ranks, items).address(first, items.owned().begin), ranks.rank() == first};
}

/// The prolongator that only moves the rows.
Matrix gathering_matrix(Context& context, const Partition& rows) {
  const CoarseNumbers coarse = gathered(context.communicator(), rows, 1);
  return {context, rows, coarse.partition, identity_matrix(context, rows).local(),
          ColumnNumbering{0, run_of_addresses(context, coarse.first_address, rows.local_size())}};
}

}  // namespace

Matrix Transfer::coarsen(Context& context, const Matrix& matrix) const {
  return product ? (*product)(context, restriction, matrix, prolongator)
                 : galerkin_product(context, restriction, matrix, prolongator);
}

Coarsening::Coarsening(Context& context, const Matrix& finest, const MultigridHints& hints, Kind kind,
                       bool keeps_transfers)
    : context_(context),
      kind_(kind),
      keeps_transfers_(keeps_transfers),
      space_(near_null_space(context, finest, hints)) {}

std::optional<Transfer> Coarsening::aggregate_nodes(const Matrix& graph, const Partition& rows) {
  const Communicator& ranks = context_.communicator();
  const auto strength_of = [&](const Matrix& links) { return measure_strength(context_, links, is_finest_); };
  const Strength strength = strength_of(graph);
  std::optional<Matrix> transposed;
  if (kind_ == Kind::petrov_galerkin) transposed = transpose(context_, graph);
  const Aggregates aggregates =
      aggregate(context_, transposed ? strength_of(with_mirrored_entries(context_, graph, *transposed)) : strength,
                is_finest_ && !transposed && space_.modes == 0);
  const Partition numbers = Partition::with_directory(ranks, aggregates.count);
  const auto kept = static_cast<double>(numbers.global_size());
  if (kept == 0 || kept > least_coarsening * static_cast<double>(graph.rows())) return std::nullopt;

  const CoarseNumbers coarse = gathered(ranks, numbers, std::max(space_.modes, 1));
  const double damping = transposed ? flow_damping : is_finest_ ? finest_damping : coarse_damping;
  const auto prolongator_of = [&](const Matrix& links, const Strength& strong, NearNullSpace& space) {
    const Matrix weights = make_prolongator(context_, links, strong, aggregates, coarse, damping);
    return space.modes > 0 ? block_prolongator(context_, weights, rows, space) : weights;
  };
  NearNullSpace fine_space = space_;
  const Matrix prolongator = prolongator_of(graph, strength, space_);
  if (!transposed) return Transfer{prolongator, transpose(context_, prolongator)};
  return Transfer{prolongator, transpose(context_, prolongator_of(*transposed, strength_of(*transposed), fine_space))};
}

std::optional<Transfer> Coarsening::next(const Matrix& matrix) {
  if (kind_ == Kind::none) return std::nullopt;
  const Partition& rows = matrix.row_partition();
  std::optional<Transfer> transfer;
  if (!is_coarsest(matrix)) {
    transfer = aggregate_nodes(space_.modes > 0 ? node_graph(context_, matrix, space_) : matrix, rows);
  } else if (is_finest_) {
    // It is small enough to invert, and only has to reach one rank.
    const Matrix identity = gathering_matrix(context_, rows);
    transfer = {identity, transpose(context_, identity)};
  }
  if (transfer && keeps_transfers_) transfer->product = std::make_shared<RepeatedProduct>();
  is_finest_ = false;
  return transfer;
}

}  // namespace kaon::detail::amg
