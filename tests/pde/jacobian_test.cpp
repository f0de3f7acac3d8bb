#include <gtest/gtest.h>

#include "kaon/pde/finite_differences.hpp"
#include "kaon/pde/finite_elements.hpp"
#include "kaon/sparse/algebra.hpp"

namespace kaon::detail {
namespace {

template <int D>
struct Scalar {
  static constexpr int dimension = D;
  [[maybe_unused]] static constexpr int components = 1;

  KAON_INLINE auto diffusivity(const auto& at) const { return 1 + at.x[0] + at.u[0] * at.u[0]; }
  KAON_INLINE auto reaction(const auto& at) const {
    return math::exp(at.u[0]) + at.u[0] * at.gradient[0][D - 1] + at.gradient[0][0];
  }
};

/// Each component depends on the other's value and gradient, and not symmetrically.
template <int D>
struct Coupled {
  static constexpr int dimension = D;
  static constexpr int components = 2;

  KAON_INLINE void flux(const auto& at, auto& flux) const {
    for (int axis = 0; axis < D; ++axis) {
      flux[0][axis] = (2 + at.u[1]) * at.gradient[0][axis] + at.gradient[1][0];
      flux[1][axis] = at.gradient[1][axis] * (1 + at.gradient[0][1] * at.gradient[0][1]);
    }
  }

  KAON_INLINE void reaction(const auto& at, auto& terms) const {
    terms[0] = at.u[0] * at.u[1];
    terms[1] = at.x[1] / (3 + at.u[0]);
  }
};

struct Cooling {
  KAON_INLINE auto operator()(const auto& at) const { return (1 + at.x[1]) * math::exp(-at.u[0]); }
};

struct Smooth {
  double phase;
  KAON_INLINE double operator()(const Place& at, int component = 0) const {
    return std::sin(phase + 3 * at.x[0] + (2 + component) * at.x[1] - at.x[2]);
  }
};

/// Returns the Jacobian's product with `direction`, which is set to one that leaves the fixed unknowns alone.
template <class System>
Vector expect_derivative_of_residual(Context& context, System& system, const Vector& direction) {
  const Vector& u = system.solution();
  system.set_guess(Smooth{2});
  assign(context, direction, u);
  system.set_guess(Smooth{0});
  add(context, direction, u, -1);
  Vector product = multiply(context, system.jacobian(u), direction);

  constexpr double step = 1e-6;
  const Vector shifted = system.make_state();
  const Vector r("kaon::test::r", u.partition());
  const Vector mismatch("kaon::test::mismatch", u.partition());
  assign(context, mismatch, product);
  for (const double sign : {-1, 1}) {
    assign(context, shifted, u);
    add(context, shifted, direction, sign * step);
    system.residual(shifted, r);
    add(context, mismatch, r, -sign / (2 * step));
  }
  EXPECT_LT(norm(context, mismatch), 1e-8 * norm(context, product));
  return product;
}

template <int D>
void check_differences(const char* points) {
  SCOPED_TRACE(points);
  Context context;
  FiniteDifferences system(context, Grid(context, parse_grid(points)), Scalar<D>());
  system.fix(0, Smooth{1});
  if (system.grid().box().dimension() > 1) system.fix(3, Smooth{1});
  system.add_exchange(1, Cooling());
  const Vector direction = system.make_state();
  const Vector product = expect_derivative_of_residual(context, system, direction);
  const Vector action("kaon::test::action", product.partition());
  system.jacobian_action(system.solution(), direction, action);
  add(context, action, product, -1);
  EXPECT_LT(norm(context, action), 1e-12 * norm(context, product));
}

template <class Physics>
void check_elements(const char* points) {
  for (const int order : {1, 2}) {
    SCOPED_TRACE(fmt::format("{}, order {}", points, order));
    Context context;
    const Mesh mesh = box_mesh(context, parse_grid(points));
    FiniteElements system(context, mesh, order, Physics());
    system.fix(mesh.boundary("xmin"), Smooth{1});
    system.fix(mesh.boundary("ymax"), Smooth{1}, 0);
    if constexpr (Physics::components == 1) system.add_exchange(mesh.boundary("xmax"), Cooling());
    expect_derivative_of_residual(context, system, system.make_state());
  }
}

TEST(PdeJacobian, OfDifferencesIsTheResidualsDerivative) {
  check_differences<2>("30");
  check_differences<2>("21x11");
  check_differences<2>("3x2");
  check_differences<3>("19x6x11");
}

TEST(PdeJacobian, OfScalarElementsIsTheResidualsDerivative) { check_elements<Scalar<2>>("7x6"); }

TEST(PdeJacobian, OfVectorElementsIsTheResidualsDerivative) { check_elements<Coupled<3>>("4x3x5"); }

}  // namespace
}  // namespace kaon::detail
