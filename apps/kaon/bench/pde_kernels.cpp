#include <numbers>

#include "kaon/pde/discontinuous_galerkin.hpp"
#include "kaon/pde/equations.hpp"
#include "kaon/pde/euler.hpp"
#include "kaon/pde/finite_differences.hpp"
#include "kaon/pde/finite_elements.hpp"
#include "kaon/sparse/algebra.hpp"
#include "kernels.hpp"

namespace kaon::detail::cli::bench {
namespace {

Box cube(int points) { return {{points, points, points}}; }

/// a + b x^2 + c (y^2 + z^2), for which second differences are exact.
struct Bowl {
  double a;
  double b;
  double c;
  KAON_INLINE double operator()(const Place& at, int = 0) const {
    return a + b * at.x[0] * at.x[0] + c * (at.x[1] * at.x[1] + at.x[2] * at.x[2]);
  }
};

/// Its gradient has the length 3.
struct Slope {
  KAON_INLINE double operator()(const Place& at, int) const { return at.x[0] + 2 * at.x[1] - 2 * at.x[2]; }
};

/// The gas of a density wave that drifts along x at unit speed and pressure, or else its rate of change.
struct DensityWave {
  bool is_rate;
  KAON_INLINE double operator()(const Place& at, int component) const {
    constexpr double turn = 2 * std::numbers::pi;
    const double density = is_rate ? -0.2 * turn * std::cos(turn * at.x[0]) : 1 + 0.2 * std::sin(turn * at.x[0]);
    return component < 2 ? density : component < 4 ? 0 : 0.5 * density + (is_rate ? 0 : 2.5);
  }
};

/// Poisson's equation on a cube, whose guess and boundary values are those of `bowl`.
struct PoissonOnGrid {
  PoissonOnGrid(const Bench& bench, int share)
      : system(bench.context, Grid(bench.context, cube(bench.side(share, 5))), {}),
        u(system.solution()),
        r(data_label, u.partition()) {
    for (int side = 0; side < 6; ++side) system.fix(side, bowl);
    system.set_guess(bowl);
  }

  static constexpr double laplacian = 10;
  Bowl bowl{1, 1, 2};
  FiniteDifferences<Poisson<3>> system;
  Vector u;
  Vector r;
};

struct PoissonOnMesh {
  explicit PoissonOnMesh(const Bench& bench)
      : mesh(box_mesh(bench.context, cube(1 + bench.side(12, 2)))),
        system(bench.context, mesh, 1, {}),
        u(system.solution()) {
    system.set_guess(Slope());
  }

  /// `image` should be the stiffness matrix times u, whose energy is known.
  Measurement measured(Context& context, double seconds, double further_bytes, const Vector& image) const {
    return {seconds, 16.0 * mesh.cells() + 32.0 * mesh.vertices.size() + further_bytes, 1.0 * mesh.cells(),
            std::abs(dot(context, u, image) - 9) < 1e-8};
  }

  Mesh mesh;
  FiniteElements<Poisson<3>> system;
  Vector u;
};

}  // namespace

Measurement fd_residual(const Bench& bench) {
  PoissonOnGrid problem(bench, 1);
  const double seconds = bench.time([&] {
    problem.u.mark_written();
    problem.system.residual(problem.u, problem.r);
  });
  problem.system.add_source(Bowl{-PoissonOnGrid::laplacian, 0, 0});
  return {seconds, 3 * problem.u.owned_bytes(), 1.0 * problem.u.local_size(),
          bench.agree(problem.r, problem.system.load(), 1e-7)};
}

Measurement fd_jacobian(const Bench& bench) {
  PoissonOnGrid problem(bench, 2);
  const Matrix matrix = problem.system.jacobian(problem.u);
  const double seconds = bench.time([&] { problem.system.jacobian(problem.u); });
  const Vector v = problem.system.make_state();
  fill_with_noise(bench.context, v, 0);
  problem.system.jacobian_action(problem.u, v, problem.r);
  return {seconds, 8.0 * matrix.local_entries() + 4.0 * matrix.local_rows(), 1.0 * matrix.local_rows(),
          bench.agree(multiply(bench.context, matrix, v), problem.r)};
}

Measurement ngs(const Bench& bench) {
  PoissonOnGrid problem(bench, 1);
  problem.system.add_source(Bowl{-PoissonOnGrid::laplacian, 0, 0});
  // The error starts as a step at the boundary, which is rough.
  problem.system.set_guess(Bowl{2, problem.bowl.b, problem.bowl.c});
  const auto residual_norm = [&] {
    problem.system.residual(problem.u, problem.r);
    return norm(bench.context, problem.r);
  };
  const double before = residual_norm();
  const double seconds = bench.time([&] { problem.system.smooth(problem.u); });
  const bool smooths = residual_norm() < 0.5 * before;
  problem.system.set_guess(problem.bowl);
  problem.system.smooth(problem.u);
  return {seconds, 3 * problem.u.owned_bytes(), 1.0 * problem.u.local_size(),
          problem.system.l2_error(problem.bowl) < 1e-12 && smooths};
}

Measurement fem_residual(const Bench& bench) {
  PoissonOnMesh problem(bench);
  const Vector r(data_label, problem.u.partition());
  const double seconds = bench.time([&] {
    problem.u.mark_written();
    problem.system.residual(problem.u, r);
  });
  return problem.measured(bench.context, seconds, 2 * r.owned_bytes(), r);
}

Measurement fem_jacobian(const Bench& bench) {
  PoissonOnMesh problem(bench);
  const Matrix matrix = problem.system.jacobian(problem.u);
  const double seconds = bench.time([&] { problem.system.jacobian(problem.u); });
  return problem.measured(bench.context, seconds, 12.0 * matrix.local_entries(),
                          multiply(bench.context, matrix, problem.u));
}

Measurement fem_assembly(const Bench& bench) {
  const PoissonOnMesh problem(bench);
  std::optional<Matrix> matrix;
  const double seconds = bench.time([&] {
    matrix.reset();
    FiniteElements<Poisson<3>> system(bench.context, problem.mesh, 1, {});
    matrix = system.jacobian(system.solution());
  });
  return problem.measured(bench.context, seconds, 12.0 * matrix->local_entries(),
                          multiply(bench.context, *matrix, problem.u));
}

Measurement dg_rhs(const Bench& bench) {
  constexpr int order = 2;
  const int cubes = bench.side(2 * 6 * 5 * lagrange_size(3, order), 4);
  DiscontinuousGalerkin system(bench.context, box_mesh(bench.context, cube(cubes + 1), true), order, Euler<3>());
  system.set_state(DensityWave{false});
  const Vector& u = system.solution();
  MeshFunction rate = system.function();
  rate.values = system.make_state();
  const Vector next = system.make_state();
  const double seconds = bench.time([&] {
    u.mark_written();
    system.stage({}, u, rate.values, next);
  });
  return {seconds, 3 * u.owned_bytes(), 1.0 * rate.mesh.cells(),
          l2_error(bench.context, rate, DensityWave{true}) < 4.0 / (cubes * cubes)};
}

}  // namespace kaon::detail::cli::bench
