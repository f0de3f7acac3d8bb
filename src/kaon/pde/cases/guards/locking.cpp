#include "kaon/pde/cases/guards/locking.hpp"

#include "kaon/pde/cases/guards/samples.hpp"
#include "kaon/pde/element/node_sums.hpp"
#include "kaon/pde/mesh/capacity.hpp"

namespace kaon::detail {
namespace {

constexpr const char* locking_label = "kaon::elasticity::locking";

/// The shares of the energy at which the two estimates below mean that a solid is 2% to 3% too stiff, the first by
/// order.
constexpr double most_in_jumps[] = {0.04, 0.018};
constexpr double most_in_constraints = 0.03;
/// Elements of order 2 lock in volume only where lambda is many times mu; this is a Poisson's ratio of 0.45.
constexpr double most_lambda_over_mu = 9.001;
constexpr int most_refinements = 2;

/// Stress over 2 mu, which has the size of a strain in every material, at the corners of each cell.
struct CornerStresses {
  /// The entries of a symmetric tensor.
  static constexpr int entries = 6;

  struct OfCell {
    double at[4][entries];
    /// The part of that which lambda div u makes.
    double pressures[4];
    /// The cell's measure times 2 mu.
    double weight;
    /// The integral of stress : strain.
    double energy;
    double volume_energy;
  };

  MeshPointers mesh;
  /// At the corners, and then at the centre.
  BasisAtPoints corners;
  BasisAtPoints centre;
  FunctionPointers u;
  Formula lambda;
  Formula mu;

  KAON_INLINE OfCell operator()(LocalIndex cell) const {
    const int dimension = mesh.corners - 1;
    AnyCellMap map(mesh, &cell);
    map.follow_curves(mesh, &cell, centre.point(0));
    Place place;
    map.locate(centre.point(0), place);
    const double ratio = lambda(place) / (2 * mu(place));
    OfCell result{{}, {}, 2 * mu(place) * map.measure, 0, 0};
    double strains[4][entries] = {};
    const bool is_linear = corners.nodes == mesh.corners;
    double gradient[3][3] = {};
    for (int corner = 0; corner <= dimension; ++corner) {
      map.follow_curves(mesh, &cell, corners.point(corner));
      for (int entry = 0; entry < 9 && !is_linear; ++entry) gradient[entry / 3][entry % 3] = 0;
      for (int node = 0; node < corners.nodes && (corner == 0 || !is_linear); ++node) {
        const double* values = u.values + std::ptrdiff_t{dimension} * u.nodes[cell * corners.nodes + node];
        for (int axis = 0; axis < dimension; ++axis) {
          const double factor = slope(map, corner, node, axis);
          for (int c = 0; c < dimension; ++c) gradient[c][axis] += values[c] * factor;
        }
      }
      const double pressure = result.pressures[corner] = ratio * (gradient[0][0] + gradient[1][1] + gradient[2][2]);
      for (int axis = 0; axis < 3; ++axis) {
        const int next = (axis + 1) % 3;
        strains[corner][axis] = gradient[axis][axis];
        result.at[corner][axis] = gradient[axis][axis] + (axis < dimension ? pressure : 0);
        // Mandel's factor makes the tensors' inner product that of these lists.
        result.at[corner][3 + axis] = strains[corner][3 + axis] =
            (gradient[axis][next] + gradient[next][axis]) / std::numbers::sqrt2;
      }
    }
    result.energy = result.weight * mean_product(result.at, strains);
    result.volume_energy = result.energy - result.weight * mean_product(strains, strains);
    // At order 2 the pressure jumps even where the displacement is accurate.
    for (int entry = 0; entry < 4 * 3 && !is_linear; ++entry)
      result.at[entry / 3][entry % 3] = strains[entry / 3][entry % 3];
    return result;
  }

  /// Of a node's basis function.
  KAON_INLINE double slope(const AnyCellMap& map, int corner, int node, int axis) const {
    double sum = 0;
    for (int k = 0; k + 1 < mesh.corners; ++k) sum += corners.shape(corner, node)[1 + k] * map.inverse[k][axis];
    return sum;
  }

  /// Over a cell, of two linear tensor fields.
  KAON_INLINE double mean_product(const double (&a)[4][entries], const double (&b)[4][entries]) const {
    double sum = 0;
    for (int entry = 0; entry < entries; ++entry) {
      sum += (a[0][entry] + a[1][entry] + a[2][entry] + a[3][entry]) *
             (b[0][entry] + b[1][entry] + b[2][entry] + b[3][entry]);
      for (int corner = 0; corner < 4; ++corner) sum += a[corner][entry] * b[corner][entry];
    }
    return sum / (mesh.corners * (mesh.corners + 1));
  }
};

struct Energies {
  double whole;
  double of_volume;
  /// Zienkiewicz and Zhu's estimate: of the stress's departure from its means at the vertices.
  double of_jumps;
};

/// The whole counts `least_strain` in every cell.
Energies measure_energies(Context& context, const Mesh& mesh, const CornerStresses& stresses, double least_strain) {
  constexpr int entries = CornerStresses::entries;
  constexpr int width = entries + 1;
  const int corners = mesh.dimension + 1;
  const LocalIndex* vertices = stresses.mesh.vertices;
  const Vector at_vertices = sum_at_nodes(
      context, locking_label, mesh.vertices, width, KOKKOS_LAMBDA(LocalIndex cell, const VectorHandle& sums) {
        const CornerStresses::OfCell own = stresses(cell);
        for (int corner = 0; corner < corners; ++corner) {
          const LocalIndex first = width * vertices[cell * corners + corner];
          for (int entry = 0; entry < entries; ++entry)
            sums.add_local(first + entry, own.weight * own.at[corner][entry]);
          sums.add_local(first + entries, own.weight);
        }
      });
  const double* means = at_vertices.data();
  Sums<3> energies = sum_each<3>(
      context, {locking_label, 0, 64}, mesh.cells(), KOKKOS_LAMBDA(LocalIndex cell, Sums<3> & sums) {
        CornerStresses::OfCell own = stresses(cell);
        for (int corner = 0; corner < corners; ++corner) {
          const double* mean = means + std::ptrdiff_t{width} * vertices[cell * corners + corner];
          for (int entry = 0; entry < entries; ++entry) own.at[corner][entry] -= mean[entry] / mean[entries];
        }
        sums[0] += own.energy + own.weight * least_strain * least_strain;
        sums[1] += own.volume_energy;
        sums[2] += own.weight * stresses.mean_product(own.at, own.at);
      });
  context.communicator().reduce_in_place(std::span<double>(energies.value), MPI_SUM);
  return {energies[0], energies[1], energies[2]};
}

/// For order 2: the energy that the nodes would gain, each on its own, if a cell had to keep only its whole volume.
/// That is force^2 / stiffness, for the force of the pressure's variation within the cells, and the stiffness in shear.
double energy_of_constraints(Context& context, const ElementSystem& system, const CornerStresses& stresses) {
  const int dimension = system.function().mesh.dimension;
  const Vector at_nodes = sum_at_nodes(
      context, locking_label, system.function().nodes.value(), 2 * dimension,
      KOKKOS_LAMBDA(LocalIndex cell, const VectorHandle& sums) {
        const CornerStresses::OfCell own = stresses(cell);
        const AnyCellMap map(stresses.mesh, &cell);
        const double mean =
            (own.pressures[0] + own.pressures[1] + own.pressures[2] + own.pressures[3]) / (dimension + 1);
        const double weight = own.weight / ((dimension + 1) * (dimension + 2));
        for (int node = 0; node < stresses.corners.nodes; ++node) {
          const LocalIndex first = 2 * dimension * stresses.u.nodes[cell * stresses.corners.nodes + node];
          for (int axis = 0; axis < dimension; ++axis) {
            double force = 0;
            double sum = 0;
            double squares = 0;
            for (int corner = 0; corner <= dimension; ++corner) {
              const double slope = stresses.slope(map, corner, node, axis);
              force += (own.pressures[corner] - mean) * slope;
              sum += slope;
              squares += slope * slope;
            }
            sums.add_local(first + 2 * axis, weight * force);
            for (int c = 0; c < dimension; ++c)
              sums.add_local(first + 2 * c + 1, (c == axis ? 1 : 0.5) * weight * (sum * sum + squares));
          }
        }
      });
  const double* pairs = at_nodes.data();
  const char* is_fixed = system.is_fixed().data();
  const Sums<1> energy = sum_each<1>(
      context, {locking_label}, system.load().local_size(), KOKKOS_LAMBDA(LocalIndex unknown, Sums<1> & sums) {
        const double* pair = pairs + std::ptrdiff_t{2} * unknown;
        if (is_fixed[unknown] == 0) sums[0] += pair[0] * (pair[0] / pair[1]);
      });
  return context.communicator().sum(energy[0]);
}

/// Negative where the solid nearly keeps its volume.
struct Compressibility {
  Formula lambda;
  Formula mu;

  KAON_INLINE double operator()(const Sample& at) const { return most_lambda_over_mu * mu(at) - lambda(at); }
};

bool is_locked(CaseRun& run, const ElementSystem& system, const Formula& lambda, const Formula& mu) {
  Context& context = run.context;
  const MeshFunction& function = system.function();
  const Mesh& mesh = function.mesh;
  const BasisTable corners = BasisTable::at_nodes(context, mesh.dimension, function.order, 1);
  const BasisTable centre(context, mesh.dimension, 1, 1);
  const CornerStresses stresses{mesh, corners.view(), centre.view(), {context, function}, lambda, mu};
  // A rigid motion has a strain of the size of the solver's tolerance, which is rough but means nothing.
  const auto unknowns = static_cast<double>(function.values.partition().global_size());
  const double least_strain = 1e-5 * norm(context, function.values) / std::sqrt(unknowns) /
                              std::pow(measure(context, mesh), 1.0 / mesh.dimension);
  const Energies energy = measure_energies(context, mesh, stresses, least_strain);
  if (energy.of_jumps > most_in_jumps[function.order - 1] * energy.whole) return true;
  // A solid that is mainly being squeezed is not kept from changing its volume.
  if (function.order == 1 || energy.of_volume > 0.5 * energy.whole) return false;
  const DomainSamples samples(run, lambda.is_constant() && mu.is_constant());
  return find_least(context, samples, Compressibility{lambda, mu}).value < 0 &&
         energy_of_constraints(context, system, stresses) > most_in_constraints * energy.whole;
}

}  // namespace

LockingGuard::LockingGuard(CaseRun& run, const Formula& lambda, const Formula& mu)
    : run_(run), lambda_(lambda), mu_(mu), earlier_warnings_(run.result.warnings.size()) {}

bool LockingGuard::accepts(const ElementSystem& solved) {
  const MeshFunction& displacement = solved.function();
  Context& context = run_.context;
  CaseResult& result = run_.result;
  if (refinements_ > 0) {
    result.notes.push_back(
        fmt::format("The elements locked, so every edge was halved {}.", refinements_ == 1 ? "once" : "twice"));
  }
  if (!result.converged || !is_locked(run_, solved, lambda_, mu_)) return true;

  if (run_.problem.may_refine && refinements_ < most_refinements) {
    const GlobalIndex cells = result.cells << run_.problem.dimension;
    try {
      require_room_for_cells(context, static_cast<double>(cells), bytes_for_cell(run_.problem));
    } catch (const Error& error) {
      fail("the elements lock on this mesh, and {}; refine = 0 accepts a result that is too stiff", error.what());
    }
    run_.mesh = refine(context, run_.mesh.value());
    result.cells = cells;
    result.warnings.resize(earlier_warnings_);
    ++refinements_;
    return false;
  }
  result.warnings.push_back(fmt::format(
      "elements of order {} lock on this mesh, so the solid is likely more than 3% too stiff; {}", displacement.order,
      displacement.order == 1 ? "use order 2, which is the default" : "refine the mesh"));
  return true;
}

}  // namespace kaon::detail
