// State new physics as pointwise functions. Kaon supplies the kernels, the Jacobian, the halos and the solvers.
//
// The first problem is a soap film, div(grad u / sqrt(1 + |grad u|^2)) = 0, on a wire that makes it Scherk's surface.
// The second is Burgers' equation, du/dt + d(u^2 / 2)/dx = 0.

#include <kaon/core/runtime.hpp>
#include <kaon/pde/dg/time_stepping.hpp>
#include <kaon/pde/discontinuous_galerkin.hpp>
#include <kaon/pde/finite_elements.hpp>
#include <kaon/solve/nonlinear/newton.hpp>

namespace {

// `at` holds SIMD packs, and for the Jacobian dual numbers, so the functions take `auto` and use kaon::math.
struct SoapFilm {
  static constexpr int dimension = 2;
  static constexpr int components = 1;
  // With 0, the equation is Laplace's.
  double stretching;

  KAON_INLINE void flux(const auto& at, auto& flux) const {
    const auto& slope = at.gradient[0];
    const auto stretch = kaon::math::sqrt(1 + stretching * (slope[0] * slope[0] + slope[1] * slope[1]));
    flux[0][0] = slope[0] / stretch;
    flux[0][1] = slope[1] / stretch;
  }
};

struct Scherk {
  KAON_INLINE double operator()(const kaon::Place& at, int) const { return log(cos(at.x[1]) / cos(at.x[0])); }
};

double error_of_film(kaon::Context& context) {
  const kaon::Mesh mesh = kaon::box_mesh(context, kaon::parse_grid("17x17"));
  // From u = 0, with a cliff at the wire, Newton stalls. The linear problem gives a smooth guess.
  kaon::FiniteElements guess(context, mesh, 2, SoapFilm{0});
  guess.fix(mesh.exterior(), Scherk());
  kaon::solve_newton(context, guess, guess.solution());

  kaon::FiniteElements film(context, mesh, 2, SoapFilm{1});
  film.fix(mesh.exterior(), Scherk());
  kaon::assign(context, film.solution(), guess.solution());
  const kaon::NonlinearResult result = kaon::solve_newton(context, film, film.solution());
  return result.converged ? kaon::l2_error(context, film.function(), Scherk()) : HUGE_VAL;
}

// x / (1 + t) solves it, and gives the state beyond the boundary.
struct Burgers {
  static constexpr int dimension = 2;
  static constexpr int components = 1;

  KAON_INLINE void flux(const auto& at, auto& flux) const {
    flux[0][0] = 0.5 * at.u[0] * at.u[0];
    flux[0][1] = 0 * at.u[0];
  }
  KAON_INLINE auto speed(const auto& at) const { return kaon::math::abs(at.u[0]); }
  KAON_INLINE void outside(const auto& at, const auto& /*normal*/, auto& state) const {
    state[0] = at.x[0] / (1 + at.t);
  }
};

struct Ramp {
  double time;
  KAON_INLINE double operator()(const kaon::Place& at, int) const { return at.x[0] / (1 + time); }
};

double error_of_wave(kaon::Context& context) {
  kaon::DiscontinuousGalerkin wave(context, kaon::box_mesh(context, kaon::parse_grid("9x9")), 2, Burgers());
  wave.set_state(Ramp{0});
  const kaon::TimeResult result = kaon::advance(context, wave, {.end = 1});
  return result.finished() ? kaon::l2_error(context, wave.function(), Ramp{1}) : HUGE_VAL;
}

}  // namespace

int main() {
  const kaon::Runtime runtime;
  kaon::Context context(MPI_COMM_WORLD);
  const double film = error_of_film(context);
  const double wave = error_of_wave(context);
  if (context.communicator().is_root()) fmt::print("L2 errors: {:.1e} for the film, {:.1e} for the wave\n", film, wave);
  return film < 1e-5 && wave < 1e-5 ? 0 : 1;
}
