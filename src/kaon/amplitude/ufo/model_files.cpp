#include "kaon/amplitude/ufo/model_files.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>

#include "kaon/core/io/archive_file.hpp"
#include "kaon/core/io/input_file.hpp"
#include "kaon/core/text/text.hpp"

namespace kaon::detail::ufo {
namespace {

namespace fs = std::filesystem;

std::map<std::string, std::string> model_in_archive(const std::string& path) {
  std::map<fs::path, std::string> texts;
  visit_archive(path, {"neither a model's folder nor a whole tar, tar.gz or zip archive of one", most_archive_bytes,
                       [](const fs::path& name) { return name.extension() == ".py" || name.extension() == ".dat"; },
                       [&](const fs::path& name, std::string text) { texts[name] = std::move(text); }});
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
