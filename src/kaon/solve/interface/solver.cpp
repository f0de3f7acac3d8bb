#include "kaon/solve/solver.hpp"

#include <numeric>

#include "kaon/solve/automatic/inspection.hpp"
#include "kaon/solve/automatic/prepared_system.hpp"
#include "kaon/solve/block/fields.hpp"
#include "kaon/solve/block/hint_check.hpp"
#include "kaon/solve/interface/input_checks.hpp"
#include "kaon/solve/interface/matrix_free_operator.hpp"
#include "kaon/solve/maxwell/edge_geometry.hpp"
#include "kaon/sparse/partition/repartition.hpp"

namespace kaon {

using namespace detail;

namespace {

/// A new partition is kept if it shrinks the halo to this share. Less gain does not repay moving every vector.
constexpr double worthwhile_halo = 0.8;

MatrixTraits traits_of(const MatrixFree& product) {
  return {.rows = product.rows.global_size(),
          .asymmetry = product.symmetry == Symmetry::none ? 1.0 : 0.0,
          .diagonal_sign = product.symmetry == Symmetry::positive_definite ? 1 : 0};
}

bool has_users_preconditioner(const SolveOptions& options) {
  return options.user_preconditioner || std::ranges::any_of(options.inner_solvers, [](const InnerSolver& inner) {
           return has_users_preconditioner(inner.options);
         });
}

/// Checks the options, and writes out what they imply.
SolveOptions completed(SolveOptions options) {
  validate(options);
  require_consistent_tree(options);
  options.preconditioner = named_preconditioner(options);
  // The user's code knows only the user's order.
  if (has_users_preconditioner(options)) options.repartition = false;
  return options;
}

/// Of the hints, multigrid alone has a use for nodes, and for an order that keeps them whole.
void choose_block_size(Context& context, const MatrixTraits& traits, Preconditioner kind, MultigridHints& hints) {
  const bool may_use_multigrid = kind == Preconditioner::amg || (kind == Preconditioner::automatic && !hints.gradient);
  if (!may_use_multigrid) {
    hints.block_size = traits.is_complex ? 2 : 1;
    hints.near_null_space.clear();
  }
  if (hints.block_size != 0) return;
  if (hints.fields && traits.diagonal_sign != 0) hints.block_size = components_of_nodes(context, *hints.fields);
  if (hints.block_size == 0 && traits.components_in_turn > 1) hints.block_size = traits.components_in_turn;
}

MatrixTraits with_hints(MatrixTraits traits, const MultigridHints& hints) {
  traits.block_size = hints.block_size;
  traits.has_fields = hints.fields.has_value();
  traits.has_edges = hints.gradient.has_value();
  return traits;
}

/// b, or a copy if it is the same vector as x. Every verdict reads b again, after x has changed.
Vector apart_from(Context& context, const Vector& b, const Vector& x) {
  if (b.data() != x.data()) return b;
  Vector copy("kaon::solver::rhs", b.partition());
  assign(context, copy, b);
  return copy;
}

void reorder(Context& context, const Reordering& reordering, MultigridHints& hints) {
  for (Vector& mode : hints.near_null_space) mode = reordering.of(mode);
  if (hints.fields) hints.fields = reordering.of(*hints.fields);
  if (hints.gradient) follow_edges(context, reordering, hints);
}

}  // namespace

Solver::Solver(Context& context, Matrix matrix, SolveOptions options, MultigridHints hints)
    : context_(context),
      options_(completed(std::move(options))),
      hints_(std::move(hints)),
      rows_(matrix.row_partition()) {
  set_up(std::move(matrix));
}

Solver::Solver(Context& context, MatrixFree product, SolveOptions options)
    : context_(context),
      options_(completed(std::move(options))),
      rows_(product.rows),
      matrix_free_(std::move(product)),
      has_matrix_(false) {
  require_usable_operator(context.communicator(), matrix_free_);
  const bool is_automatic = options_.preconditioner == Preconditioner::automatic;
  if (is_automatic) options_.preconditioner = Preconditioner::none;
  if (options_.preconditioner != Preconditioner::user && options_.preconditioner != Preconditioner::none) {
    fail("the preconditioner {} needs a matrix beside the matrix-free operator", name_of(options_.preconditioner));
  }
  product_ = make_operator(context, matrix_free_, nullptr);
  system_ = std::make_unique<PreparedSystem>(context, *product_, traits_of(matrix_free_), options_, is_automatic);
}

Solver::Solver(Context& context, MatrixFree product, const Matrix& approximation, SolveOptions options,
               MultigridHints hints)
    : context_(context),
      options_(completed(std::move(options))),
      hints_(std::move(hints)),
      rows_(product.rows),
      matrix_free_(std::move(product)) {
  require_usable_operator(context.communicator(), matrix_free_);
  if (!same_rows(context.communicator(), approximation.row_partition(), rows_)) {
    fail("a matrix of {} rows is not shared out like the operator's {}", approximation.rows(), rows_.global_size());
  }
  if (options_.method == Method::automatic && matrix_free_.symmetry == Symmetry::none) options_.method = Method::gmres;
  // The product would go on exchanging its own halo, so a better order has nothing to gain.
  options_.repartition = false;
  set_up(approximation);
}

Solver::Solver(Context& context, RealForm form, SolveOptions options, MultigridHints hints)
    : context_(context),
      options_(completed(std::move(options))),
      hints_(std::move(hints)),
      rows_(form.matrix.row_partition()),
      is_complex_(true) {
  set_up(form.matrix);
}

void Solver::set_up(Matrix matrix) {
  require_system(context_.communicator(), matrix, rows_);
  require_fitting_hints(context_.communicator(), hints_, rows_);
  if (hints_.fields) require_valid_fields(context_, *hints_.fields, rows_);
  require_fitting_edges(context_, matrix, hints_);
  MatrixTraits traits = inspect(context_, matrix);
  traits.is_complex = is_complex_;
  choose_block_size(context_, traits, options_.preconditioner, hints_);
  CheckedHints checked = check_hints(context_, matrix, std::move(hints_));
  hints_ = std::move(checked.hints);
  if (checked.warning) warnings_.push_back(*checked.warning);
  if (hints_.block_size == 0) hints_.block_size = traits.block_size;
  matrix = checked.is_by_component && !is_complex_ ? reorder_by_node(matrix) : choose_order(matrix);
  if (reordering_) reorder(context_, *reordering_, hints_);
  if (matrix_free_.multiply) product_ = make_operator(context_, matrix_free_, reordering_.get());
  system_ = std::make_unique<PreparedSystem>(context_, std::move(matrix), with_hints(traits, hints_), options_, hints_,
                                             reordering_.get(), product_.get());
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

Matrix Solver::reorder_by_node(const Matrix& matrix) {
  notes_.emplace_back("The rows are ordered by component, and were reordered by node.");
  const Communicator& ranks = context_.communicator();
  const int block_size = hints_.block_size;
  std::optional<std::vector<GlobalIndex>> sources;
  if (options_.repartition && ranks.size() > 1) {
    sources = partitioned_rows(context_, order_by_node(context_, rows_, block_size).of(matrix), block_size);
  }
  if (!sources) {
    const IndexRange nodes = Partition::even(ranks, rows_.global_size() / block_size).owned();
    sources.emplace(nodes.size() * block_size);
    std::iota(sources->begin(), sources->end(), nodes.begin * block_size);
  }
  for (GlobalIndex& row : *sources) row = row_by_component(row, rows_.global_size(), block_size);
  reordering_ = std::make_unique<Reordering>(context_, rows_, std::move(*sources));
  return reordering_->of(matrix);
}

bool Solver::set_values(const Matrix& matrix) {
  if (!has_matrix_) fail("a solver that was made without a matrix takes no values");
  require_system(context_.communicator(), matrix, rows_);
  MatrixTraits traits = with_hints(inspect(context_, matrix), hints_);
  traits.is_complex = is_complex_;
  const Matrix ordered = reordering_ ? reordering_->of(matrix) : matrix;
  if (system_ && system_->try_new_values(ordered, traits)) return true;
  system_.reset();
  system_ =
      std::make_unique<PreparedSystem>(context_, ordered, traits, options_, hints_, reordering_.get(), product_.get());
  return false;
}

void Solver::set_tolerances(double relative, double absolute) {
  validate(SolveOptions{.relative_tolerance = relative, .absolute_tolerance = absolute});
  options_.relative_tolerance = relative;
  options_.absolute_tolerance = absolute;
}

SolveResult Solver::solve(const Vector& b, const Vector& x) {
  if (!system_) fail("the solver has no matrix, since its last one was refused");
  if (context_.communicator().any(b.local_size() != rows_.local_size() || x.local_size() != rows_.local_size())) {
    for (const Vector* vector : {&b, &x}) require_fitting_vector(context_.communicator(), *vector, rows_);
  }
  const Vector reordered = reordering_ ? reordering_->of(x) : x;
  SolveResult result = system_->solve(reordering_ ? reordering_->of(b) : apart_from(context_, b, x), reordered);
  if (reordering_) reordering_->backward(reordered, x);
  result.notes.insert(result.notes.begin(), notes_.begin(), notes_.end());
  result.warnings.insert(result.warnings.begin(), warnings_.begin(), warnings_.end());
  return result;
}

}  // namespace kaon
