#pragma once

#include <optional>

#include "kaon/solve/amg/nodes.hpp"
#include "kaon/solve/options.hpp"
#include "kaon/sparse/product/repeated_product.hpp"
#include "kaon/sparse/triple_product.hpp"

namespace kaon::detail::amg {

/// The way from a level to the next.
struct Transfer {
  Matrix prolongator;
  Matrix restriction;
  /// Present if the transfer is kept for new values.
  std::shared_ptr<RepeatedProduct> product;

  /// The product R A P. Collective.
  Matrix coarsen(Context& context, const Matrix& matrix) const;
};

/// Chooses coarser and coarser levels. Small ones are gathered on fewer ranks, and the last on one.
class Coarsening {
 public:
  static constexpr GlobalIndex most_coarsest_rows = 500;
  /// The restriction is the prolongator's transpose, or that of the transposed matrix's prolongator. With `none`
  /// there are no coarser levels, and a cycle is its smoother.
  enum class Kind { galerkin, petrov_galerkin, none };

  Coarsening(Context& context, const Matrix& finest, const MultigridHints& hints, Kind kind, bool keeps_transfers);

  /// The transfer for the finest matrix, and then for each coarse one in turn. None for a matrix that is_coarsest(),
  /// or whose rows will not form aggregates. Collective.
  std::optional<Transfer> next(const Matrix& matrix);

 private:
  std::optional<Transfer> aggregate_nodes(const Matrix& graph, const Partition& rows);

  Context& context_;
  Kind kind_;
  bool keeps_transfers_;
  NearNullSpace space_;
  bool is_finest_ = true;
};

/// Whether a coarse level is small enough to invert; one rank then owns it.
inline bool is_coarsest(const Matrix& matrix) { return matrix.rows() <= Coarsening::most_coarsest_rows; }

}  // namespace kaon::detail::amg
