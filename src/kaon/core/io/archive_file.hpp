#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>

namespace kaon::detail {

/// What to do with a tar, tar.gz or zip archive, which is read in memory.
struct ArchiveVisit {
  /// Completes "FILE is ..." for a file that cannot be read.
  std::string_view if_unreadable;
  /// For all members together.
  std::size_t most_bytes;
  std::function<bool(const std::filesystem::path&)> is_wanted;
  /// Gets each wanted member's path and bytes.
  std::function<void(const std::filesystem::path&, std::string)> take;
};

/// Passes over links, folders and empty members.
void visit_archive(const std::string& path, const ArchiveVisit& visit);

}  // namespace kaon::detail
