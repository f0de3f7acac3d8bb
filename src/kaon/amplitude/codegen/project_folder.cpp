// Writes a generated project into its folder, without losing a file that a user has put or edited there.

#include <zlib.h>

#include <cstring>
#include <filesystem>
#include <fstream>
#include <list>

#include "kaon/amplitude/codegen/codegen.hpp"
#include "kaon/core/io/file_endings.hpp"
#include "kaon/core/io/output_file.hpp"

namespace kaon::detail {
namespace {

namespace fs = std::filesystem;

/// A checksum and a name on each line, by which a later run knows which files have been edited.
constexpr const char* checksums_file = "generated.crc32";

/// It does not go by the copied headers, since Kaon's own source and installation have them too.
bool is_generated_project(const fs::path& folder) {
  std::string first_line;
  std::getline(std::ifstream(folder / "CMakeLists.txt"), first_line);
  return fs::exists(folder / checksums_file) || first_line.find("written by kaon codegen") != std::string::npos;
}

void check_project_folder(const std::string& folder) {
  const std::string ending = format_ending(folder);
  if (folder == "-" || ends_in_gz(folder) || ending == ".zip" || ending == ".tar" || ending == ".tgz" ||
      ending == ".cpp") {
    fail("a project is a folder, and cannot be written in the form that {} names", folder);
  }
  if (fs::exists(folder) && !(fs::is_directory(folder) && (fs::is_empty(folder) || is_generated_project(folder)))) {
    fail("{} exists, and is neither an empty folder nor a generated project", folder);
  }
}

unsigned long checksum_of(std::string_view text) {
  return crc32_z(0, reinterpret_cast<const Bytef*>(text.data()), text.size());
}

void refuse_to_lose_edits(const fs::path& folder, const std::map<std::string, std::string>& files) {
  std::ifstream list(folder / checksums_file);
  unsigned long written = 0;
  for (std::string name; list >> written >> name;) {
    std::ifstream file(folder / name, std::ios::binary);
    if (!file || !files.contains(name)) continue;
    const std::string text(std::istreambuf_iterator<char>(file), {});
    if (checksum_of(text) == written || text == files.at(name)) continue;
    fail("{} has been edited since it was generated; move or delete it, or choose another folder",
         (folder / name).string());
  }
}

/// Creates `folder` and its missing parents. They join `made`, the deepest first, so that a failure removes them again.
void make_folders(const fs::path& folder, std::list<PartialFile>& made) {
  fs::path path;
  for (const fs::path& name : folder) {
    path /= name;
    if (fs::exists(path) || made.emplace_front().create_folder(path) == 0) continue;
    fail("cannot make the folder {}: {}", path.string(), std::strerror(errno));
  }
}

}  // namespace

void save_project(const Communicator& communicator, const std::map<std::string, std::string>& files,
                  const std::string& folder) {
  const fs::path root(folder);
  std::list<PartialFile> new_folders;
  communicator.agree([&] {
    if (!communicator.is_root()) return;
    check_project_folder(folder);
    refuse_to_lose_edits(root, files);
    for (const auto& file : files) make_folders((root / file.first).parent_path(), new_folders);
  });
  // Nothing is replaced until everything has been written.
  std::list<OutputFile> outputs;
  std::string checksums;
  for (const auto& [path, text] : files) {
    outputs.emplace_back(communicator, root / path).write(text);
    checksums += fmt::format("{} {}\n", checksum_of(text), path);
  }
  outputs.emplace_back(communicator, root / checksums_file).write(checksums);
  for (OutputFile& output : outputs) output.finish();
  for (OutputFile& output : outputs) output.commit();
  for (PartialFile& made : new_folders) made.keep();
}

}  // namespace kaon::detail
