#include "kaon/pde/output/vtk.hpp"

#include <filesystem>

#include "kaon/core/io/file_endings.hpp"
#include "kaon/core/launch/host_tasks.hpp"
#include "kaon/core/run_files.hpp"
#include "kaon/core/text/text.hpp"
#include "kaon/core/text/xml.hpp"
#include "kaon/pde/output/packed_array.hpp"

namespace kaon {

using namespace detail;

namespace {

bool is_parallel(const std::string& path) { return lower_case(path).ends_with(".pvtu"); }

std::string opening(std::string_view type) {
  return fmt::format(
      "<?xml version=\"1.0\"?>\n<VTKFile type=\"{0}\" version=\"1.0\" byte_order=\"LittleEndian\" "
      "header_type=\"UInt64\" compressor=\"vtkZLibDataCompressor\">\n<{0}>\n",
      type);
}

/// Readers take an array with no count of components as plain numbers, and one with a count of 1 as a column.
std::string array_attributes(std::string_view type, std::string_view name, int components) {
  return fmt::format(R"(type="{}" Name="{}"{})", type, xml_attribute(name),
                     components > 1 ? fmt::format(R"( NumberOfComponents="{}")", components) : "");
}

/// Of this rank's `count` values, which have the type that value_at() returns.
template <class Value>
void write_array(const Communicator& ranks, OutputFile& file, const std::string& attributes, GlobalIndex count,
                 const Value& value_at) {
  constexpr GlobalIndex in_piece = 1 << 16;
  std::vector<PackedPiece> pieces((count + in_piece - 1) / in_piece);
  ranks.agree([&] {
    run_host_tasks(static_cast<int>(pieces.size()), [&](int piece) {
      std::vector<decltype(value_at(0))> values(std::min(in_piece, count - piece * in_piece));
      for (GlobalIndex at = 0; at < std::ssize(values); ++at) values[at] = value_at(piece * in_piece + at);
      pieces[piece] = PackedPiece({reinterpret_cast<const char*>(values.data()), std::span(values).size_bytes()});
    });
  });
  file.write(fmt::format("<DataArray {} format=\"binary\">\n", attributes));
  write_packed(ranks, file, pieces);
  file.write("\n</DataArray>\n");
}

/// Of the pieces' points, only the first `points` are written; `ghosts` numbers the rest.
void write_grid(const Communicator& ranks, OutputFile& file, const VtkPiece& piece, GlobalIndex points) {
  const GlobalIndex cells = std::ssize(piece.cells) / piece.per_cell;
  const GlobalIndex first_point = ranks.sum_of_lower_ranks(points);
  const GlobalIndex first_cell = ranks.sum_of_lower_ranks(cells);
  const GlobalIndex all_points = ranks.sum(points);
  file.write(
      opening("UnstructuredGrid") +
      fmt::format("<Piece NumberOfPoints=\"{}\" NumberOfCells=\"{}\">\n<PointData>\n", all_points, ranks.sum(cells)));
  for (const VtkPiece::PointField& field : piece.fields) {
    write_array(ranks, file, array_attributes("Float64", field.name, field.components), points * field.components,
                [&](GlobalIndex at) { return field.values[at]; });
  }
  file.write("</PointData>\n");
  if (piece.regions) {
    file.write("<CellData>\n");
    write_array(ranks, file, array_attributes("Int32", "region", 1), cells,
                [&](GlobalIndex at) { return (*piece.regions)[at]; });
    file.write("</CellData>\n");
  }
  file.write("<Points>\n");
  write_array(ranks, file, array_attributes("Float64", "Points", 3), 3 * points,
              [&](GlobalIndex at) { return piece.points[at]; });
  file.write("</Points>\n<Cells>\n");
  write_array(ranks, file, array_attributes("Int64", "connectivity", 1), cells * piece.per_cell, [&](GlobalIndex at) {
    return piece.cells[at] < points ? first_point + piece.cells[at] : piece.ghosts[piece.cells[at] - points];
  });
  write_array(ranks, file, array_attributes("Int64", "offsets", 1), cells,
              [&](GlobalIndex at) { return (first_cell + at + 1) * piece.per_cell; });
  write_array(ranks, file, array_attributes("UInt8", "types", 1), cells,
              [&](GlobalIndex) { return static_cast<std::uint8_t>(piece.cell_type); });
  file.write("</Cells>\n</Piece>\n</UnstructuredGrid>\n</VTKFile>\n");
}

GlobalIndex own_points(const VtkPiece& piece) { return std::ssize(piece.points) / 3 - std::ssize(piece.ghosts); }

std::string frame_path(const std::string& path, std::size_t frame) {
  return fmt::format("{}_{:04}.vtu", path.substr(0, path.rfind('.')), frame);
}

/// As a file beside it names it.
std::string source_attribute(const std::string& path) {
  return xml_attribute(std::filesystem::path(path).filename().string());
}

std::string piece_path(const std::string& path, int rank) {
  return fmt::format("{}_{}.vtu", path.substr(0, path.rfind('.')), rank);
}

std::string if_present(const Communicator& ranks, const std::string& path) {
  std::error_code ignored;
  return ranks.any(ranks.is_root() && std::filesystem::exists(path, ignored)) ? path : "";
}

std::string index_of_pieces(const std::string& path, int pieces, const VtkPiece& piece) {
  std::string text = opening("PUnstructuredGrid") + "<PPointData>\n";
  for (const VtkPiece::PointField& field : piece.fields)
    text += fmt::format("<PDataArray {}/>\n", array_attributes("Float64", field.name, field.components));
  text += "</PPointData>\n";
  if (piece.regions)
    text += fmt::format("<PCellData>\n<PDataArray {}/>\n</PCellData>\n", array_attributes("Int32", "region", 1));
  text += fmt::format("<PPoints>\n<PDataArray {}/>\n</PPoints>\n", array_attributes("Float64", "Points", 3));
  for (int rank = 0; rank < pieces; ++rank)
    text += fmt::format("<Piece Source=\"{}\"/>\n", source_attribute(piece_path(path, rank)));
  return text + "</PUnstructuredGrid>\n</VTKFile>\n";
}

}  // namespace

void check_vtk_path(const Communicator& ranks, const std::string& path) {
  OutputFile::check(ranks, path);
  ranks.agree([&] {
    if (!ranks.is_root()) return;
    const bool is_unnamed_stream = format_ending(path).empty() && FileTarget::of_output(path).is_stream();
    if (!is_parallel(path) && !lower_case(path).ends_with(".vtu") && !is_unnamed_stream) {
      fail("the output must end in .vtu or .pvtu, or for a series in time .pvd, unlike {}", path);
    }
    // It is the root that knows the inputs.
    for (int rank = 0; is_parallel(path) && rank < ranks.size(); ++rank) RunFiles::note_write(piece_path(path, rank));
  });
  if (!is_parallel(path)) return;
  const Communicator alone(MPI_COMM_SELF);
  ranks.agree([&] { OutputFile::check(alone, piece_path(path, ranks.rank())); });
}

void write_vtk(const Communicator& ranks, const std::string& path, const VtkPiece& piece) {
  check_vtk_path(ranks, path);
  const GlobalIndex points = std::ssize(piece.points) / 3;
  OutputFile file(ranks, path);
  if (is_parallel(path)) {
    const Communicator alone(MPI_COMM_SELF);
    std::optional<OutputFile> own;
    ranks.agree([&] { write_grid(alone, own.emplace(alone, piece_path(path, ranks.rank())), piece, points); });
    file.write(ranks.is_root() ? index_of_pieces(path, ranks.size(), piece) : "");
    // No older piece is replaced until every new one has been written.
    ranks.agree([&] { own->finish(); });
    file.finish();
    ranks.agree([&] { own->commit(); });
  } else {
    write_grid(ranks, file, piece, own_points(piece));
  }
  file.commit();
}

std::string first_stale_piece(const Communicator& ranks, const std::string& path) {
  return is_parallel(path) ? if_present(ranks, piece_path(path, ranks.size())) : "";
}

bool VtkSeries::is_named_by(const std::string& path) { return lower_case(path).ends_with(".pvd"); }

VtkSeries::VtkSeries(const Communicator& ranks, std::string path, int frames) : ranks_(ranks), path_(std::move(path)) {
  if (!is_named_by(path_)) fail("a series in time must end in .pvd, unlike {}", path_);
  OutputFile::check(ranks, path_);
  for (int frame = 0; frame < frames; ++frame) OutputFile::check(ranks, frame_path(path_, frame));
}

VtkSeries::~VtkSeries() = default;

void VtkSeries::add(double time, const VtkPiece& piece) {
  const std::string path = frame_path(path_, frames_.size());
  OutputFile& file = *frames_.emplace_back(std::make_unique<OutputFile>(ranks_, path));
  write_grid(ranks_, file, piece, own_points(piece));
  file.finish();
  index_ += fmt::format("<DataSet timestep=\"{:.15g}\" part=\"0\" file=\"{}\"/>\n", time, source_attribute(path));
}

void VtkSeries::commit() {
  OutputFile index(ranks_, path_);
  index.write(opening("Collection") + index_ + "</Collection>\n</VTKFile>\n");
  index.finish();
  for (const auto& frame : frames_) frame->commit();
  index.commit();
}

std::string VtkSeries::first_stale_frame() const { return if_present(ranks_, frame_path(path_, frames_.size())); }

}  // namespace kaon
