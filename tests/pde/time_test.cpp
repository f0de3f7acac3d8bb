#include <gtest/gtest.h>

#include "kaon/pde/finite_elements.hpp"
#include "kaon/pde/time/transient.hpp"

namespace kaon::detail {
namespace {

/// With capacities of 1 and 2, the pair turns through the angle t^2 / 2 while it diffuses.
struct TurningPair {
  static constexpr int dimension = 2;
  static constexpr int components = 2;
  double speed = 0;

  KAON_INLINE void flux(const auto& at, auto& flux) const {
    for (int entry = 0; entry < 4; ++entry) flux[entry / 2][entry % 2] = at.gradient[entry / 2][entry % 2];
  }
  KAON_INLINE void reaction(const auto& at, auto& terms) const {
    terms[0] = speed * at.u[1];
    terms[1] = -2 * speed * at.u[0];
  }
};

struct PairCapacity {
  KAON_INLINE double operator()(const Place&, int component) const { return 1 + component; }
};

struct TurnedPair {
  double time;

  KAON_INLINE double operator()(const Place& at, int component) const {
    return (1 + at.x[0]) * (component == 0 ? std::cos(time * time / 2) : std::sin(time * time / 2));
  }
};

double error_of_steps(double step) {
  Context context;
  const Mesh mesh = box_mesh(context, parse_grid("4x3"));
  FiniteElements system(context, mesh, 2, TurningPair());
  const auto set_time = [&](double time) {
    system.physics().speed = time;
    for (const char* side : {"xmin", "xmax"}) system.fix(mesh.boundary(side), TurnedPair{time});
  };
  set_time(0);
  system.set_guess(TurnedPair{0});
  TransientSystem transient = with_capacity(context, system, PairCapacity());
  transient.set_time = set_time;
  const TimeResult result = advance(context, transient, {.end = 2, .step = step});
  EXPECT_TRUE(result.finished()) << result.message;
  EXPECT_EQ(result.time, 2);
  return l2_error(context, system.function(), TurnedPair{2});
}

TEST(PdeTime, AUsersSystemConvergesAtOrderTwo) { EXPECT_NEAR(error_of_steps(0.1) / error_of_steps(0.05), 4, 0.3); }

}  // namespace
}  // namespace kaon::detail
