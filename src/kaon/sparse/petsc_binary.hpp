#pragma once

// PETSc's binary format for a real sparse matrix: a header, row lengths, columns and values, all big-endian.

#include "kaon/core/input_file.hpp"
#include "kaon/core/output_file.hpp"
#include "kaon/sparse/matrix.hpp"

namespace kaon {

bool is_petsc_binary(std::string_view start_of_file);

/// Reads the file's first object, with 32- or 64-bit indices. Collective.
Matrix read_petsc_binary(Context& context, SharedInput& input);

/// Uses 32-bit indices where they suffice, as PETSc's usual build does. Collective.
void write_petsc_binary(Context& context, OutputFile& file, const Matrix& matrix);

}  // namespace kaon
