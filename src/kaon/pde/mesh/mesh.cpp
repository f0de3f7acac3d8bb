#include "kaon/pde/mesh/mesh.hpp"

#include <fmt/ranges.h>

#include "kaon/core/launch.hpp"
#include "kaon/core/text/text.hpp"
#include "kaon/pde/element/basis_table.hpp"

namespace kaon {

using namespace detail;

namespace {

const Labels& look_up(const std::map<std::string, Labels>& names, std::string_view what, std::string_view name) {
  if (const auto exact = names.find(std::string(name)); exact != names.end()) return exact->second;
  std::vector<std::string> choices;
  std::vector<const Labels*> alike;
  for (const auto& [known, labels] : names) {
    choices.push_back(quote(known));
    if (lower_case(known) == lower_case(name)) alike.push_back(&labels);
  }
  if (alike.size() == 1) return *alike[0];
  if (choices.empty()) fail("unknown {} {}; the mesh names none", what, quote(name));
  fail("unknown {} {}; the mesh has {}", what, quote(name), fmt::join(choices, ", "));
}

}  // namespace

Mesh Mesh::straightened() const {
  Mesh straight = *this;
  straight.is_curved = false;
  straight.bulges = {};
  return straight;
}

const Labels& Mesh::boundary(std::string_view name) const {
  const Labels& labels = look_up(boundary_names, "boundary", name);
  if (std::ranges::find_first_of(labels, joined_facets) != labels.end()) {
    fail("{} has periodic sides, which are joined and take no condition; periodic = false makes them ordinary ones",
         quote(name));
  }
  return labels;
}

const Labels& Mesh::region(std::string_view name) const { return look_up(region_names, "region", name); }

Labels Mesh::exterior() const {
  Labels labels(group_sets);
  for (int set = 0; set < group_sets; ++set) labels[set] = 2 * set + 1;
  return labels;
}

double measure(Context& context, const Mesh& mesh) {
  const MeshPointers cells = mesh;
  if (!mesh.is_curved) {
    const auto add_cell = KOKKOS_LAMBDA(LocalIndex cell, Sums<1> & sums) {
      sums[0] += AnyCellMap(cells, &cell).measure;
    };
    return context.communicator().sum(sum_each<1>(context, {"kaon::mesh::measure", 0, 8}, mesh.cells(), add_cell)[0]);
  }
  // A curved cell's Jacobian determinant is at most cubic.
  const BasisTable table(context, mesh.dimension, 1, 4);
  const BasisAtPoints rule = table.view();
  const Sums<1> local = sum_each<1>(
      context, {"kaon::mesh::measure", 0, 8}, mesh.cells(), KOKKOS_LAMBDA(LocalIndex cell, Sums<1> & sums) {
        AnyCellMap map(cells, &cell);
        for (int point = 0; point < rule.points; ++point) {
          map.follow_curves(cells, &cell, rule.point(point));
          sums[0] += rule.weights[point] * map.measure;
        }
      });
  return context.communicator().sum(local[0]);
}

}  // namespace kaon
