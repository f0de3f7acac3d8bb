#include "kaon/sparse/gallery/model_problems.hpp"

#include <cmath>

#include "kaon/core/launch.hpp"
#include "kaon/core/math/random.hpp"
#include "kaon/core/text/text.hpp"
#include "kaon/sparse/formats/csr.hpp"
#include "kaon/sparse/gallery/box_numbering.hpp"
#include "kaon/sparse/gallery/model_stencils.hpp"

namespace kaon::detail {
namespace {

using namespace stencils;

constexpr std::uint64_t coefficient_seed = 1;
constexpr const char* kernel_label = "kaon::model_problem::rows";

struct NaturalNumbering {
  GlobalIndex first_row;

  KOKKOS_INLINE_FUNCTION GlobalIndex natural(LocalIndex row) const { return first_row + row; }
  KOKKOS_INLINE_FUNCTION GlobalIndex renumbered(GlobalIndex natural) const { return natural; }
};

template <class Stencil, class Numbering>
struct RowMaker {
  Stencil stencil;
  Numbering numbering;
  GlobalRows storage;

  KOKKOS_INLINE_FUNCTION LocalIndex length(LocalIndex row) const {
    LocalIndex count = 0;
    stencil(numbering.natural(row), [&](GlobalIndex, double) { ++count; });
    return count;
  }

  KOKKOS_INLINE_FUNCTION void operator()(LocalIndex row) const {
    LocalIndex entry = storage.offsets(row);
    stencil(numbering.natural(row), [&](GlobalIndex column, double value) {
      storage.columns(entry) = numbering.renumbered(column);
      storage.values(entry++) = value;
    });
  }
};

template <class Stencil, class Numbering>
Matrix assemble(Context& context, const Partition& rows, const Numbering& numbering, const Stencil& stencil) {
  RowMaker<Stencil, Numbering> maker{stencil, numbering};
  maker.storage.offsets = allocate<DeviceView<LocalIndex>>("kaon::matrix::offsets", rows.local_size() + std::size_t{1});
  const auto length = KOKKOS_LAMBDA(LocalIndex row) { return maker.length(row); };
  const GlobalIndex entries = offsets_from_counts(context, {kernel_label}, maker.storage.offsets, length);
  context.communicator().agree([&] {
    const auto count = static_cast<double>(entries);
    require_local_indices("entries", count, count * context.communicator().size());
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

struct ModelProblem {
  std::string_view name;
  int dimensions;
  int rows_for_each_cell;
  int longest_row;
};

constexpr ModelProblem problems[] = {{"poisson7", 3, 1, 7}, {"poisson27", 3, 1, 27}, {"aniso", 3, 1, 7},
                                     {"jump", 3, 1, 7},     {"convection", 3, 1, 7}, {"elasticity", 3, 3, 81},
                                     {"diagonal", 1, 1, 1}};

const ModelProblem* problem_of(std::string_view name) {
  for (const ModelProblem& problem : problems) {
    if (name.starts_with(problem.name) && name.substr(problem.name.size()).starts_with(':')) return &problem;
  }
  return nullptr;
}

/// The problems whose rows follow from their place alone, in any numbering.
template <class Numbering>
Matrix assemble_on_grid(Context& context, const Partition& rows, const Numbering& numbering, std::string_view kind,
                        GlobalIndex side) {
  if (kind == "poisson27") return assemble(context, rows, numbering, BoxStencil{side});
  if (kind == "convection") return assemble(context, rows, numbering, ConvectionStencil{side});
  if (kind == "elasticity") return assemble(context, rows, numbering, ElasticityStencil{side});
  return assemble(context, rows, numbering, StarStencil<UniformFaces>{side, {kind == "aniso" ? 1e-3 : 1}});
}

}  // namespace

bool is_model_problem(std::string_view name) { return problem_of(name) != nullptr; }

Matrix make_model_problem(Context& context, std::string_view name) {
  if (!is_model_problem(name)) fail("unknown problem {}; the problems are {}", quote(name), model_problem_names);
  const ModelProblem& problem = *problem_of(name);
  const std::string_view kind = problem.name;
  constexpr std::string_view boxes_suffix = ":boxes";
  std::string_view side_text = name.substr(kind.size() + 1);
  const bool in_boxes = side_text.ends_with(boxes_suffix);
  if (in_boxes) side_text.remove_suffix(boxes_suffix.size());
  const GlobalIndex side = parse_integer(side_text).value_or(0);
  if (side < 1) fail("the size in {} should be a whole number from 1 up", quote(name));
  const double size = problem.rows_for_each_cell * std::pow(static_cast<double>(side), problem.dimensions);
  require_room_for_matrix(context, name, size, size * problem.longest_row);
  if (in_boxes) {
    if (kind == "diagonal" || kind == "jump") fail("{} cannot be numbered in boxes", kind);
    const BoxNumbering boxes(context.communicator(), side, problem.rows_for_each_cell);
    const Partition rows = Partition::with_directory(context.communicator(), boxes.local_size());
    return assemble_on_grid(context, rows, boxes, kind, side);
  }
  const Partition rows = Partition::even(context.communicator(), std::llround(size));
  const NaturalNumbering natural{rows.owned().begin};
  if (kind == "diagonal") return assemble(context, rows, natural, RandomDiagonal{});
  if (kind == "jump")
    return assemble(context, rows, natural, StarStencil<HarmonicFaces>{side, random_faces(context, rows, side)});
  return assemble_on_grid(context, rows, natural, kind, side);
}

}  // namespace kaon::detail
