#include "kaon/events/pdf/pdf_search.hpp"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <memory>
#include <sstream>

#include "kaon/core/io/input_file.hpp"
#include "kaon/core/text/text.hpp"
#include "kaon/events/pdf/madgraph_sets.hpp"
#include "kaon/events/pdf/pdf_info.hpp"

namespace kaon::detail::events {
namespace {

namespace fs = std::filesystem;
using Folders = std::vector<fs::path>;

bool is_file(const fs::path& path) {
  std::error_code ignored;
  return fs::exists(path, ignored) && !fs::is_directory(path, ignored);
}

std::string_view variable(const char* name) {
  const char* setting = std::getenv(name);
  return setting != nullptr ? setting : "";
}

Folders users_folders() {
  Folders folders;
  for (const char* name : {"LHAPDF_DATA_PATH", "LHAPATH"}) {
    for (const std::string_view folder : pieces_of(variable(name), ':')) {
      if (!folder.empty()) folders.emplace_back(folder);
    }
  }
  return folders;
}

/// LHAPDF's prefix is compiled into it, and lhapdf-config tells it. A set may also be installed without LHAPDF.
Folders installed_folders() {
  if (variable("LHAPDF_DATA_PATH").ends_with("::")) return {};
  Folders folders;
  // NOLINTNEXTLINE(bugprone-command-processor): the command is fixed, and holds nothing of the user's.
  const std::unique_ptr<FILE, int (*)(FILE*)> answer(popen("lhapdf-config --datadir 2>/dev/null", "r"), pclose);
  if (char line[4096]; answer && std::fgets(line, sizeof line, answer.get()) != nullptr) {
    folders.emplace_back(trimmed(line, "\r\n"));
  }
  for (const fs::path prefix : {variable("CONDA_PREFIX"), {"/usr/local"}, {"/usr"}}) {
    if (!prefix.empty()) folders.push_back(prefix / "share/LHAPDF");
  }
  return folders;
}

/// In the order of their names.
std::vector<fs::path> entries_of(const fs::path& folder) {
  std::error_code ignored;
  std::vector<fs::path> entries(fs::directory_iterator(folder, ignored), {});
  std::ranges::sort(entries);
  return entries;
}

std::string member_in(const fs::path& folder, std::int64_t member) {
  const std::string ending = fmt::format("_{:04}.dat", member);
  std::vector<fs::path> files = entries_of(folder);
  std::erase_if(files, [&](const fs::path& file) {
    const std::string name = file.filename();
    return name.starts_with('.') || !(name.ends_with(ending) || name.ends_with(ending + ".gz"));
  });
  if (files.size() > 1) fail("{} holds several PDF sets; name one member's .dat file", folder.string());
  return files.empty() ? "" : files[0].string();
}

/// `name` is SET or SET/MEMBER.
std::string member_named(const fs::path& name, const Folders& folders) {
  const auto member = parse_integer(name.filename().string());
  for (const fs::path& folder : folders) {
    std::string found = member_in(folder / name, 0);
    if (found.empty() && member) found = member_in(folder / name.parent_path(), *member);
    if (!found.empty()) return found;
  }
  return "";
}

/// SET/MEMBER for the last set in the folders' pdfsets.index that starts at or before `number`; empty if none does.
std::string name_in_index(std::int64_t number, const Folders& folders) {
  std::string name;
  std::int64_t nearest = -1;
  for (const fs::path& folder : folders) {
    const std::string index = folder / "pdfsets.index";
    if (!is_file(index)) continue;
    const std::string text = InputFile(index).read(1 << 22);
    for (Tokenizer words(text, index, "#"); words.next_line();) {
      const std::int64_t first = words.integer("a set's number");
      if (first > number || first <= nearest) continue;
      nearest = first;
      name = fmt::format("{}/{}", words.word("a set's name"), number - first);
    }
  }
  return name;
}

/// The number of a set's first member. A set whose metadata is damaged must not stop the search for another.
std::optional<std::int64_t> first_number_of(const fs::path& set) {
  const std::string file = set / (set.filename().string() + ".info");
  std::ostringstream text;
  text << std::ifstream(file).rdbuf();
  PdfInfo info;
  try {
    info.add(text.str(), file);
  } catch (const Error&) {
    return std::nullopt;
  }
  if (info.has("SetIndex")) return parse_integer(info.word("SetIndex"));
  const MadGraphSet* known = madgraph_set(set.filename().string());
  return known != nullptr ? std::optional<std::int64_t>(known->id) : std::nullopt;
}

std::string member_numbered(std::int64_t number, const Folders& folders) {
  const std::string name = name_in_index(number, folders);
  if (std::string found = name.empty() ? "" : member_named(name, folders); !found.empty()) return found;
  for (const fs::path& folder : folders) {
    for (const fs::path& set : entries_of(folder)) {
      const auto first = first_number_of(set);
      if (!first || *first <= 0 || *first > number) continue;
      if (std::string found = member_in(set, number - *first); !found.empty()) return found;
    }
  }
  return "";
}

std::string member_among(const std::string& path, const Folders& folders) {
  if (const auto number = parse_integer(path)) return member_numbered(*number, folders);
  const MadGraphSet* known = madgraph_set(path);
  Folders from_here = folders;
  from_here.insert(from_here.begin(), "");
  const std::string found = member_named(path, from_here);
  return found.empty() && known != nullptr ? member_named(known->name, from_here) : found;
}

}  // namespace

std::string find_member(const std::string& path) {
  if (is_file(path)) return path.ends_with(".info") ? member_in(fs::absolute(path).parent_path(), 0) : path;
  Folders folders = users_folders();
  if (std::string found = member_among(path, folders); !found.empty()) return found;
  // Only now, since this starts a process. An index under the prefix may name a set in the user's folders.
  std::ranges::copy(installed_folders(), std::back_inserter(folders));
  return member_among(path, folders);
}

}  // namespace kaon::detail::events
