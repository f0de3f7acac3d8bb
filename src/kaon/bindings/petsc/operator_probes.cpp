#include "kaon/bindings/petsc/operator_probes.hpp"

#include <algorithm>
#include <cmath>
#include <random>

namespace kaon::detail::petsc {
namespace {

/// One for each of this rank's columns, from 1 to 2.
std::vector<double> random_operand(Mat matrix, unsigned draw) {
  PetscInt first = 0, end = 0;
  check(MatGetOwnershipRangeColumn(matrix, &first, &end));
  std::seed_seq seed{draw, static_cast<unsigned>(first)};
  std::mt19937 engine(seed);
  std::vector<double> operand(end - first);
  std::ranges::generate(operand, [&] { return std::uniform_real_distribution<double>(1, 2)(engine); });
  return operand;
}

std::vector<double> product_with(Mat matrix, const std::vector<double>& operand) {
  Vec in = nullptr, out = nullptr;
  check(MatCreateVecs(matrix, &in, &out));
  const Owned<Vec> in_owner(in), out_owner(out);
  set_entries(in, operand);
  check(MatMult(matrix, in, out));
  return entries_of(out);
}

}  // namespace

DiagonalRows confirmed_in(Mat matrix, const DiagonalRows& candidates) {
  if (on_all_ranks(ranks_of(matrix), candidates.empty())) return {};
  // Above the noise of a Jacobian by finite differences.
  constexpr double tolerance = 1e-6;
  // (A u)_i / u_i is the same for every u only if row i has nothing beside its diagonal.
  const std::vector<double> operand = random_operand(matrix, 0), product = product_with(matrix, operand);
  const std::vector<double> sums = product_with(matrix, std::vector<double>(operand.size(), 1));
  DiagonalRows confirmed;
  for (const auto& candidate : candidates) {
    const std::int32_t row = candidate.first;
    if (std::abs(product[row] / operand[row] - sums[row]) < tolerance * std::abs(sums[row]))
      confirmed.emplace_back(row, sums[row]);
  }
  return confirmed;
}

std::vector<double> random_signs(Mat matrix, unsigned draw) {
  std::vector<double> signs = random_operand(matrix, draw);
  for (double& sign : signs) sign = sign < 1.5 ? -1 : 1;
  return signs;
}

std::vector<double> product_with_signs(Mat matrix, unsigned draw) {
  return product_with(matrix, random_signs(matrix, draw));
}

bool satisfy(const DiagonalRows& rows, Vec b, Vec x) {
  if (on_all_ranks(ranks_of(x), rows.empty())) return false;
  const PetscScalar* loads = nullptr;
  PetscScalar* guess = nullptr;
  check(VecGetArrayRead(b, &loads));
  check(VecGetArray(x, &guess));
  bool is_unchanged = true;
  for (const auto& [row, diagonal] : rows) {
    const double value = loads[row] / diagonal;
    is_unchanged = std::exchange(guess[row], value) == value && is_unchanged;
  }
  check(VecRestoreArray(x, &guess));
  check(VecRestoreArrayRead(b, &loads));
  return !on_all_ranks(ranks_of(x), is_unchanged);
}

}  // namespace kaon::detail::petsc
