#include "kaon/sparse/files.hpp"

#include <filesystem>

#include "kaon/core/text.hpp"
#include "kaon/sparse/matrix_market.hpp"
#include "kaon/sparse/matrix_properties.hpp"
#include "kaon/sparse/model_problems.hpp"
#include "kaon/sparse/petsc_binary.hpp"

namespace kaon {
namespace {

enum class MatrixFormat { matrix_market, petsc };

MatrixFormat format_of(const std::string& path) {
  const std::string name = lower_case(path.ends_with(".gz") ? path.substr(0, path.size() - 3) : path);
  if (name.ends_with(".mtx")) return MatrixFormat::matrix_market;
  if (name.ends_with(".petsc")) return MatrixFormat::petsc;
  fail("cannot tell the format of {}; end its name with .mtx, .mtx.gz or .petsc", path);
}

}  // namespace

Matrix load_matrix(Context& context, const std::string& name) {
  if (is_model_problem(name)) return make_model_problem(context, name);
  context.communicator().agree([&] {
    std::error_code ignored;
    const bool looks_built_in = name.find(':') != std::string::npos && name.find('/') == std::string::npos;
    if (context.communicator().is_root() && looks_built_in && !std::filesystem::exists(name, ignored)) {
      fail("{} is no file and no built-in problem; the problems are {}", quote(name), model_problem_names);
    }
  });
  SharedInput input(context.communicator(), name);
  return is_petsc_binary(input.peek(8)) ? read_petsc_binary(context, input) : read_matrix_market(context, input);
}

void check_matrix_output(const Communicator& communicator, const std::string& path) {
  format_of(path);
  OutputFile::check(communicator, path);
}

void save_matrix(Context& context, const std::string& path, const Matrix& matrix) {
  const MatrixFormat format = format_of(path);
  OutputFile file(context.communicator(), path);
  if (format == MatrixFormat::petsc) {
    write_petsc_binary(context, file, matrix);
  } else {
    write_matrix_market(context, file, matrix);
  }
  file.commit();
}

Vector load_vector(Context& context, const std::string& path, GlobalIndex rows) {
  SharedInput input(context.communicator(), path);
  return row_sums(context, read_column(context, input, rows));
}

std::vector<Vector> load_vectors(Context& context, const std::string& path, GlobalIndex rows) {
  SharedInput input(context.communicator(), path);
  return columns_of(context, read_table(context, input, [&](GlobalIndex) { return rows; }));
}

std::vector<Vector> load_coordinates(Context& context, const std::string& path, GlobalIndex rows, int block_size) {
  SharedInput input(context.communicator(), path);
  const auto nodes_for = [&](GlobalIndex axes) {
    if (axes != 2 && axes != 3) fail("{} should have 2 or 3 coordinates in each row, not {}", path, axes);
    const GlobalIndex unknowns = block_size > 0 ? block_size : axes;
    if (rows % unknowns != 0) fail("{}: nodes of {} unknowns cannot make the matrix's {} rows", path, unknowns, rows);
    return rows / unknowns;
  };
  return columns_of(context, read_table(context, input, nodes_for, 2));
}

void save_vector(Context& context, const std::string& path, const Vector& vector) {
  save_vectors(context, path, {&vector, 1});
}

void save_vectors(Context& context, const std::string& path, std::span<const Vector> columns) {
  OutputFile file(context.communicator(), path);
  write_matrix_market(context, file, columns);
  file.commit();
}

}  // namespace kaon
