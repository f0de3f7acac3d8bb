#include "kaon/solve/factor/direct.hpp"

#include <climits>
#include <cmath>
#include <numeric>

#include "kaon/solve/factor/mumps_library.hpp"

namespace kaon::detail {
namespace {

/// On the first rank: the list of entries, and the copies that scaling and ordering make of it.
constexpr double bytes_for_each_entry = 50;
/// Nested dissection leaves a quarter of minimum degree's time at best, and usually about half.
constexpr double best_share_after_dissection = 0.25;
constexpr double usual_gain_of_dissection = 0.45;
/// From here on, a user should know that MUMPS would be faster.
constexpr double noticeable_seconds = 5;
/// Eigen is asked first up to this size, and kept if it takes less time than MUMPS takes to load and start.
constexpr GlobalIndex most_small_entries = 100'000;
constexpr double mumps_start_seconds = 0.02;

/// This rank's entries, unscaled.
ScaledMatrix list_entries(Context& context, const Matrix& matrix) {
  const std::vector<LocalIndex> offsets = download(context, matrix.local().offsets);
  ScaledMatrix list{.columns = download(context, matrix.local().columns),
                    .values = download(context, matrix.local().values)};
  const IndexRange owned = matrix.column_partition().owned();
  const std::vector<GlobalIndex>& ghosts = matrix.halo()->ghosts();
  for (int& column : list.columns)
    column = static_cast<int>(1 + (column < owned.size() ? owned.begin + column : ghosts[column - owned.size()]));
  list.rows.reserve(list.columns.size());
  for (LocalIndex row = 0; row < matrix.local_rows(); ++row) {
    list.rows.resize(offsets[row + 1], static_cast<int>(1 + matrix.row_partition().owned().begin + row));
  }
  return list;
}

/// Turns the entries of a real form into the complex ones. Its even rows hold a and -b for each a + ib.
void pair_entries(ScaledMatrix& list) {
  ScaledMatrix paired{.parts = 2};
  for (std::size_t entry = 0; entry < list.rows.size(); ++entry) {
    if (list.rows[entry] % 2 == 0) continue;
    const int row = (list.rows[entry] + 1) / 2, column = (list.columns[entry] + 1) / 2;
    if (paired.rows.empty() || paired.rows.back() != row || paired.columns.back() != column) {
      paired.rows.push_back(row);
      paired.columns.push_back(column);
      paired.values.insert(paired.values.end(), {0.0, 0.0});
    }
    const bool is_real_part = list.columns[entry] % 2 == 1;
    paired.values.end()[is_real_part ? -2 : -1] += is_real_part ? list.values[entry] : -list.values[entry];
  }
  list = std::move(paired);
}

/// Appends the other ranks' items to the first rank's.
template <class T>
void move_to_root(const Communicator& ranks, std::vector<T>& items) {
  const auto total = ranks.sum<GlobalIndex>(std::ssize(items));
  ranks.agree([&] { items.reserve(ranks.is_root() ? total : 0); });
  if (!ranks.is_root()) return ranks.send(std::exchange(items, {}), 0);
  for (int rank = 1; rank < ranks.size(); ++rank) {
    const auto received = ranks.receive<std::vector<T>>(rank);
    items.insert(items.end(), received.begin(), received.end());
  }
}

/// A factor serves both parts of a complex number.
void multiply_each(std::span<double> values, const std::vector<double>& factors, int parts) {
  for (std::size_t index = 0; index < values.size(); ++index) values[index] *= factors[index / parts];
}

}  // namespace

DirectSolver::DirectSolver(Context& context, const Matrix& matrix, const DirectOptions& options)
    : context_(context), options_(options), rows_(matrix.row_partition()) {
  read(matrix);
}

double DirectSolver::least_seconds(GlobalIndex rows, GlobalIndex entries, bool is_symmetric) {
  // The factors of a plane mesh have five times its entries, or ten if both triangles are needed.
  return 1e-6 * static_cast<double>(rows) + (is_symmetric ? 3.3e-7 : 5.3e-7) * static_cast<double>(entries);
}

int DirectSolver::rows_ordered_as_one() const {
  // MUMPS cannot then match rows to columns, which only a definite matrix is sure not to need.
  const bool has_whole_nodes = matrix_.parts == 1 && rows_.global_size() % options_.block_size == 0;
  return may_be_definite() && has_whole_nodes ? options_.block_size : 1;
}

double DirectSolver::dissection_seconds() const {
  const double size = matrix_.parts * rows_ordered_as_one();
  return (8e-6 * static_cast<double>(rows_.global_size()) + 2.5e-7 * static_cast<double>(entries_)) / size;
}

double DirectSolver::list_bytes() const { return bytes_for_each_entry * static_cast<double>(entries_); }

double DirectSolver::most_bytes() const { return 0.8 * context_.host_bytes() - list_bytes(); }

std::string DirectSolver::lack_of_mumps() const {
  return mumps_obstacle_.empty() ? "" : mumps_obstacle_ + ", so direct solves are many times slower and use one core.";
}

Unsuitable DirectSolver::too_large(double bytes) const {
  const std::string need = std::isfinite(bytes) ? fmt::format("about {:.3g} GB", bytes / 1e9) : "more than is left";
  return {StopReason::too_large,
          fmt::format("A rank has {:.3g} GB of memory, and a direct solve needs {}. {}", context_.host_bytes() / 1e9,
                      need, mumps_obstacle_.empty() ? "More nodes would share its factors." : lack_of_mumps())};
}

bool DirectSolver::takes_complex_factors() const {
  return options_.is_complex && !options_.must_be_definite && entries_ > most_small_entries &&
         load_mumps(context_.communicator(), MumpsScalar::complex).empty();
}

void DirectSolver::read(const Matrix& matrix) {
  const Communicator& ranks = context_.communicator();
  entries_ = matrix.entries();
  const bool is_complex = takes_complex_factors();
  if (is_complex) entries_ /= 2;
  if (most_bytes() < 0 || matrix.rows() >= INT_MAX) throw too_large(HUGE_VAL);
  ScaledMatrix list;
  ranks.agree([&] {
    list = list_entries(context_, matrix);
    if (is_complex) pair_entries(list);
  });
  move_to_root(ranks, list.rows);
  move_to_root(ranks, list.columns);
  move_to_root(ranks, list.values);
  list.size = ranks.is_root() ? static_cast<int>(matrix.rows()) / list.parts : 0;
  ranks.agree([&] { scale_for_factors(list, options_.must_be_definite); });
  ranks.broadcast(list.is_symmetric);
  if (ranks.any(list.is_symmetric != matrix_.is_symmetric || list.parts != matrix_.parts || list.rows != matrix_.rows ||
                list.columns != matrix_.columns)) {
    factors_.reset();
  }
  matrix_ = std::move(list);
}

void DirectSolver::analyse() {
  const Communicator& ranks = context_.communicator();
  const SparseFactors::Settings settings{entries_,
                                         matrix_.is_symmetric,
                                         may_be_definite(),
                                         most_bytes(),
                                         ranks.min(backend::host_threads()),
                                         rows_ordered_as_one()};
  const auto analyse_by = [&](const auto& make) {
    factors_ = make(ranks, settings);
    cost_ = factors_->analyse(matrix_, SparseFactors::Ordering::minimum_degree);
  };
  if (matrix_.parts == 2) {
    analyse_by(make_complex_mumps_factors);
  } else if (entries_ <= most_small_entries) {
    analyse_by(make_eigen_factors);
  }
  if (matrix_.parts == 1 && (!factors_ || cost_.seconds > mumps_start_seconds)) {
    mumps_obstacle_ = load_mumps(ranks, MumpsScalar::real);
    if (mumps_obstacle_.empty()) analyse_by(make_mumps_factors);
    if (!factors_) analyse_by(make_eigen_factors);
  }
  should_dissect_ = factors_->can_dissect() && best_share_after_dissection * cost_.bytes <= most_bytes() &&
                    (!fits() || usual_gain_of_dissection * cost_.seconds > dissection_seconds());
}

void DirectSolver::dissect() {
  should_dissect_ = false;
  const FactorCost before =
      std::exchange(cost_, factors_->analyse(matrix_, SparseFactors::Ordering::nested_dissection));
  if (cost_.seconds > 1.2 * before.seconds) cost_ = factors_->analyse(matrix_, SparseFactors::Ordering::minimum_degree);
}

bool DirectSolver::is_quicker_than(double seconds) {
  if (!factors_) analyse();
  if (should_dissect_) {
    if (dissection_seconds() + best_share_after_dissection * cost_.seconds > seconds) return false;
    dissect();
  }
  return fits() && cost_.seconds <= seconds;
}

void DirectSolver::factorise(double most_seconds) {
  using Status = SparseFactors::Status;
  if (!is_quicker_than(most_seconds)) {
    if (!fits()) throw too_large(cost_.bytes + list_bytes());
    std::string message = fmt::format("A direct solve would take about {:.0f} minutes.", cost_.seconds / 60);
    if (!mumps_obstacle_.empty()) message += " " + lack_of_mumps();
    throw Unsuitable(StopReason::too_large, message);
  }
  const SparseFactors::Outcome outcome = factors_->factorise(matrix_);
  if (outcome.status == Status::out_of_memory) throw too_large(HUGE_VAL);
  if (options_.must_be_definite && !outcome.is_definite) {
    throw Unsuitable(StopReason::not_positive_definite,
                     "The matrix is not positive definite: it has no Cholesky factor.");
  }
  if (outcome.status == Status::failed) {
    throw Unsuitable(StopReason::zero_pivot, "The matrix is singular: its factorisation failed.");
  }
  if (outcome.status == Status::needs_pivoting) {
    options_.may_be_definite = false;
    factors_.reset();
    return factorise(most_seconds);
  }
  is_singular_ = outcome.is_singular;
  if (gathering_) return;
  std::vector<GlobalIndex> all_rows(context_.communicator().is_root() ? rows_.global_size() : 0);
  std::iota(all_rows.begin(), all_rows.end(), 0);
  gathering_.emplace(context_, rows_, std::move(all_rows));
  gathered_ = Vector("kaon::direct::gathered", gathering_->partition());
  values_ = allocate<HostView<double>>("kaon::direct::values", gathered_.local_size());
}

void DirectSolver::set_values(const Matrix& matrix) {
  read(matrix);
  factorise(HUGE_VAL);
}

void DirectSolver::apply(const Vector& r, const Vector& z) {
  gathering_->forward(r, gathered_);
  copy_to_host(context_, values_, gathered_.owned());
  multiply_each(span_of(values_), matrix_.row_scales, matrix_.parts);
  factors_->solve(span_of(values_));
  multiply_each(span_of(values_), matrix_.column_scales, matrix_.parts);
  copy_to_device(context_, gathered_.owned_to_write(), values_);
  gathering_->backward(gathered_, z);
}

void DirectSolver::describe(SolveResult& result) const {
  if (is_singular_) {
    result.notes.emplace_back("The factorisation found the matrix singular, so a solution is not unique.");
  }
  if (!mumps_obstacle_.empty() && cost_.seconds > noticeable_seconds) result.warnings.push_back(lack_of_mumps());
}

}  // namespace kaon::detail
