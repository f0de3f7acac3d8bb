#pragma once

#include <optional>

#include "kaon/solve/approximate_inverse.hpp"
#include "kaon/sparse/formats/sliced_matrix.hpp"

namespace kaon::detail {

/// The rows of a matrix that have nothing beside their diagonal, as PETSc's MatZeroRows leaves them. They make a
/// symmetric, definite matrix look neither if their columns remain, or if their diagonal has the other sign or is zero.
/// So they are solved apart from the rest. Every member is collective.
class DirichletRows {
 public:
  /// Nothing if the matrix has none.
  static std::optional<DirichletRows> find(Context& context, const Matrix& matrix);

  /// The matrix with their columns left out, and a diagonal like that of the other rows.
  Matrix free_part(const Matrix& matrix) const;

  /// Sets z to about A^-1 r, for a preconditioner `free` of free_part(). `method` is the one that z is for.
  void apply(ApproximateInverse& free, Method method, const Vector& r, const Vector& z) const;

 private:
  DirichletRows(Context& context, const Matrix& matrix, Vector is_free, Vector diagonal, double usual_diagonal);

  Context& context_;
  Vector is_free_;
  Vector diagonal_;
  double usual_diagonal_;
  /// The entries of the other rows in their columns.
  SlicedMatrix coupling_;
  Vector fixed_values_, free_residual_;
};

}  // namespace kaon::detail
