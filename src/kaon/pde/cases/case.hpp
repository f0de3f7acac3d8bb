#pragma once

/// \file
/// A problem as a case file states it. docs/pde.md has the file's keys.

#include <algorithm>
#include <cmath>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "kaon/core/communicator.hpp"
#include "kaon/pde/box.hpp"
#include "kaon/pde/formula/expression.hpp"

namespace kaon {

/// The key `equation`.
enum class Equation { diffusion, elasticity, advection, euler };
/// Finite differences, continuous finite elements, or discontinuous Galerkin.
enum class Discretisation { fd, fem, dg };
/// Newton's method, or nonlinear multigrid by the full approximation scheme.
enum class NonlinearMethod { newton, fas };

/// The word for it in a case file.
std::string_view name_of(Equation equation);
/// The word for it in a case file.
std::string_view name_of(Discretisation discretisation);
/// The word for it in a case file.
std::string_view name_of(NonlinearMethod method);

/// The coefficients of a region; each equation reads its own.
struct Material {
  /// Empty for the whole domain.
  std::string region;
  detail::Expression diffusivity = 1;
  /// The rows of an anisotropic diffusivity, or none. The scalar one is then zero.
  std::vector<detail::Expression> tensor;
  detail::Expression capacity = 1;
  detail::Expression reaction;
  detail::Expression young = NAN;
  detail::Expression poisson = NAN;
  std::vector<detail::Expression> velocity;
  /// A diffusion's source, or a solid's body force.
  std::vector<detail::Expression> source;
};

/// A key of a table `[boundary.NAME]`.
struct BoundaryCondition {
  /// The first two are a gas's. A traction counts as `neumann`. An `exchange` is a flux into the domain that depends on
  /// u, from the key `robin` or `radiation`.
  enum Kind : int { wall, outflow, dirichlet, neumann, pressure, exchange };

  /// Empty for the exterior that no other condition names.
  std::string name;
  /// The file and line, for messages.
  std::string origin;
  Kind kind = dirichlet;
  /// A formula for each component, or the one pressure.
  std::vector<detail::Expression> values;
  /// The components that a Dirichlet condition leaves alone.
  std::vector<bool> is_free;
  /// Of an exchange: one where its formulas make sense and zero elsewhere, and what that asks of them.
  detail::Expression is_valid = 1;
  std::string requirement;
};

/// A checked case. Members without a comment hold the key of their name.
struct Case {
  std::string name;
  Equation equation = Equation::diffusion;

  /// Already refined. Without it, the domain is the mesh that load_case() asked to have opened.
  std::optional<Box> grid;
  int dimension = 0;
  int refine = 0;
  /// Whether the case asks for joined sides. A mesh's $Periodic section is followed without that.
  bool periodic = false;
  /// Of a mesh, as in GmshOptions.
  bool allows_cracks = false;
  bool ignores_periodicity = false;
  /// Whether the mesh may be refined where a solid locks, since the case states neither an order nor a refinement.
  bool may_refine = false;
  /// If not, a second-order mesh gets elements of order 2.
  bool states_order = false;
  /// `curved = false`.
  bool straightens_cells = false;

  Discretisation discretisation = Discretisation::fd;
  int order = 0;
  NonlinearMethod solver = NonlinearMethod::newton;
  double relative_tolerance = 1e-8;
  std::int64_t max_iterations = 50;

  /// The whole domain's coefficients, and then those of regions. Where regions overlap, the later one holds.
  std::vector<Material> materials;
  /// Where conditions meet, the later one holds.
  std::vector<BoundaryCondition> boundaries;
  bool is_plane_stress = false;
  double gamma = 1.4;

  /// A formula for each component, or none. A gas's are density, momentum and energy.
  std::vector<detail::Expression> exact;
  std::vector<detail::Expression> initial;

  /// This and the next five are the table `[time]`; zero means that a key is absent.
  double end_time = 0;
  double time_step = 0;
  double cfl = 1;
  std::int64_t steps = 0;
  double time_tolerance = 0;
  double max_step = 0;
  /// The spans of time between the files of a series.
  int frames = 20;
  /// For a warning where that key has no effect.
  bool states_frames = false;

  /// The number of unknowns at a node.
  int components() const {
    return equation == Equation::euler ? dimension + 2 : equation == Equation::elasticity ? dimension : 1;
  }
  /// Whether the equation is a conservation law, for discontinuous Galerkin.
  bool is_flow() const { return equation == Equation::advection || equation == Equation::euler; }
  /// False for a case that is stepped through time.
  bool is_steady() const { return end_time == 0; }
  /// Whether any material has a tensor for its diffusivity.
  bool is_anisotropic() const {
    return std::ranges::any_of(materials, [](const Material& material) { return !material.tensor.empty(); });
  }
  /// Whether any boundary has the key `radiation`.
  bool radiates() const {
    return std::ranges::any_of(boundaries, [](const BoundaryCondition& condition) {
      return condition.kind == BoundaryCondition::exchange && !condition.values[0].is_linear();
    });
  }
  /// Whether any boundary has a condition of this kind.
  bool has_condition(BoundaryCondition::Kind kind) const {
    return std::ranges::count(boundaries, kind, &BoundaryCondition::kind) > 0;
  }
};

/// What a caller changes in a case, in order. A key is one of the file's, such as "grid" or "time.end", and a value is
/// taken as text. "define.NAME" must change a name that the case defines.
using CaseChanges = std::vector<std::pair<std::string, std::string>>;

/// A function that is given the path of the case's mesh, and returns the mesh's dimension.
using MeshOpener = std::function<int(const std::string&)>;

/// For messages and help.
inline constexpr std::string_view built_in_case_names = "poisson, bratu, elasticity, advection and euler";

/// Reads the built-in case or the TOML file `name`. Throws Error, with the line and the key, for a mistake in it.
/// Collective.
Case load_case(const Communicator& ranks, const std::string& name, const CaseChanges& changes,
               const MeshOpener& open_mesh);

/// Reads a case from a file's text, and throws likewise. The mesh is sought from the folder of `path`. Collective if
/// `open_mesh` is.
Case parse_case(std::string_view text, const std::string& path, const CaseChanges& changes,
                const MeshOpener& open_mesh);

}  // namespace kaon
