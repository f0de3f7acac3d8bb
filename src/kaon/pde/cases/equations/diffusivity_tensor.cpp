#include "kaon/pde/cases/equations/diffusivity_tensor.hpp"

#include "kaon/pde/cases/guards/samples.hpp"
#include "kaon/pde/mesh/place_name.hpp"

namespace kaon::detail {
namespace {

Formula tensor_entry(CaseRun& run, int row, int column, double otherwise) {
  const int dimension = run.problem.dimension;
  return run.coefficient([&](const Material& material) {
    const bool is_stated = !material.tensor.empty() && row < dimension && column < dimension;
    return is_stated ? material.tensor[row * dimension + column] : otherwise;
  });
}

}  // namespace

DiffusivityTensor::DiffusivityTensor(CaseRun& run) : is_zero_(!run.problem.is_anisotropic()) {
  for (int row = 0; row < 3; ++row) {
    for (int column = row; column < 3; ++column)
      entries_[symmetric_entry(row, column)] = tensor_entry(run, row, column, 0);
  }
}

TensorCheck::TensorCheck(CaseRun& run) {
  for (int entry = 0; entry < 9; ++entry)
    rows_[entry] = tensor_entry(run, entry / 3, entry % 3, entry % 4 == 0 ? 1 : 0);
}

void TensorCheck::require_definite(const CaseRun& run) const {
  const DomainSamples samples(run, std::ranges::all_of(rows_, &Formula::is_constant));
  const LeastSample worst = find_least(run.context, samples, *this);
  if (worst.value >= 0) return;
  fail("{}: the diffusivity must be symmetric and positive definite, and at {} it is not", run.problem.name,
       place_name(worst.at.x, run.problem.dimension));
}

}  // namespace kaon::detail
