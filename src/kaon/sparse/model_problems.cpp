#include "kaon/sparse/model_problems.hpp"

#include <cmath>

#include "kaon/core/launch.hpp"
#include "kaon/core/random.hpp"
#include "kaon/core/text.hpp"

namespace kaon {
namespace {

constexpr std::uint64_t coefficient_seed = 1;
constexpr const char* kernel_label = "kaon::model_problem::rows";

/// `stencil(row, entry)` calls entry(column, value) for each entry of a row, in ascending order.
template <class Stencil>
struct RowMaker {
  Stencil stencil;
  GlobalIndex first_row;
  GlobalRows storage;

  KOKKOS_INLINE_FUNCTION LocalIndex length(LocalIndex row) const {
    LocalIndex count = 0;
    stencil(first_row + row, [&](GlobalIndex, double) { ++count; });
    return count;
  }

  KOKKOS_INLINE_FUNCTION void operator()(LocalIndex row) const {
    LocalIndex entry = storage.offsets(row);
    stencil(first_row + row, [&](GlobalIndex column, double value) {
      storage.columns(entry) = column;
      storage.values(entry++) = value;
    });
  }
};

template <class Stencil>
Matrix assemble(Context& context, const Partition& rows, const Stencil& stencil) {
  RowMaker<Stencil> maker{stencil, rows.owned().begin};
  maker.storage.offsets = allocate<DeviceView<LocalIndex>>("kaon::matrix::offsets", rows.local_size() + std::size_t{1});
  const auto length = KOKKOS_LAMBDA(LocalIndex row) { return maker.length(row); };
  const GlobalIndex entries = offsets_from_counts(context, {kernel_label}, maker.storage.offsets, length);
  context.communicator().agree([&] {
    maker.storage.columns = allocate<DeviceView<GlobalIndex>>("kaon::matrix::global_columns", entries);
    maker.storage.values = allocate<DeviceView<double>>("kaon::matrix::values", entries);
  });
  for_each(context, {kernel_label, 16.0 * static_cast<double>(entries)}, rows.local_size(), maker);
  return {context, rows, rows, maker.storage};
}

struct Cell {
  GlobalIndex position[3];

  KOKKOS_INLINE_FUNCTION Cell(GlobalIndex row, GlobalIndex side)
      : position{row % side, row / side % side, row / side / side} {}
};

struct BoxStencil {
  GlobalIndex side;

  template <class Entry>
  KOKKOS_INLINE_FUNCTION void operator()(GlobalIndex row, const Entry& entry) const {
    const Cell cell(row, side);
    const auto lowest = [&](int axis) { return cell.position[axis] > 0 ? -1 : 0; };
    const auto highest = [&](int axis) { return cell.position[axis] + 1 < side ? 1 : 0; };
    for (int z = lowest(2); z <= highest(2); ++z) {
      for (int y = lowest(1); y <= highest(1); ++y) {
        for (int x = lowest(0); x <= highest(0); ++x) {
          entry(row + x + side * (y + side * z), x == 0 && y == 0 && z == 0 ? 26.0 : -1.0);
        }
      }
    }
  }
};

/// Seven-point diffusion. `face(cell, neighbour, axis)` is the conductance between two cells; a cell is its own
/// neighbour across the boundary, where the solution is zero.
template <class Face>
struct StarStencil {
  GlobalIndex side;
  Face face;

  template <class Entry>
  KOKKOS_INLINE_FUNCTION void operator()(GlobalIndex row, const Entry& entry) const {
    const Cell cell(row, side);
    const GlobalIndex stride[3] = {1, side, side * side};
    const auto below = [&](int axis) { return cell.position[axis] > 0 ? row - stride[axis] : row; };
    const auto above = [&](int axis) { return cell.position[axis] + 1 < side ? row + stride[axis] : row; };
    double diagonal = 0;
    for (int axis = 0; axis < 3; ++axis) diagonal += face(row, below(axis), axis) + face(row, above(axis), axis);
    for (int axis = 2; axis >= 0; --axis) {
      if (below(axis) != row) entry(below(axis), -face(row, below(axis), axis));
    }
    entry(row, diagonal);
    for (int axis = 0; axis < 3; ++axis) {
      if (above(axis) != row) entry(above(axis), -face(row, above(axis), axis));
    }
  }
};

struct UniformFaces {
  double along_z;

  KOKKOS_INLINE_FUNCTION double operator()(GlobalIndex, GlobalIndex, int axis) const { return axis == 2 ? along_z : 1; }
};

struct HarmonicFaces {
  DeviceView<double> resistances;
  GlobalIndex first_cell;

  KOKKOS_INLINE_FUNCTION double operator()(GlobalIndex cell, GlobalIndex neighbour, int) const {
    return 2 / (resistances(cell - first_cell) + resistances(neighbour - first_cell));
  }
};

HarmonicFaces random_faces(Context& context, const Partition& rows, GlobalIndex side) {
  const GlobalIndex first = rows.owned().begin - side * side;
  const auto cells = static_cast<LocalIndex>(rows.local_size() + 2 * side * side);
  const auto resistances = allocate<DeviceView<double>>("kaon::model_problem::resistances", cells);
  for_each(
      context, {"kaon::model_problem::coefficients", 8.0 * cells}, cells, KOKKOS_LAMBDA(LocalIndex cell) {
        resistances(cell) = pow(10.0, 6 * RandomSequence(coefficient_seed, first + cell).next() - 3);
      });
  return {resistances, first};
}

struct RandomDiagonal {
  template <class Entry>
  KOKKOS_INLINE_FUNCTION void operator()(GlobalIndex row, const Entry& entry) const {
    entry(row, RandomSequence(coefficient_seed, row).next());
  }
};

std::string_view kind_of(std::string_view name) { return name.substr(0, name.find(':')); }

}  // namespace

bool is_model_problem(std::string_view name) {
  const std::string_view kind = kind_of(name);
  return kind != name &&
         (kind == "poisson7" || kind == "poisson27" || kind == "aniso" || kind == "jump" || kind == "diagonal");
}

Matrix make_model_problem(Context& context, std::string_view name) {
  if (!is_model_problem(name)) fail("unknown problem {}; the problems are {}", quote(name), model_problem_names);
  const std::string_view kind = kind_of(name);
  const GlobalIndex side = parse_integer(name.substr(kind.size() + 1)).value_or(0);
  if (side < 1) fail("the size in {} should be a whole number from 1 up", quote(name));
  const double size = std::pow(static_cast<double>(side), kind == "diagonal" ? 1 : 3);
  require_room_for_matrix(context, name, size, size * (kind == "diagonal" ? 1 : kind == "poisson27" ? 27 : 7));
  const Partition rows = Partition::even(context.communicator(), kind == "diagonal" ? side : side * side * side);
  if (kind == "diagonal") return assemble(context, rows, RandomDiagonal{});
  if (kind == "poisson27") return assemble(context, rows, BoxStencil{side});
  if (kind == "jump")
    return assemble(context, rows, StarStencil<HarmonicFaces>{side, random_faces(context, rows, side)});
  return assemble(context, rows, StarStencil<UniformFaces>{side, {kind == "aniso" ? 1e-3 : 1}});
}

}  // namespace kaon
