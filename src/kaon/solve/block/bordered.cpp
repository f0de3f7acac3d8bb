#include "kaon/solve/block/bordered.hpp"

#include "kaon/core/access.hpp"
#include "kaon/solve/factor/dense.hpp"
#include "kaon/solve/factor/dense_rows.hpp"
#include "kaon/sparse/algebra.hpp"
#include "kaon/sparse/formats/csr.hpp"
#include "kaon/sparse/product/diagonal_scaling.hpp"

namespace kaon::detail {
namespace {

constexpr const char* border_label = "kaon::solver::border";
/// The share by which the diagonal of S grows. It makes a singular S invertible, and is too small to cost iterations.
constexpr double regularisation = 1e-9;

/// One in the sparse rows, and zero in the border.
Vector mark_sparse_rows(Context& context, const Matrix& matrix) {
  Vector marks(border_label, matrix.row_partition());
  const RowPointers rows = matrix.local();
  const double most_entries = most_sparse_entries(matrix.rows(), matrix.entries());
  double* out = marks.data();
  launch(
      context, {border_label}, Access().writes(marks), matrix.local_rows(),
      KOKKOS_LAMBDA(LocalIndex row) { out[row] = rows.offsets[row + 1] - rows.offsets[row] > most_entries ? 0 : 1; });
  return marks;
}

/// A unit vector for each row of the border.
std::vector<Vector> border_directions(Context& context, const Vector& is_sparse) {
  const Communicator& ranks = context.communicator();
  const double* marks = is_sparse.data();
  const auto is_dense = KOKKOS_LAMBDA(LocalIndex row) { return marks[row] == 0; };
  const std::vector<LocalIndex> own =
      download(context, select_items(context, {border_label}, is_sparse.local_size(), is_dense));
  const GlobalIndex first = ranks.sum_of_lower_ranks(std::ssize(own));
  std::vector<Vector> directions(ranks.sum<GlobalIndex>(std::ssize(own)));
  for (GlobalIndex index = 0; index < std::ssize(directions); ++index) {
    const LocalIndex place = index >= first && index < first + std::ssize(own) ? own[index - first] : -1;
    directions[index] = Vector(border_label, is_sparse.partition());
    double* out = directions[index].data();
    launch(
        context, {border_label}, Access().writes(directions[index]), is_sparse.local_size(),
        KOKKOS_LAMBDA(LocalIndex row) { out[row] = row == place ? 1 : 0; });
  }
  return directions;
}

/// With W = M B and the Schur complement D - C W, the solution for (f, g) is y = (D - C W)^-1 (g - C M f) in the border
/// and M f - W y elsewhere.
class BorderedPreconditioner final : public ApproximateInverse {
 public:
  BorderedPreconditioner(Context& context, const Matrix& matrix, double sign, const MakePreconditioner& make)
      : context_(context),
        sign_(sign),
        is_sparse_(mark_sparse_rows(context, matrix)),
        directions_(border_directions(context, is_sparse_)),
        inner_(make(isolate_rows(context, matrix, is_sparse_, sign, regularisation))),
        sparse_part_(border_label, matrix.row_partition()) {
    eliminate(matrix);
  }

  void set_values(const Matrix& matrix) override {
    inner_->set_values(isolate_rows(context_, matrix, is_sparse_, sign_, regularisation));
    eliminate(matrix);
  }

  void apply(const Vector& r, const Vector& z) override {
    apply_inner(r, z);
    const std::size_t size = directions_.size();
    std::vector<double> left(size);
    for (std::size_t row = 0; row < size; ++row)
      left[row] = dot(context_, directions_[row], r) - dot(context_, border_rows_[row], z);
    for (std::size_t row = 0; row < size; ++row) {
      double value = 0;
      for (std::size_t column = 0; column < size; ++column)
        value += inverse_complement_[row * size + column] * left[column];
      add(context_, z, responses_[row], value);
    }
  }

  void describe(SolveResult& result) const override { inner_->describe(result); }

 private:
  void apply_inner(const Vector& r, const Vector& z) {
    multiply_entries(context_, sparse_part_, r, is_sparse_);
    inner_->apply(sparse_part_, z);
  }

  void eliminate(const Matrix& matrix) {
    const Matrix transposed = transpose(context_, matrix);
    border_rows_.clear();
    responses_.clear();
    for (const Vector& direction : directions_) {
      border_rows_.push_back(multiply(context_, transposed, direction));
      const Vector& response = responses_.emplace_back(border_label, direction.partition());
      apply_inner(multiply(context_, matrix, direction), response);
      assign(context_, response, response, -1);
      add(context_, response, direction);
    }
    inverse_complement_.clear();
    for (const Vector& row : border_rows_) {
      for (const Vector& response : responses_) inverse_complement_.push_back(dot(context_, row, response));
    }
    invert_in_any_units(inverse_complement_, static_cast<int>(directions_.size()));
  }

  Context& context_;
  double sign_;
  Vector is_sparse_;
  std::vector<Vector> directions_;
  std::unique_ptr<ApproximateInverse> inner_;
  Vector sparse_part_;
  /// The rows of [C D], and the columns of [-W; I].
  std::vector<Vector> border_rows_;
  std::vector<Vector> responses_;
  std::vector<double> inverse_complement_;
};

}  // namespace

std::unique_ptr<ApproximateInverse> make_bordered(Context& context, const Matrix& matrix, double sign,
                                                  const MakePreconditioner& make) {
  return std::make_unique<BorderedPreconditioner>(context, matrix, sign, make);
}

}  // namespace kaon::detail
