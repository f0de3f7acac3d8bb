#include "kaon/sparse/model_problems.hpp"

#include <cmath>

#include "kaon/core/launch.hpp"
#include "kaon/core/random.hpp"
#include "kaon/core/text.hpp"
#include "kaon/sparse/model_stencils.hpp"

namespace kaon {
namespace {

using namespace stencils;

constexpr std::uint64_t coefficient_seed = 1;
constexpr const char* kernel_label = "kaon::model_problem::rows";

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

struct Problem {
  std::string_view name;
  int dimensions;
  int rows_for_each_cell;
  int longest_row;
};

constexpr Problem problems[] = {{"poisson7", 3, 1, 7}, {"poisson27", 3, 1, 27}, {"aniso", 3, 1, 7},
                                {"jump", 3, 1, 7},     {"convection", 3, 1, 7}, {"elasticity", 3, 3, 81},
                                {"diagonal", 1, 1, 1}};

const Problem* problem_of(std::string_view name) {
  for (const Problem& problem : problems) {
    if (name.starts_with(problem.name) && name.substr(problem.name.size()).starts_with(':')) return &problem;
  }
  return nullptr;
}

}  // namespace

bool is_model_problem(std::string_view name) { return problem_of(name) != nullptr; }

Matrix make_model_problem(Context& context, std::string_view name) {
  if (!is_model_problem(name)) fail("unknown problem {}; the problems are {}", quote(name), model_problem_names);
  const Problem& problem = *problem_of(name);
  const std::string_view kind = problem.name;
  const GlobalIndex side = parse_integer(name.substr(kind.size() + 1)).value_or(0);
  if (side < 1) fail("the size in {} should be a whole number from 1 up", quote(name));
  const double size = problem.rows_for_each_cell * std::pow(static_cast<double>(side), problem.dimensions);
  require_room_for_matrix(context, name, size, size * problem.longest_row);
  const Partition rows = Partition::even(context.communicator(), std::llround(size));
  if (kind == "diagonal") return assemble(context, rows, RandomDiagonal{});
  if (kind == "poisson27") return assemble(context, rows, BoxStencil{side});
  if (kind == "convection") return assemble(context, rows, ConvectionStencil{side});
  if (kind == "elasticity") return assemble(context, rows, ElasticityStencil{side});
  if (kind == "jump")
    return assemble(context, rows, StarStencil<HarmonicFaces>{side, random_faces(context, rows, side)});
  return assemble(context, rows, StarStencil<UniformFaces>{side, {kind == "aniso" ? 1e-3 : 1}});
}

}  // namespace kaon
