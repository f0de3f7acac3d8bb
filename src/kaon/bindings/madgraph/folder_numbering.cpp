#include "kaon/bindings/madgraph/folder_numbering.hpp"

#include "kaon/bindings/madgraph/madevent/folders.hpp"
#include "kaon/bindings/madgraph/subprocess_list.hpp"

namespace kaon::detail::madgraph {
namespace {

std::optional<CallerNumbering> numbering_in_subprocesses(const std::filesystem::path& subprocesses,
                                                         const Process& process, int diagrams) {
  std::string misfit;
  for (const auto& entry : std::filesystem::directory_iterator(subprocesses)) {
    if (!SubprocessFolder::is_at(entry.path())) continue;
    const SubprocessFolder subprocess(entry.path(), SubprocessFolder::Source::fortran);
    for (const MatrixFile& matrix : subprocess.matrices()) {
      if (!subprocess.is_for(matrix, process)) continue;
      if (matrix.diagrams == diagrams) return subprocess.numbering(matrix, process);
      misfit = matrix.path;
    }
  }
  if (!misfit.empty()) fail("{} is for the particles of '{}', but has other diagrams", misfit, process.name());
  return std::nullopt;
}

}  // namespace

std::optional<CallerNumbering> numbering_in_working_folder(const Process& process) {
  for (const char* path : {".", ".."}) {
    if (!SubprocessFolder::is_at(path)) continue;
    const SubprocessFolder subprocess(path, SubprocessFolder::Source::fortran);
    for (const MatrixFile& matrix : subprocess.matrices()) {
      if (subprocess.is_for(matrix, process)) return subprocess.numbering(matrix, process);
    }
    fail("this library is for '{}', and {} is not", process.name(), std::filesystem::canonical(path).string());
  }
  return std::nullopt;
}

std::optional<CallerNumbering> numbering_beside_card(const std::filesystem::path& card,
                                                     std::span<const Process> flavours, const CallerNumbering& own) {
  const std::filesystem::path subprocesses = card.parent_path().parent_path() / "SubProcesses";
  if (card.parent_path().filename() != "Cards" || !is_directory(subprocesses) || own.channels.empty())
    return std::nullopt;
  if (const std::filesystem::path list = subprocesses / "subprocesses.json"; exists(list))
    return numbering_in_subprocess_list(text_of_file(list), list, flavours, own);
  // MadEvent numbers each flavour's diagrams by themselves.
  return flavours.size() == 1 ? numbering_in_subprocesses(subprocesses, flavours[0], own.diagrams) : std::nullopt;
}

}  // namespace kaon::detail::madgraph
