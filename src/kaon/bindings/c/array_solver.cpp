#include "kaon/bindings/c/array_solver.hpp"

#include "kaon/bindings/c/c_calls.hpp"
#include "kaon/core/text/choice.hpp"
#include "kaon/solve/block/given_hints.hpp"
#include "kaon/solve/solver_tree.hpp"

namespace kaon::detail {
namespace {

constexpr std::string_view role_names[] = {"solver", "preconditioner"};

template <class T>
std::span<const T> array_of(const T* items, GlobalIndex size, std::string_view plural) {
  require_array(items, size, plural);
  return {items, static_cast<std::size_t>(size)};
}

/// The discrete gradient of edges with these pairs of nodes.
Matrix gradient_of(Context& context, const std::vector<GlobalIndex>& edges, const Partition& nodes) {
  std::vector<LocalIndex> offsets{0};
  std::vector<double> values;
  context.communicator().agree([&] {
    for (const GlobalIndex node : edges) {
      if (node < 0 || node >= nodes.global_size())
        fail("edge {} of a rank has a node outside the {} that have coordinates", values.size() / 2 + 1,
             nodes.global_size());
      values.push_back(values.size() % 2 == 0 ? -1 : 1);
      if (values.back() > 0) offsets.push_back(static_cast<LocalIndex>(values.size()));
    }
  });
  const std::string label = "kaon::c::gradient";
  return {context, Partition::with_directory(context.communicator(), std::ssize(edges) / 2), nodes,
          GlobalRows{upload(context, label, offsets), upload(context, label, edges), upload(context, label, values)}};
}

void require_count(LocalIndex rows, LocalIndex most) {
  if (rows < 0 || rows > most) fail("the number of rows is {}", rows);
}

}  // namespace

void ArraySolver::set_option(std::string_view name, std::string_view value) {
  c_calls::require_same_option(context_.communicator(), name, value);
  const std::string key = lower_case(trimmed(name));
  value = trimmed(value);
  if (key == "block-size") {
    block_size_ = parse_count(key, value, MultigridHints::most_modes);
  } else if (key == "role") {
    role_ = parse_choice<Role>(key, role_names, value);
  } else if (key == "reuse") {
    options_.reusable = c_calls::parse_switch(key, value);
  } else {
    kaon::set_option(options_, trimmed(name), value);
  }
  // PETSc tells its method only after the set-up, which mostly suits it already.
  auto* preconditioner = std::get_if<FixedPreconditioner>(&prepared_);
  if (key == "method" && preconditioner != nullptr && preconditioner->try_method(options_.method)) return;
  prepared_.emplace<std::monostate>();
}

void ArraySolver::set_memory(int memory) {
  context_.communicator().agree([&] { c_calls::require_memory_kind(memory); });
  memory_ = static_cast<Memory>(memory);
}

std::vector<Vector> ArraySolver::vectors_of(LocalIndex rows, int columns, const double* table,
                                            std::string_view plural) {
  std::vector<DeviceView<double>> copies;
  context_.communicator().agree([&] {
    copies = CallerArrays(context_, Memory::host)
                 .columns_of(table, rows, columns, plural, fmt::format("the array of {}", plural));
  });
  const Partition partition = Partition::with_directory(context_.communicator(), rows);
  std::vector<Vector> vectors;
  for (const DeviceView<double>& copy : copies) vectors.emplace_back(partition, copy);
  return vectors;
}

void ArraySolver::set_coordinates(LocalIndex nodes, int axes, const double* coordinates) {
  const Communicator& ranks = context_.communicator();
  const int most_axes = ranks.max(axes);
  ranks.agree([&] {
    if (axes < 2 || axes > 3 || axes != most_axes) fail("all ranks must give 2 axes, or all 3, not {}", axes);
    if (nodes < 0 || nodes > INT32_MAX / axes) fail("the number of nodes is {}", nodes);
  });
  coordinates_ = vectors_of(nodes, axes, coordinates, "coordinates");
  prepared_.emplace<std::monostate>();
}

void ArraySolver::set_near_null_space(LocalIndex rows, int vectors, const double* values) {
  const Communicator& ranks = context_.communicator();
  const int most_vectors = ranks.max(vectors);
  ranks.agree([&] {
    require_count(rows, INT32_MAX);
    if (vectors < 0 || vectors > MultigridHints::most_modes || vectors != most_vectors)
      fail("all ranks must give one number of near-null vectors, up to {}, not {}", MultigridHints::most_modes,
           vectors);
  });
  near_null_space_ = vectors_of(rows, vectors, values, "near-null vectors");
  prepared_.emplace<std::monostate>();
}

void ArraySolver::set_fields(LocalIndex rows, const int* fields) {
  DeviceView<double> numbers;
  context_.communicator().agree([&] {
    require_count(rows, INT32_MAX);
    const auto given = array_of(fields, rows, "fields");
    numbers = upload(context_, "kaon::c::fields", std::vector<double>(given.begin(), given.end()));
  });
  fields_.emplace(Partition::with_directory(context_.communicator(), rows), numbers);
  prepared_.emplace<std::monostate>();
}

void ArraySolver::set_edges(LocalIndex rows, const GlobalIndex* nodes, int base) {
  std::vector<GlobalIndex> edges;
  context_.communicator().agree([&] {
    require_count(rows, INT32_MAX / 2);
    require_base(base);
    for (const GlobalIndex node : array_of(nodes, 2 * GlobalIndex{rows}, "nodes"))
      edges.push_back(std::max<GlobalIndex>(node, -1) - base);
  });
  edges_ = std::move(edges);
  prepared_.emplace<std::monostate>();
}

void ArraySolver::set_matrix(const CallerRows& rows) {
  prepared_.emplace<std::monostate>();
  matrix_.reset();
  matrix_ = CallerArrays(context_, memory_).matrix_of(rows);
}

void ArraySolver::set_up(const CallerRows& rows) {
  set_matrix(rows);
  const ComplexMatrix matrix = *std::exchange(matrix_, std::nullopt);
  prepare(matrix);
  matrix_ = matrix;
}

void ArraySolver::prepare_if_due() {
  if (!matrix_) fail("the solver has no matrix yet; set it up first");
  if (std::holds_alternative<std::monostate>(prepared_)) prepare(*matrix_);
}

void ArraySolver::set_values(Scalar scalar, const double* values) {
  const Matrix pattern = matrix(scalar).real;
  std::vector<DeviceView<double>> parts;
  context_.communicator().agree([&] {
    parts = CallerArrays(context_, memory_)
                .columns_of(values, pattern.local_entries(), static_cast<int>(scalar), "values", "the array of values");
  });
  matrix_ = with_parts(pattern, parts);
  if (auto* solver = std::get_if<Solver>(&prepared_)) ++(solver->set_values(matrix_->real) ? reuses_ : set_ups_);
  if (auto* solver = std::get_if<ComplexSolver>(&prepared_)) ++(solver->set_values(*matrix_) ? reuses_ : set_ups_);
  if (role_ == Role::solver) return;
  auto* preconditioner = std::get_if<FixedPreconditioner>(&prepared_);
  try {
    if (preconditioner == nullptr || !preconditioner->try_values(matrix_->real)) return prepare(*matrix_);
  } catch (...) {
    prepared_.emplace<std::monostate>();
    throw;
  }
  ++reuses_;
}

SolveResult ArraySolver::solve(Scalar scalar, const double* b, double* x) {
  if (role_ != Role::solver) fail("a solve needs `role = solver`");
  const Partition& rows = matrix(scalar).real.row_partition();
  const CallerArrays arrays(context_, memory_);
  const auto parts = static_cast<int>(scalar);
  std::vector<DeviceView<double>> loads, unknowns;
  context_.communicator().agree([&] {
    loads = arrays.columns_of(b, rows.local_size(), parts, "right-hand sides", "the right-hand side");
    unknowns = arrays.columns_of(x, rows.local_size(), parts, "unknowns", "the starting guess");
  });
  prepare_if_due();
  const ComplexVector right_hand_side = with_parts(rows, loads), solution = with_parts(rows, unknowns);
  last_result_ = scalar == Scalar::real ? std::get<Solver>(prepared_).solve(right_hand_side.real, solution.real)
                                        : std::get<ComplexSolver>(prepared_).solve(right_hand_side, solution);
  arrays.deliver_columns(unknowns, x);
  return *last_result_;
}

void ArraySolver::precondition(const double* r, double* z) {
  if (role_ != Role::preconditioner) fail("applying a preconditioner needs `role = preconditioner`");
  const Partition& rows = matrix(Scalar::real).real.row_partition();
  const LocalIndex count = rows.local_size();
  const CallerArrays arrays(context_, memory_);
  DeviceView<const double> given;
  DeviceView<double> written;
  context_.communicator().agree([&] {
    given = arrays.to_read(r, count, "residuals");
    require_array(z, count, "corrections");
    if (std::less()(r, z + count) && std::less<const double*>()(z, r + count)) fail("r and z must not overlap");
    written = arrays.to_write(z, count);
  });
  prepare_if_due();
  // A vector has no constant form, but nothing writes to this one.
  const Vector residual(rows, DeviceView<double>(const_cast<double*>(given.data()), count));
  std::get<FixedPreconditioner>(prepared_).apply(residual, Vector(rows, written));
  arrays.deliver(written, z);
}

std::vector<std::string> ArraySolver::warnings() const {
  const auto* preconditioner = std::get_if<FixedPreconditioner>(&prepared_);
  return preconditioner != nullptr ? preconditioner->description().warnings : std::vector<std::string>();
}

std::string ArraySolver::description() const {
  const auto* preconditioner = std::get_if<FixedPreconditioner>(&prepared_);
  const std::optional<SolveResult> result = preconditioner != nullptr ? preconditioner->description() : last_result_;
  if (!result) return "Nothing has been chosen yet.";
  std::vector<std::string> lines = result->notes;
  if (preconditioner == nullptr) {
    lines.push_back(fmt::format("The last solve took {} iterations of {} with {}.", result->iterations,
                                name_of(result->method), name_of(result->preconditioner)));
  }
  for (int depth = 0; const LevelSummary& level : result->levels) {
    lines.push_back(
        fmt::format("Level {}: {} rows, {} entries, ranks: {}", depth++, level.rows, level.entries, level.ranks));
  }
  lines.push_back(fmt::format("Set-ups: {} from the start, {} for new values alone.", set_ups_, reuses_));
  return fmt::format("{}", fmt::join(lines, "\n"));
}

const ComplexMatrix& ArraySolver::matrix(Scalar scalar) const {
  if (!matrix_) fail("the solver has no matrix yet; set it up first");
  if (matrix_->imaginary.has_value() != (scalar == Scalar::complex))
    fail("the solver was set up for {} numbers, and this call is for the other kind",
         matrix_->imaginary ? "complex" : "real");
  return *matrix_;
}

MultigridHints ArraySolver::hints_for(const Partition& rows) {
  MultigridHints hints{block_size_, near_null_space_, fields_, std::nullopt, coordinates_};
  if (edges_) {
    if (coordinates_.empty()) fail("edges need the coordinates of their nodes");
    hints.gradient = gradient_of(context_, *edges_, coordinates_[0].partition());
  }
  return resolve_given_hints(context_, rows, std::move(hints));
}

void ArraySolver::prepare(const ComplexMatrix& matrix) {
  prepared_.emplace<std::monostate>();
  last_result_.reset();
  MultigridHints hints = hints_for(matrix.real.row_partition());
  try {
    if (role_ == Role::preconditioner) {
      if (matrix.imaginary) fail("`role = preconditioner` needs a real matrix");
      prepared_.emplace<FixedPreconditioner>(context_, matrix.real, options_, std::move(hints));
    } else if (matrix.imaginary) {
      prepared_.emplace<ComplexSolver>(context_, matrix, options_, hints);
    } else {
      prepared_.emplace<Solver>(context_, matrix.real, options_, std::move(hints));
    }
  } catch (...) {
    // A variant whose constructor threw holds nothing at all.
    prepared_.emplace<std::monostate>();
    throw;
  }
  ++set_ups_;
}

}  // namespace kaon::detail
