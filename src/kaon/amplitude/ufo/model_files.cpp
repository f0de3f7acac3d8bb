#include "kaon/amplitude/ufo/model_files.hpp"

#include <archive.h>
#include <archive_entry.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>

#include "kaon/core/io/input_file.hpp"
#include "kaon/core/run_files.hpp"
#include "kaon/core/text/text.hpp"

namespace kaon::detail::ufo {
namespace {

namespace fs = std::filesystem;

/// An archive's Python files and cards, by their paths.
std::map<fs::path, std::string> texts_in_archive(const std::string& path) {
  RunFiles::note_read(path);
  const std::unique_ptr<archive, decltype(&archive_read_free)> reader(archive_read_new(), archive_read_free);
  archive_read_support_filter_gzip(reader.get());
  archive_read_support_format_tar(reader.get());
  archive_read_support_format_zip(reader.get());
  const auto checked = [&](la_ssize_t status) {
    if (status >= ARCHIVE_WARN) return status;
    const char* cause = archive_error_string(reader.get());
    fail("{} is neither a model's folder nor a whole tar, tar.gz or zip archive of one: {}", path,
         cause != nullptr ? cause : "it is cut short");
  };
  std::string block(std::size_t{1} << 16, 0);
  checked(archive_read_open_filename(reader.get(), path.c_str(), block.size()));
  std::map<fs::path, std::string> texts;
  std::size_t bytes = 0;
  const auto count = [&](std::size_t more) {
    bytes += more;
    if (bytes > most_archive_bytes) fail("{} unpacks to over {} MiB", path, most_archive_bytes >> 20);
    return more;
  };
  for (archive_entry* entry = nullptr; checked(archive_read_next_header(reader.get(), &entry)) != ARCHIVE_EOF;) {
    const char* spelling = archive_entry_pathname(entry);
    const fs::path name = fs::path(spelling != nullptr ? spelling : "").lexically_normal();
    const bool is_wanted = name.extension() == ".py" || name.extension() == ".dat";
    count(512);
    while (const std::size_t size =
               count(std::max<la_ssize_t>(checked(archive_read_data(reader.get(), block.data(), block.size())), 0))) {
      if (is_wanted) texts[name].append(block, 0, size);
    }
  }
  return texts;
}

std::map<std::string, std::string> model_in_archive(const std::string& path) {
  std::map<fs::path, std::string> texts = texts_in_archive(path);
  std::vector<fs::path> models;
  for (const auto& [name, text] : texts) {
    if (name.filename() == "particles.py") models.push_back(name.parent_path());
  }
  if (models.size() != 1) fail("{} should hold one model, and has {} folders with a particles.py", path, models.size());
  std::map<std::string, std::string> members;
  for (auto& [name, text] : texts) {
    if (text.starts_with(byte_order_mark)) text.erase(0, byte_order_mark.size());
    if (name.parent_path() == models[0]) members[name.filename()] = std::move(text);
  }
  return members;
}

}  // namespace

// A folder's own name may have dashes, so the whole name is tried first.
ModelPlace ModelPlace::find(const std::string& name, std::vector<std::string> folders) {
  const char* variable = std::getenv("KAON_MODELS");
  for (const std::string_view folder : pieces_of(variable != nullptr ? variable : "", ':')) {
    if (!folder.empty()) folders.emplace_back(folder);
  }
  std::vector<fs::path> parents{""};
  parents.insert(parents.end(), folders.begin(), folders.end());
  for (std::size_t end = name.size(); end != std::string::npos && end > 0; end = name.rfind('-', end - 1)) {
    for (const char* ending : {"", ".tgz", ".tar.gz", ".zip"}) {
      for (const fs::path& parent : parents) {
        const fs::path path = parent / (name.substr(0, end) + ending);
        std::error_code unreadable;
        if (fs::exists(path, unreadable)) return {path, end < name.size() ? name.substr(end + 1) : "default"};
      }
    }
  }
  fail("there is no model {}: it is not sm or heft, nor a folder or an archive here{}", quote(name),
       folders.empty() ? "; name where to look with --models" : fmt::format(" or in {}", fmt::join(folders, ", ")));
}

ModelFiles::ModelFiles(std::string path) : path_(std::move(path)) {
  if (!fs::is_directory(path_)) members_ = model_in_archive(path_);
}

std::optional<std::string> ModelFiles::read(const std::string& name) const {
  const std::string path = fs::path(path_) / name;
  std::error_code unreadable;
  if (members_ ? !members_->contains(name) : !fs::is_regular_file(path, unreadable)) return std::nullopt;
  std::string text = members_ ? members_->at(name) : InputFile(path).read(most_file_bytes + 1);
  if (text.size() > most_file_bytes) fail("{} has over {} MiB", path, most_file_bytes >> 20);
  return text;
}

std::vector<std::string> ModelFiles::restrictions() const {
  std::vector<std::string> names{"full"};
  const auto add = [&](const fs::path& file) {
    const std::string stem = file.stem();
    if (stem.starts_with("restrict_") && file.extension() == ".dat") names.push_back(stem.substr(stem.find('_') + 1));
  };
  if (members_) {
    for (const auto& member : *members_) add(member.first);
  } else {
    for (const fs::path& file : fs::directory_iterator(path_)) add(file);
  }
  std::ranges::sort(names);
  return names;
}

}  // namespace kaon::detail::ufo
