// For curl curl E + beta E with edge elements. A smoother leaves two kinds of error: gradients, which the curl does not
// see, and smooth vector fields. Both are fields on the nodes, where multigrid works. With P one of the maps from nodes
// to edges, a correction is
//
//   x += P (P^T A P)^-1 P^T (b - A x),
//
// where P is the discrete gradient G, or the interpolation of a field along one axis. A cycle smooths, corrects in the
// gradients, in all axes at once, in the gradients again, and smooths; so it is symmetric.
//
// The edges stay in double precision: beside the curl, single precision would lose a small beta.
//
// Source: Kolev and Vassilevski, "Parallel auxiliary space AMG for H(curl) problems"; the hypre manual, "AMS".

#include "kaon/solve/maxwell/auxiliary_space.hpp"

#include <deque>

#include "kaon/core/access.hpp"
#include "kaon/solve/amg/smoothers/polynomial_smoother.hpp"
#include "kaon/solve/maxwell/edge_geometry.hpp"
#include "kaon/sparse/algebra.hpp"
#include "kaon/sparse/formats/csr.hpp"
#include "kaon/sparse/formats/matrix_properties.hpp"
#include "kaon/sparse/product/diagonal_scaling.hpp"

namespace kaon::detail {
namespace {

constexpr const char* maxwell_label = "kaon::maxwell::cycle";
/// The axes' corrections overlap, and add up to as much as twice the error. Damped, they cannot make it grow.
constexpr double axis_damping = 0.8;
/// A diagonal entry of P^T A P below this share of its terms is rounding, as G^T A G is where beta is zero.
constexpr double rounding_share = 1e-12;

/// Zero for an edge whose row fixes its unknown, and otherwise one. The nodal spaces leave such edges alone.
Vector free_edges(Context& context, const Matrix& matrix) {
  constexpr double least_coupling = 1e-6;
  Vector marks(maxwell_label, matrix.row_partition());
  const RowPointers rows = matrix.local();
  double* mark = marks.data();
  launch(
      context, {maxwell_label, 12.0 * matrix.local_entries()}, Access().writes(marks), marks.local_size(),
      KOKKOS_LAMBDA(LocalIndex edge) {
        double own = 0, others = 0;
        for (LocalIndex entry = rows.offsets[edge]; entry < rows.offsets[edge + 1]; ++entry)
          (rows.columns[entry] == edge ? own : others) += fabs(rows.values[entry]);
        mark[edge] = others > least_coupling * own ? 1 : 0;
      });
  return marks;
}

/// One at the nodes that take part in a space, and zero at those where P^T A P is nothing but rounding.
Vector active_nodes(Context& context, const Matrix& restriction, const Vector& edge_diagonal, const Matrix& nodal) {
  const Vector with_neighbours = with_ghosts(context, edge_diagonal, restriction.halo());
  const double* edges = with_neighbours.data();
  const RowPointers rows = restriction.local();
  Vector marks = diagonal(context, nodal);
  double* mark = marks.data();
  launch(
      context, {maxwell_label}, Access().updates(marks), marks.local_size(), KOKKOS_LAMBDA(LocalIndex node) {
        double terms = 0;
        for (LocalIndex entry = rows.offsets[node]; entry < rows.offsets[node + 1]; ++entry)
          terms += rows.values[entry] * rows.values[entry] * fabs(edges[rows.columns[entry]]);
        mark[node] = fabs(mark[node]) > rounding_share * terms ? 1 : 0;
      });
  return marks;
}

/// A space on the nodes, for a cycle whose edges are scaled to a unit diagonal.
class NodalSpace {
 public:
  NodalSpace(Context& context, const Matrix& matrix, const Vector& edge_diagonal, const Vector& inverse_scales,
             const Matrix& prolongator, Part part, const NestingOptions& nesting)
      : prolongator_(context, "kaon::maxwell::prolong", prolongator),
        b_(maxwell_label, prolongator.column_partition()) {
    const Matrix restriction = transpose(context, prolongator);
    const Matrix nodal = triple_product(context, restriction, matrix, prolongator);
    const Vector is_active = active_nodes(context, restriction, edge_diagonal, nodal);
    const double active = dot(context, is_active, is_active);
    if (active == 0) return;
    restriction_.emplace(context, "kaon::maxwell::restrict", restriction);
    restriction_->set_values(restriction, is_active, inverse_scales);
    prolongator_.set_values(prolongator, inverse_scales, is_active);
    correction_ = prolongator_.make_operand();
    const double mean_diagonal = dot(context, is_active, diagonal(context, nodal)) / active;
    solver_.emplace(context, isolate_rows(context, nodal, is_active, mean_diagonal), part, Preconditioner::amg,
                    nesting);
  }

  bool is_empty() const { return !solver_; }
  /// A vector for the residual, with the ghosts that the restriction of any space reads: all have G's pattern.
  Vector make_residual() const { return restriction_->make_operand(); }

  void correct(const Vector& residual, double damping, const Vector& x) const {
    restriction_->multiply(residual, b_);
    solver_->apply(b_, correction_);
    prolongator_.combine(correction_, {x, 1, x, 0, damping}, x);
  }
  void describe(SolveResult& result) const { solver_->describe(result); }

 private:
  amg::LevelMatrix<double> prolongator_;
  std::optional<amg::LevelMatrix<double>> restriction_;
  std::optional<PartSolver> solver_;
  Vector b_, correction_;
};

class AuxiliarySpace final : public ApproximateInverse {
 public:
  AuxiliarySpace(Context& context, const Matrix& matrix, const Matrix& gradient, const std::vector<Vector>& coordinates,
                 const NestingOptions& nesting, const SlicePattern* pattern)
      : context_(context), gradient_(gradient), coordinates_(coordinates), nesting_(nesting) {
    edges_.matrix.emplace(context, "kaon::maxwell::smooth", matrix,
                          pattern != nullptr ? *pattern : make_slice_pattern(context, matrix, SliceSearch::thorough));
    edges_.x = edges_.matrix->make_operand();
    b_ = edges_.matrix->make_operand();
    set_values(matrix);
  }

  void set_values(const Matrix& matrix) override {
    const amg::LevelScales scales = amg::finest_scales(context_, matrix);
    scales_ = scales.factors;
    const Vector edge_diagonal = diagonal(context_, matrix), inverse_scales = reciprocals(context_, scales_);
    const Vector is_free = free_edges(context_, matrix);
    const Vector all_nodes = make_vector(context_, maxwell_label, gradient_.column_partition(), 1);
    const auto add_space = [&](std::deque<NodalSpace>& spaces, const Matrix& prolongator, Part part) {
      spaces.emplace_back(context_, matrix, edge_diagonal, inverse_scales,
                          scale_matrix(context_, is_free, prolongator, all_nodes), part, nesting_);
      if (spaces.back().is_empty()) return spaces.pop_back();
      edges_.residual = spaces.back().make_residual();
    };
    gradients_.clear();
    axes_.clear();
    add_space(gradients_, gradient_, Part::gradients);
    for (const Vector& coordinate : coordinates_)
      add_space(axes_, edge_interpolation(context_, gradient_, coordinate), Part::vectors);
    edges_.matrix->set_values(matrix, scales_, scales_);
    const double sign = scales.has_positive ? 1 : -1;
    smoother_.set_up(context_, edges_, matrix, scales, {.sign = sign});
    smoother_.set_spectral_radius(
        amg::estimate_spectral_radii<double>(context_, {smoother_.spectrum_problem(edges_)}, sign)[0]);
  }

  void apply(const Vector& r, const Vector& z) override {
    multiply_entries(context_, b_, r, scales_);
    smoother_.presmooth(edges_, b_);
    correct_in(gradients_, 1);
    correct_in(axes_, axis_damping);
    correct_in(gradients_, 1);
    smoother_.postsmooth(edges_, b_, amg::ScaledResult{scales_, 1, z});
  }

  void describe(SolveResult& result) const override {
    if (!gradients_.empty()) gradients_[0].describe(result);
    if (!axes_.empty()) axes_[0].describe(result);
  }

 private:
  void correct_in(const std::deque<NodalSpace>& spaces, double damping) {
    if (!spaces.empty()) edges_.compute_residual(b_);
    for (const NodalSpace& space : spaces) space.correct(edges_.residual, damping, edges_.x);
  }

  Context& context_;
  const Matrix& gradient_;
  const std::vector<Vector>& coordinates_;
  NestingOptions nesting_;
  Vector scales_, b_;
  amg::LevelSystem<double> edges_;
  amg::ChebyshevSmoother<double> smoother_;
  /// One space, or none if beta is zero everywhere.
  std::deque<NodalSpace> gradients_;
  std::deque<NodalSpace> axes_;
};

}  // namespace

std::unique_ptr<ApproximateInverse> make_auxiliary_space(Context& context, const Matrix& matrix,
                                                         const MultigridHints& hints, const NestingOptions& nesting,
                                                         const SlicePattern* pattern) {
  if (!hints.gradient) fail("`pc = maxwell` needs `gradient` and `coordinates`");
  return std::make_unique<AuxiliarySpace>(context, matrix, *hints.gradient, hints.coordinates, nesting, pattern);
}

}  // namespace kaon::detail
