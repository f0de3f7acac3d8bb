// The greatest stress, and whether it has a limit. The stress is infinite at the edge of a wedge that is wider than a
// half space, at the rim of a clamp, and where materials meet on a free surface or in a corner. There a mesh gives a
// number that grows with every refinement. The angles and the conditions tell those places. The highest local maximum
// that lies clear of them does converge, so it is reported too.

#include "kaon/pde/cases/results/results.hpp"
#include "kaon/pde/element/node_sums.hpp"
#include "kaon/pde/mesh/cell_angle.hpp"
#include "kaon/pde/mesh/nodes.hpp"
#include "kaon/pde/output/pieces.hpp"

namespace kaon::detail {
namespace {

constexpr const char* peaks_label = "kaon::case::stress_peaks";

/// What is summed at the tip of each wedge, which is a vertex in two dimensions and an edge in three.
enum WedgeSum : int {
  free_faces,
  roller_faces,
  clamped_faces,
  wedge_cells,
  material_sum,
  material_squares,
  wedge_sums
};

/// Wedges are numbered like the nodes of order 2.
struct Wedges {
  MeshPointers mesh;
  const LocalIndex* nodes;
  /// By region.
  const int* materials;

  /// Calls look(wedge, first corner, second corner) for each of a cell's.
  template <class Look>
  KAON_INLINE void visit(LocalIndex cell, const Look& look) const {
    const LocalIndex* own = nodes + std::ptrdiff_t{cell} * (mesh.corners * (mesh.corners + 1) / 2);
    for (int first = 0; first < mesh.corners; ++first) {
      for (int second = first; second < mesh.corners; ++second) {
        if ((first == second) == (mesh.corners == 3))
          look(own[node_between(mesh.corners, first, second)], first, second);
      }
    }
  }

  KAON_INLINE double material(LocalIndex cell) const { return materials[mesh.regions[cell]]; }
};

KAON_INLINE bool is_exterior(const double* sums) {
  return sums[free_faces] + sums[roller_faces] + sums[clamped_faces] > 0;
}

KAON_INLINE bool is_mixed(const double* sums) {
  return sums[wedge_cells] * sums[material_squares] > sums[material_sum] * sums[material_sum];
}

struct AddSurroundings {
  Wedges wedges;
  /// As from held_components().
  const int* held;

  KAON_INLINE void operator()(LocalIndex cell, const VectorHandle& sums) const {
    const int corners = wedges.mesh.corners;
    const double material = wedges.material(cell);
    wedges.visit(cell, [&](LocalIndex wedge, int first, int second) {
      sums.add_local(wedge * wedge_sums + wedge_cells, 1);
      if (material > 0) sums.add_local(wedge * wedge_sums + material_sum, material);
      if (material > 0) sums.add_local(wedge * wedge_sums + material_squares, material * material);
      for (int face = 0; face < corners; ++face) {
        const int label = wedges.mesh.facet_labels[cell * corners + face];
        if (face == first || face == second || label % 2 == 0) continue;
        const bool is_clamped = held[label] == (1 << (corners - 1)) - 1;
        sums.add_local(wedge * wedge_sums + (held[label] == 0 ? free_faces
                                             : is_clamped     ? clamped_faces
                                                              : roller_faces),
                       1);
      }
    });
  }
};

/// In degrees: the whole angle, and the part that the later of two materials fills.
struct AddAngles {
  Wedges wedges;
  const double* surroundings;

  KAON_INLINE void operator()(LocalIndex cell, const VectorHandle& sums) const {
    wedges.visit(cell, [&](LocalIndex wedge, int first, int second) {
      const double* around = surroundings + std::ptrdiff_t{wedge} * wedge_sums;
      if (!is_exterior(around) && !is_mixed(around)) return;
      const double angle = cell_angle(wedges.mesh, cell, first, second) * (180 / std::numbers::pi);
      sums.add_local(2 * wedge, angle);
      if (wedges.material(cell) * around[wedge_cells] > around[material_sum]) sums.add_local(2 * wedge + 1, angle);
    });
  }
};

/// The von Mises stress at the solution's nodes.
struct NodalStress {
  const LocalIndex* nodes;
  int per_cell;
  const double* values;

  KAON_INLINE LocalIndex node(LocalIndex cell, int index) const { return nodes[cell * per_cell + index]; }
  KAON_INLINE void mark_all(LocalIndex cell, const VectorHandle& marks) const {
    for (int index = 0; index < per_cell; ++index) marks.add_local(node(cell, index), 1);
  }
};

/// Marks the nodes of the cells at singular wedges.
struct MarkSingular {
  /// In degrees. Flat facets that stand for a curved surface meet at smaller kinks.
  static constexpr double least_kink = 40;

  Wedges wedges;
  const double* surroundings;
  const double* angles;
  /// Between a clamp and a free surface.
  double widest_at_clamp;
  NodalStress stress;

  KAON_INLINE bool is_singular(LocalIndex wedge) const {
    const double* around = surroundings + std::ptrdiff_t{wedge} * wedge_sums;
    const double* angle = angles + std::ptrdiff_t{2} * wedge;
    const bool is_free = around[free_faces] > 0;
    const bool is_clamped = around[clamped_faces] > 0;
    if (is_mixed(around) && (is_free || std::abs(angle[1] - 0.5 * angle[0]) > least_kink)) return true;
    if (is_free && is_clamped) return angle[0] > widest_at_clamp;
    // Rollers act as a mirror, which doubles the wedge.
    const double images = around[roller_faces] > 0 && (is_free || is_clamped) ? 2 : 1;
    return is_exterior(around) && images * angle[0] > 180 + least_kink;
  }

  KAON_INLINE void operator()(LocalIndex cell, const VectorHandle& marks) const {
    bool is_beside = false;
    wedges.visit(cell, [&](LocalIndex wedge, int, int) { is_beside = is_beside || is_singular(wedge); });
    if (!is_beside) return;
    // Some loads leave the stress uniform all the same.
    double least = HUGE_VAL;
    double most = 0;
    for (int index = 0; index < stress.per_cell; ++index) {
      least = math::min(least, stress.values[stress.node(cell, index)]);
      most = math::max(most, stress.values[stress.node(cell, index)]);
    }
    if (least < 0.99 * most) stress.mark_all(cell, marks);
  }
};

/// Marks all nodes but the vertices that exceed their neighbours, and whose cells have no node that is `singular`.
struct MarkAllButPeaks {
  NodalStress stress;
  const double* singular;
  int corners;

  KAON_INLINE void operator()(LocalIndex cell, const VectorHandle& marks) const {
    LocalIndex highest = stress.node(cell, 0);
    for (int corner = 1; corner < corners; ++corner) {
      const LocalIndex vertex = stress.node(cell, node_at_corner(corners, stress.per_cell, corner));
      if (stress.values[vertex] > stress.values[highest]) highest = vertex;
    }
    for (int index = 0; index < stress.per_cell; ++index) {
      if (singular[stress.node(cell, index)] > 0) return stress.mark_all(cell, marks);
      if (stress.node(cell, index) != highest) marks.add_local(stress.node(cell, index), 1);
    }
  }
};

struct MarkAroundPeaks {
  NodalStress stress;
  const double* all_but_peaks;

  KAON_INLINE void operator()(LocalIndex cell, const VectorHandle& marks) const {
    for (int index = 0; index < stress.per_cell; ++index) {
      if (all_but_peaks[stress.node(cell, index)] == 0) return stress.mark_all(cell, marks);
    }
  }
};

/// For each region, the first material that is as stiff as its own.
std::vector<int> distinct_materials(const CaseRun& run) {
  const std::vector<Material>& materials = run.problem.materials;
  std::vector<int> numbers = materials_of_regions(run);
  for (int& number : numbers) {
    const Material& own = materials[number];
    const auto is_alike = [&](const Material& other) {
      return other.young == own.young && other.poisson == own.poisson;
    };
    number = static_cast<int>(std::ranges::find_if(materials, is_alike) - materials.begin());
  }
  return numbers;
}

Vector mark_singular_nodes(CaseRun& run, const MeshFunction& function, const NodalStress& stress) {
  Context& context = run.context;
  const Nodes tips = function.order == 2 ? function.nodes.value() : distinct_nodes(context, function.mesh, 2);
  const auto materials = upload(context, peaks_label, distinct_materials(run));
  const auto held = upload(context, peaks_label, held_components(run));
  const Wedges wedges{function.mesh, tips.of_cells.data(), materials.data()};
  const Vector surroundings =
      sum_at_nodes(context, peaks_label, tips, wedge_sums, AddSurroundings{wedges, held.data()});
  const Vector angles = sum_at_nodes(context, peaks_label, tips, 2, AddAngles{wedges, surroundings.data()});
  // A clamp at a right angle is singular only because it keeps the solid from contracting sideways.
  const bool contracts =
      std::ranges::any_of(run.problem.materials, [](const Material& own) { return own.poisson.constant() != 0; });
  return sum_at_nodes(context, peaks_label, function.nodes.value(), 1,
                      MarkSingular{wedges, surroundings.data(), angles.data(), contracts ? 60.0 : 100.0, stress});
}

/// Over all ranks. Negative values do not count.
std::optional<StressPeak> greatest_of(Context& context, const Nodes& nodes, const std::vector<double>& values) {
  const Communicator& ranks = context.communicator();
  StressPeak peak{-1};
  if (const auto greatest = std::ranges::max_element(values); greatest != values.end()) {
    peak.von_mises = *greatest;
    std::ranges::copy(download(context, part_of(nodes.coordinates, 3 * (greatest - values.begin()), 3)),
                      peak.place.begin());
  }
  const double overall = ranks.max(peak.von_mises);
  ranks.broadcast(peak, ranks.min(peak.von_mises >= overall ? ranks.rank() : ranks.size() - 1));
  return overall < 0 ? std::nullopt : std::optional(peak);
}

}  // namespace

void record_stress_peaks(CaseRun& run, const MeshFunction& function, const std::vector<double>& von_mises) {
  Context& context = run.context;
  CaseResult& result = run.result;
  const Nodes& nodes = function.nodes.value();
  const auto greatest_marked = [&](const Vector& marks) {
    std::vector<double> values = download_with_ghosts(context, marks);
    for (std::size_t node = 0; node < values.size(); ++node) values[node] = values[node] > 0 ? von_mises[node] : -1;
    return greatest_of(context, nodes, values);
  };
  const auto on_device = upload(context, peaks_label, von_mises);
  const NodalStress stress{nodes.of_cells.data(), nodes.per_cell, on_device.data()};
  const Vector singular = mark_singular_nodes(run, function, stress);
  const std::optional<StressPeak> at_singularity = greatest_marked(singular);
  result.regular_stress = greatest_of(context, nodes, von_mises);
  if (!at_singularity || at_singularity->von_mises < result.regular_stress.value().von_mises) return;

  result.singular_stress = at_singularity;
  const Vector all_but_peaks = sum_at_nodes(context, peaks_label, nodes, 1,
                                            MarkAllButPeaks{stress, singular.data(), function.mesh.dimension + 1});
  result.regular_stress =
      greatest_marked(sum_at_nodes(context, peaks_label, nodes, 1, MarkAroundPeaks{stress, all_but_peaks.data()}));
}

}  // namespace kaon::detail
