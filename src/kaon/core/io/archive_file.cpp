#include "kaon/core/io/archive_file.hpp"

#include <archive.h>
#include <archive_entry.h>

#include <algorithm>
#include <memory>

#include "kaon/core/error.hpp"
#include "kaon/core/run_files.hpp"

namespace kaon::detail {

void visit_archive(const std::string& path, const ArchiveVisit& visit) {
  RunFiles::note_read(path);
  const std::unique_ptr<archive, decltype(&archive_read_free)> reader(archive_read_new(), archive_read_free);
  archive_read_support_filter_gzip(reader.get());
  archive_read_support_format_tar(reader.get());
  archive_read_support_format_zip(reader.get());
  const auto checked = [&](la_ssize_t status) {
    if (status >= ARCHIVE_WARN) return status;
    const char* cause = archive_error_string(reader.get());
    fail("{} is {}: {}", path, visit.if_unreadable, cause != nullptr ? cause : "it is cut short");
  };
  std::string block(std::size_t{1} << 16, 0);
  checked(archive_read_open_filename(reader.get(), path.c_str(), block.size()));
  std::size_t bytes = 0;
  const auto count = [&](std::size_t more) {
    bytes += more;
    if (bytes > visit.most_bytes) fail("{} unpacks to over {} MiB", path, visit.most_bytes >> 20);
    return more;
  };
  for (archive_entry* entry = nullptr; checked(archive_read_next_header(reader.get(), &entry)) != ARCHIVE_EOF;) {
    const char* spelling = archive_entry_pathname(entry);
    const std::filesystem::path name = std::filesystem::path(spelling != nullptr ? spelling : "").lexically_normal();
    const bool is_wanted = visit.is_wanted(name);
    count(512);
    std::string text;
    while (const std::size_t size =
               count(std::max<la_ssize_t>(checked(archive_read_data(reader.get(), block.data(), block.size())), 0))) {
      if (is_wanted) text.append(block, 0, size);
    }
    if (!text.empty()) visit.take(name, std::move(text));
  }
}

}  // namespace kaon::detail
