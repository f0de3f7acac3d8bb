#include "kaon/solve/solver.hpp"

#include "kaon/solve/inspection.hpp"
#include "kaon/solve/prepared_system.hpp"
#include "kaon/sparse/repartition.hpp"

namespace kaon {
namespace {

/// A smaller gain does not repay moving every vector there and back.
constexpr double worthwhile_halo = 0.8;

bool same_rows(const Communicator& ranks, const Partition& left, const Partition& right) {
  return !ranks.any(left.local_size() != right.local_size());
}

const Matrix& checked(const Context& context, const Matrix& matrix) {
  require_square(matrix, "the matrix");
  if (!same_rows(context.communicator(), matrix.row_partition(), matrix.column_partition())) {
    fail("the matrix's rows and columns must be shared out over the ranks alike");
  }
  return matrix;
}

}  // namespace

void require_square(const Matrix& matrix, std::string_view name) {
  if (matrix.rows() == matrix.columns()) return;
  fail("{} is not square: it has {} rows and {} columns", name, matrix.rows(), matrix.columns());
}

Solver::Solver(Context& context, const Matrix& matrix, SolveOptions options, MultigridHints hints)
    : context_(context),
      options_(std::move(options)),
      hints_(std::move(hints)),
      rows_(checked(context, matrix).row_partition()) {
  validate(options_);
  validate(context.communicator(), hints_, rows_);
  MatrixTraits traits = inspect(context, matrix);
  if (hints_.block_size == 0) hints_.block_size = traits.block_size;
  if (options_.preconditioner != Preconditioner::automatic && options_.preconditioner != Preconditioner::amg)
    hints_ = {1};
  traits.block_size = hints_.block_size;
  const Matrix ordered = choose_order(matrix);
  for (Vector& mode : hints_.near_null_space) {
    if (reordering_) mode = reordering_->of(mode);
  }
  system_ = std::make_unique<PreparedSystem>(context, ordered, traits, options_, hints_, reordering_.get());
}

Solver::~Solver() = default;

Matrix Solver::choose_order(const Matrix& matrix) {
  const Communicator& ranks = context_.communicator();
  const bool may_partition = options_.repartition && options_.preconditioner != Preconditioner::direct;
  if (auto sources = may_partition ? partitioned_rows(context_, matrix, hints_.block_size) : std::nullopt) {
    reordering_ = std::make_unique<Reordering>(context_, rows_, std::move(*sources));
    Matrix reordered = reordering_->of(matrix);
    const GlobalIndex before = halo_size(ranks, matrix);
    const GlobalIndex after = halo_size(ranks, reordered);
    if (static_cast<double>(after) <= worthwhile_halo * static_cast<double>(before)) {
      notes_.push_back(
          fmt::format("Repartitioned the rows, which shrank the halo from {} to {} entries.", before, after));
      return reordered;
    }
    reordering_.reset();
  }
  auto sources = whole_blocks(ranks, rows_, hints_.block_size);
  if (!sources) return matrix;
  reordering_ = std::make_unique<Reordering>(context_, rows_, std::move(*sources));
  return reordering_->of(matrix);
}

bool Solver::set_values(const Matrix& matrix) {
  if (!same_rows(context_.communicator(), checked(context_, matrix).row_partition(), rows_)) {
    fail("a matrix of {} rows is not shared out like the first one's {}", matrix.rows(), rows_.global_size());
  }
  MatrixTraits traits = inspect(context_, matrix);
  traits.block_size = hints_.block_size;
  const Matrix ordered = reordering_ ? reordering_->of(matrix) : matrix;
  if (system_ && system_->try_new_values(ordered, traits)) return true;
  system_.reset();
  system_ = std::make_unique<PreparedSystem>(context_, ordered, traits, options_, hints_, reordering_.get());
  return false;
}

SolveResult Solver::solve(const Vector& b, const Vector& x) {
  if (!system_) fail("the solver has no matrix, since its last one was refused");
  for (const Vector* vector : {&b, &x}) {
    if (same_rows(context_.communicator(), vector->partition(), rows_)) continue;
    fail("a vector of length {} is not shared out like the matrix's {} rows", vector->partition().global_size(),
         rows_.global_size());
  }
  if (!reordering_) return system_->solve(b, x);
  const Vector reordered = reordering_->of(x);
  SolveResult result = system_->solve(reordering_->of(b), reordered);
  reordering_->backward(reordered, x);
  result.notes.insert(result.notes.begin(), notes_.begin(), notes_.end());
  return result;
}

}  // namespace kaon
