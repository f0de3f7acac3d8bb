#include "kaon/sparse/files.hpp"

#include <filesystem>

#include "kaon/core/io/file_endings.hpp"
#include "kaon/core/text/text.hpp"
#include "kaon/sparse/formats/matrix_properties.hpp"
#include "kaon/sparse/formats/real_form.hpp"
#include "kaon/sparse/gallery/model_problems.hpp"
#include "kaon/sparse/io/matrix_market.hpp"
#include "kaon/sparse/io/matrix_market_header.hpp"
#include "kaon/sparse/io/petsc_binary.hpp"

namespace kaon {

using namespace detail;

namespace {

bool names_petsc(const std::string& path) { return format_ending(path) == ".petsc" || format_ending(path) == ".bin"; }

void require_matrix_format(const std::string& path) {
  const std::string ending = format_ending(path);
  if (ending.empty() || ending == ".mtx" || ending == ".mm" || names_petsc(path)) return;
  fail("cannot write a matrix in the format that {} names; end its name with .mtx, .mtx.gz or .petsc", path);
}

std::vector<ComplexVector> complex_columns_of(Context& context, const ComplexMatrix& table) {
  std::vector<ComplexVector> columns;
  for (const Vector& column : columns_of(context, table.real)) columns.push_back({column});
  if (!table.imaginary) return columns;
  auto next = columns.begin();
  for (const Vector& column : columns_of(context, *table.imaginary)) next++->imaginary = column;
  return columns;
}

std::vector<Vector> real_parts(std::span<const ComplexVector> columns) {
  std::vector<Vector> parts(columns.size());
  std::ranges::transform(columns, parts.begin(), &ComplexVector::real);
  return parts;
}

std::vector<ComplexVector> load_columns(Context& context, const std::string& path, const RowsForColumns& rows_for,
                                        int least_columns, Numbers numbers) {
  SharedInput input(context.communicator(), path);
  const std::string start = input.peek(1024);
  if (has_matrix_market_banner(start))
    return complex_columns_of(context, read_matrix_market_columns(context, input, rows_for, numbers));
  HostColumns table = is_petsc_binary(start) ? read_petsc_vectors(context, input, rows_for)
                                             : read_plain_table(input, rows_for, least_columns);
  const Partition partition = Partition::even(context.communicator(), table.rows);
  std::vector<ComplexVector> vectors;
  vectors.reserve(table.columns.size());
  for (std::vector<double>& column : table.columns) {
    vectors.push_back({Vector(partition, upload(context, "kaon::files::column", std::exchange(column, {})))});
  }
  return vectors;
}

void write_table(Context& context, OutputFile& file, std::span<const Vector> columns, char separator) {
  if (columns.empty()) return;
  std::vector<double> rows(columns.size() * columns[0].partition().local_size());
  for (std::size_t column = 0; column < columns.size(); ++column) {
    const auto values = on_host(context, columns[column].owned());
    for (std::size_t row = 0; row < values.size(); ++row) rows[row * columns.size() + column] = values(row);
  }
  file.write_numbers(rows, static_cast<int>(columns.size()), separator);
}

ComplexMatrix load_any_matrix(Context& context, const std::string& name, Numbers numbers) {
  if (is_model_problem(name)) return {make_model_problem(context, name)};
  context.communicator().agree([&] {
    std::error_code ignored;
    const bool looks_built_in = name.find(':') != std::string::npos && name.find('/') == std::string::npos;
    if (context.communicator().is_root() && looks_built_in && !std::filesystem::exists(name, ignored)) {
      fail("{} is no file and no built-in problem; the problems are {}", quote(name), model_problem_names);
    }
  });
  SharedInput input(context.communicator(), name);
  const std::string start = input.peek(1024);
  if (is_petsc_binary(start)) return {read_petsc_binary(context, input)};
  if (!has_matrix_market_banner(start) && start.find('\0') != std::string::npos) {
    fail(
        "{} is an archive, or a binary file that is not PETSc's; unpack it, or save the matrix in Matrix Market's "
        "format, as scipy.io.mmwrite does",
        name);
  }
  return read_matrix_market(context, input, numbers);
}

}  // namespace

Matrix load_matrix(Context& context, const std::string& name) {
  return load_any_matrix(context, name, Numbers::real).real;
}

ComplexMatrix load_complex_matrix(Context& context, const std::string& name) {
  return load_any_matrix(context, name, Numbers::real_or_complex);
}

void check_matrix_output(const Communicator& communicator, const std::string& path) {
  require_matrix_format(path);
  OutputFile::check(communicator, path);
}

void save_matrix(Context& context, const std::string& path, const Matrix& matrix) {
  save_complex_matrix(context, path, {matrix});
}

void save_complex_matrix(Context& context, const std::string& path, const ComplexMatrix& matrix) {
  require_matrix_format(path);
  if (matrix.imaginary) require_complex_format(path);
  OutputFile file(context.communicator(), path);
  if (names_petsc(path)) {
    write_petsc_binary(context, file, matrix.real);
  } else {
    write_matrix_market(context, file, with_common_pattern(context, matrix));
  }
  file.commit();
}

Vector load_vector(Context& context, const std::string& path, GlobalIndex rows) {
  const std::vector<Vector> columns = load_vectors(context, path, rows);
  if (columns.size() != 1) fail("{} should have one column, not {}", path, columns.size());
  return columns[0];
}

std::vector<Vector> load_vectors(Context& context, const std::string& path, GlobalIndex rows) {
  return real_parts(load_columns(
      context, path, [&](GlobalIndex) { return rows; }, 1, Numbers::real));
}

std::vector<ComplexVector> load_complex_vectors(Context& context, const std::string& path, GlobalIndex rows) {
  return load_columns(
      context, path, [&](GlobalIndex) { return rows; }, 1, Numbers::real_or_complex);
}

std::vector<Vector> load_coordinates(Context& context, const std::string& path, GlobalIndex rows, int block_size) {
  const auto nodes_for = [&](GlobalIndex axes) {
    if (axes != 2 && axes != 3) fail("{} should have 2 or 3 coordinates in each row, not {}", path, axes);
    const GlobalIndex unknowns = block_size > 0 ? block_size : axes;
    if (rows % unknowns != 0) fail("{}: nodes of {} unknowns cannot make the matrix's {} rows", path, unknowns, rows);
    return rows / unknowns;
  };
  return real_parts(load_columns(context, path, nodes_for, 2, Numbers::real));
}

void require_vector_format(const std::string& path) {
  require_ending(path, "vectors", {".mtx", ".mm", ".csv", ".tsv", ".petsc", ".bin"});
}

void require_complex_format(const std::string& path) { require_ending(path, "complex numbers", {".mtx", ".mm"}); }

void save_vector(Context& context, const std::string& path, const Vector& vector) {
  save_vectors(context, path, {&vector, 1});
}

void save_vectors(Context& context, const std::string& path, std::span<const Vector> columns,
                  std::string_view comment) {
  require_vector_format(path);
  OutputFile file(context.communicator(), path);
  if (names_petsc(path)) {
    for (const Vector& column : columns) write_petsc_binary(context, file, column);
  } else if (const char separator = separator_for(path); separator != ' ') {
    if (!comment.empty()) file.write(fmt::format("# {}\n", comment));
    write_table(context, file, columns, separator);
  } else {
    write_matrix_market(context, file, columns, comment);
  }
  file.commit();
}

void save_complex_vectors(Context& context, const std::string& path, std::span<const ComplexVector> columns,
                          std::string_view comment) {
  if (std::ranges::none_of(columns, [](const ComplexVector& column) { return column.imaginary.has_value(); }))
    return save_vectors(context, path, real_parts(columns), comment);
  require_complex_format(path);
  OutputFile file(context.communicator(), path);
  write_matrix_market(context, file, columns, comment);
  file.commit();
}

}  // namespace kaon
