#include "kaon/solve/interface/input_checks.hpp"

#include "kaon/solve/automatic/strategy.hpp"
#include "kaon/sparse/formats/matrix_properties.hpp"

namespace kaon::detail {

bool same_rows(const Communicator& ranks, const Partition& left, const Partition& right) {
  return !ranks.any(left.local_size() != right.local_size());
}

void require_system(const Communicator& ranks, const Matrix& matrix, const Partition& rows) {
  require_square(matrix, "the matrix");
  if (!ranks.any(matrix.local_rows() != matrix.column_partition().local_size() ||
                 matrix.local_rows() != rows.local_size()))
    return;
  if (!same_rows(ranks, matrix.row_partition(), matrix.column_partition())) {
    fail("the matrix's rows and columns must be shared out over the ranks alike");
  }
  fail("a matrix of {} rows is not shared out like the first one's {}", matrix.rows(), rows.global_size());
}

void require_fitting_vector(const Communicator& ranks, const Vector& vector, const Partition& rows) {
  if (same_rows(ranks, vector.partition(), rows)) return;
  fail("a vector of length {} is not shared out like the matrix's {} rows", vector.partition().global_size(),
       rows.global_size());
}

void require_fitting_hints(const Communicator& ranks, const MultigridHints& hints, const Partition& rows) {
  if (hints.block_size < 0 || hints.block_size > MultigridHints::most_modes) {
    fail("the block size must be from 1 to {}, not {}", MultigridHints::most_modes, hints.block_size);
  }
  if (hints.block_size > 0 && rows.global_size() % hints.block_size != 0) {
    fail("the block size, {}, does not divide the matrix's {} rows", hints.block_size, rows.global_size());
  }
  if (std::ssize(hints.near_null_space) > MultigridHints::most_modes) {
    fail("a near null space has at most {} vectors, not {}", MultigridHints::most_modes, hints.near_null_space.size());
  }
  for (const Vector& mode : hints.near_null_space) {
    if (same_rows(ranks, mode.partition(), rows)) continue;
    fail("a near-null vector of length {} is not shared out like the matrix's {} rows", mode.partition().global_size(),
         rows.global_size());
  }
}

void require_consistent_tree(const SolveOptions& options) {
  const Preconditioner holder = named_preconditioner(options);
  if (options.complement != Complement::automatic && holder != Preconditioner::block)
    fail("complement is an option of the preconditioner block, not of {}", name_of(holder));
  for (const InnerSolver& inner : options.inner_solvers) {
    if (holder_of(inner.part) != holder)
      fail("the preconditioner {} has no inner solver {}", name_of(holder), name_of(inner.part));
    if (named_preconditioner(inner.options) == Preconditioner::maxwell)
      fail("the preconditioner maxwell cannot be an inner solver's");
    if (inner.options.method != Method::automatic &&
        (options.method == Method::minres || options.method == Method::pipelined_cg))
      fail("{} needs the same preconditioner at each step, so {} cannot iterate; try gmres", name_of(options.method),
           name_of(inner.part));
    require_consistent_tree(inner.options);
  }
}

void require_usable_operator(const Communicator& ranks, const MatrixFree& product) {
  if (ranks.any(!product.multiply)) fail("a matrix-free operator needs a function that multiplies");
  if (ranks.any(product.halo && product.halo->partition().local_size() != product.rows.local_size())) {
    fail("a matrix-free operator's halo must be shared out like its {} rows", product.rows.global_size());
  }
}

}  // namespace kaon::detail
