#include "kaon/bindings/madgraph/madevent/conversion.hpp"

#include <algorithm>
#include <fstream>
#include <sstream>

#include "kaon/bindings/madgraph/channels/own_numbering.hpp"
#include "kaon/bindings/madgraph/channels/weight_tables.hpp"
#include "kaon/bindings/madgraph/madevent/added_files.hpp"
#include "kaon/bindings/madgraph/madevent/replaced_sources.hpp"
#include "kaon/core/startup/placement.hpp"
#include "kaon/core/text/text.hpp"

namespace kaon::detail::madgraph {
namespace {

/// Not through an InputFile, since the run could then not replace it.
std::string bytes_at(const std::filesystem::path& path) {
  std::ostringstream bytes;
  if (is_regular_file(path)) bytes << std::ifstream(path, std::ios::binary).rdbuf();
  return std::move(bytes).str();
}

bool file_has(const std::filesystem::path& path, std::string_view words) {
  return bytes_at(path).find(words) != std::string::npos;
}

bool is_there(const std::filesystem::path& path) { return exists(symlink_status(path)); }

bool is_users_file(const std::filesystem::path& path) { return is_there(path) && !file_has(path, added_mark); }

void require_no_users_file(const std::filesystem::path& path) {
  if (is_users_file(path)) fail("{} is in the way, since Kaon needs that name; rename it", path.string());
}

/// The new name of a subprocess's own makefile, or nothing if it has that already.
std::filesystem::path place_for_makefile(const std::filesystem::path& subprocess) {
  const std::filesystem::path kept = subprocess / kept_makefile;
  const bool is_in_place = is_users_file(subprocess / added_makefile);
  if (is_in_place && is_there(kept)) fail("{} is in the way, since Kaon needs that name; rename it", kept.string());
  if (!is_in_place && !is_there(kept)) fail("{} lacks MadEvent's makefile", subprocess.string());
  return is_in_place ? kept : "";
}

/// What the library would refuse in the middle of a run is better refused now.
void require_servable(const SubprocessFolder& subprocess, const MatrixFile& matrix, const Process& process) {
  require_madgraph_flows(process);
  const CallerNumbering numbering = subprocess.numbering(matrix, process);
  const ValueTable values(process, numbering, {.memory_limit = node_memory_bytes()});
  amplitude::require_scaling_with_alpha_s(values.table.scales_with_alpha_s);
  const amplitude::DiagramTrees trees(process, "weighting by single diagrams");
  for (const amplitude::DiagramSum& sum : diagrams_of_channels(process, trees, numbering)) {
    if (sum.diagrams.empty()) fail("Kaon lacks its diagram {}", numbering.channels[sum.detail].diagram + 1);
  }
}

/// Whether the calls have igraph.
bool read_fbridge_version(const SubprocessFolder& subprocess) {
  const std::filesystem::path path = subprocess.path() / "fbridge.inc";
  std::string heading;
  for (const std::string& statement : fortran_statements(text_of_file(path))) {
    if (statement.starts_with("subroutinefbridgesequence(")) heading = statement;
  }
  const bool has_igraph = heading.find(",igraph,") != std::string::npos;
  const bool has_usual_smatrix = std::ranges::count(fortran_statements(subprocess.matrices()[0].head),
                                                    "subroutinesmatrix1(p,rhel,rcol,channel,ivec,ans,ihel,icol)") > 0;
  if (std::ranges::count(heading, ',') != (has_igraph ? 10 : 9) || subprocess.matrices().size() != 1 ||
      !has_usual_smatrix)
    fail("{} is of a version of CUDACPP that Kaon does not know; it knows those from 1.00.00 on", path.string());
  return has_igraph;
}

/// A program that was linked with Kaon would seem up to date to make.
bool is_built_from_added_files(const std::filesystem::path& path) {
  const std::string name = path.filename();
  const bool is_program =
      name == "madevent" || name == "madevent_cpp" || name == "madevent_cuda" || name == "madevent_hip";
  return is_program && file_has(path, added_library);
}

}  // namespace

Conversion::Conversion(const std::filesystem::path& root) : library(root / "lib" / added_library) {
  const ProcessFolder folder(root);
  // The user's own card may yet have widths to be computed, or a scan.
  const auto model =
      std::make_shared<const Model>(ModelSource(folder.model).model(folder.card("param_card_default.dat")));
  has_archive = exists(root / madgraphs_archive);
  const SourceChecksums generated = has_archive ? checksums_in_archive(root / madgraphs_archive) : SourceChecksums();
  for (const std::filesystem::path& path : folder.subprocesses()) {
    for (const char* name : {added_glue, added_checksums}) require_no_users_file(path / name);
    const SourceChecksums sources = checksums_in_subprocess(path);
    require_unedited(generated, sources);
    require_unedited(checksums_in_text(bytes_at(path / added_checksums)), sources);
    files.push_back({path / added_checksums, fmt::format("# {}\n{}", added_mark, text_of(sources))});
    const SubprocessFolder subprocess(path, SubprocessFolder::Source::fortran);
    for (const MatrixFile& matrix : subprocess.matrices()) {
      try {
        const Process process(model, matrix.process);
        require_servable(subprocess, matrix, process);
        processes.push_back(process.name());
      } catch (const Error& error) {
        fail("Kaon cannot take the place of {}: {}", matrix.path, error.what());
      }
      std::filesystem::path copy = path / SubprocessFolder::name_of_copy(matrix.suffix);
      files.push_back({copy, fmt::format("C     {}\n{}", added_mark, matrix.head)});
      for (const char* ending : {".txt", ".f"}) require_no_users_file(copy.replace_extension(ending));
    }
    has_fbridge = uses_fbridge(subprocess);
    passes_igraph = has_fbridge && read_fbridge_version(subprocess);
    files.push_back({path / added_glue, glue_text(subprocess)});
    files.push_back({path / added_makefile, makefile_text(subprocess), place_for_makefile(path)});
  }
}

int undo_conversion(const std::filesystem::path& root) {
  std::vector<std::filesystem::path> added;
  for (const std::filesystem::path& path : ProcessFolder(root).subprocesses()) {
    if (is_there(path / kept_makefile) && !is_users_file(path / added_makefile))
      std::filesystem::rename(path / kept_makefile, path / added_makefile);
    if (file_has(path / added_glue, added_mark)) added.insert(added.end(), {path / added_glue, path / "kaon_glue.o"});
    if (file_has(path / added_checksums, added_mark)) added.push_back(path / added_checksums);
    for (int number = 0; number <= 1 || exists(path / SubprocessFolder::name_of_copy(std::to_string(number)));
         ++number) {
      std::filesystem::path copy = path / SubprocessFolder::name_of_copy(number > 0 ? std::to_string(number) : "");
      if (file_has(copy, added_mark)) added.push_back(copy);
      if (!file_has(copy.replace_extension(".f"), added_mark)) continue;
      added.push_back(copy);
      added.push_back(copy.replace_extension(".o"));
    }
    for (const auto& entry : std::filesystem::recursive_directory_iterator(path)) {
      if (is_built_from_added_files(entry.path())) added.push_back(entry.path());
    }
  }
  added.push_back(root / "lib" / added_library);
  return static_cast<int>(std::ranges::count_if(added, [](const auto& path) { return std::filesystem::remove(path); }));
}

}  // namespace kaon::detail::madgraph
