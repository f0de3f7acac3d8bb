#include "kaon/solve/dense.hpp"

#include <Eigen/Eigenvalues>
#include <Eigen/LU>
#include <Eigen/QR>

namespace kaon {

void invert_where_possible(std::vector<double>& matrix, int size) {
  constexpr double negligible = 1e-12;
  if (size == 0) return;
  // Reading rows as columns transposes both the matrix and its inverse.
  Eigen::Map<Eigen::MatrixXd> entries(matrix.data(), size, size);
  const Eigen::PartialPivLU<Eigen::MatrixXd> factors(entries);
  if (factors.matrixLU().diagonal().cwiseAbs().minCoeff() > negligible && factors.rcond() > negligible) {
    entries = factors.inverse();
    return;
  }
  Eigen::CompleteOrthogonalDecomposition<Eigen::MatrixXd> decomposition(size, size);
  decomposition.setThreshold(negligible);
  entries = decomposition.compute(entries).pseudoInverse().eval();
}

double largest_eigenvalue(const std::vector<double>& diagonal, const std::vector<double>& beside) {
  using Values = Eigen::Map<const Eigen::VectorXd>;
  const Eigen::Index size = std::ssize(diagonal);
  Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver;
  solver.computeFromTridiagonal(Values(diagonal.data(), size), Values(beside.data(), size - 1), Eigen::EigenvaluesOnly);
  return solver.eigenvalues().maxCoeff();
}

}  // namespace kaon
