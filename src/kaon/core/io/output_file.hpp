#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "kaon/core/communicator.hpp"
#include "kaon/core/io/gzip_pieces.hpp"
#include "kaon/core/io/part_writer.hpp"
#include "kaon/core/io/partial_file.hpp"

namespace kaon::detail {

/// A file that appears whole or not at all: the root writes a hidden sibling and commit() renames it.
/// A name ending in .gz is compressed, by the ranks that format it. A pipe, a device, or `-` for standard output is
/// written as it stands. Every member is collective.
class OutputFile {
 public:
  OutputFile(const Communicator& communicator, const std::string& path);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  /// Fails now if `path` could not be written later.
  static void check(const Communicator& communicator, const std::string& path);

  /// Appends the root's `bytes`.
  void write(std::string_view bytes);

  /// Appends every rank's items in rank order. `format` adds a short range of this rank's items to a buffer.
  void write_in_rank_order(GlobalIndex items, const std::function<void(IndexRange, std::string&)>& format);

  /// A piece of the file with this text, and one piece for several. These two are not collective, and any thread may
  /// call them.
  std::string encode(std::string text) const;
  std::string joined(std::span<const std::string> pieces) const;
  /// Appends every rank's piece in rank order. A regular file is written while the ranks work on, so a failure may be
  /// reported by a later call.
  void queue_in_rank_order(std::string piece);

  /// Appends every rank's numbers in rank order, `columns` to a line, with the 17 digits that identify a double.
  void write_numbers(std::span<const double> numbers, int columns = 1, char separator = ' ');

  /// All of commit() but the renaming. Files that belong together are all finished before any is committed.
  void finish();
  void commit();

  /// Finishes the file, and returns its hidden name, under which the root may read it while this object lives. A pipe
  /// or a device has none.
  std::string close_as_draft();

 private:
  void open();
  void put(std::string_view bytes);
  void append(std::string_view bytes);
  void flush_queue();
  void fail_if_unwritten() const;

  const Communicator& communicator_;
  std::string path_;
  std::filesystem::path target_;
  PartialFile partial_;
  bool is_finished_ = false;
  int descriptor_ = -1;
  std::optional<GzipStream> gzip_;
  int first_errno_ = 0;
  std::optional<PartWriter> part_writer_;
};

}  // namespace kaon::detail
