#pragma once

// Matrices and vectors by name. All of it is collective.

#include <string>

#include "kaon/sparse/matrix.hpp"

namespace kaon {

/// `name` is a built-in problem, or a Matrix Market or PETSc binary file, plain or compressed with gzip.
Matrix load_matrix(Context& context, const std::string& name);

/// Fails now if save_matrix() could not write `path`.
void check_matrix_output(const Communicator& communicator, const std::string& path);
/// The name's ending gives the format: .mtx or .petsc, either with an optional .gz.
void save_matrix(Context& context, const std::string& path, const Matrix& matrix);

/// Reads a Matrix Market column, or a number on each line, shared out evenly. Any length but `rows` is refused.
Vector load_vector(Context& context, const std::string& path, GlobalIndex rows);
/// Writes a Matrix Market array with 17 digits.
void save_vector(Context& context, const std::string& path, const Vector& vector);

}  // namespace kaon
