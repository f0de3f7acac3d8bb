#include "kaon/core/io/output_file.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <charconv>
#include <cstring>
#include <numeric>
#include <utility>

#include "kaon/core/io/file_endings.hpp"
#include "kaon/core/run_files.hpp"

namespace kaon::detail {
namespace {

namespace fs = std::filesystem;

int open_for_writing(const std::string& name, const FileTarget& target, PartialFile& partial) {
  int descriptor = -1;
  if (target.descriptor() >= 0) {
    descriptor = ::dup(target.descriptor());
  } else if (target.is_stream()) {
    // A folder fails here.
    descriptor = ::open(target.path().c_str(), O_WRONLY);
  } else if (!target.path().has_filename()) {
    fail("cannot write '{}': it names no file", name);
  } else if (::access(target.path().c_str(), W_OK) == 0 || errno == ENOENT) {
    // A rename would not respect a write-protected file, and would find a name too long only after the work.
    descriptor = partial.create_beside(target.path());
  }
  if (descriptor < 0) fail("cannot write {}: {}", name, std::strerror(errno));
  return descriptor;
}

}  // namespace

OutputFile::OutputFile(const Communicator& communicator, const std::string& path)
    : communicator_(communicator), path_(path) {
  if (ends_in_gz(path)) gzip_.emplace();
  communicator_.agree([&] {
    if (communicator_.is_root()) open();
  });
  std::string hidden = partial_.path();
  communicator_.broadcast(hidden);
  if (!communicator_.is_root() && !hidden.empty()) partial_.watch(hidden);
}

OutputFile::~OutputFile() {
  if (descriptor_ >= 0) ::close(descriptor_);
}

void OutputFile::check(const Communicator& communicator, const std::string& path) {
  communicator.agree([&] {
    if (!communicator.is_root()) return;
    RunFiles::note_write(path);
    // Opening and closing a pipe would end its reader's input.
    const FileTarget target = FileTarget::of_output(path);
    if (target.is_pipe()) return;
    PartialFile probe;
    ::close(open_for_writing(path, target, probe));
  });
}

void OutputFile::open() {
  RunFiles::note_write(path_);
  const FileTarget target = FileTarget::of_output(path_);
  descriptor_ = open_for_writing(path_, target, partial_);
  target_ = fs::absolute(target.path());
  std::error_code ignored;
  if (target.exists() && !target.is_stream()) {
    fs::permissions(partial_.path(), fs::status(target_, ignored).permissions(), ignored);
  }
  if (gzip_) put(GzipStream::header());
}

// A failure is only noted here, because other ranks may be in the middle of sending.
void OutputFile::put(std::string_view bytes) {
  if (first_errno_ != 0) return;
  const bool is_shared = part_writer_ && part_writer_->is_usable();
  first_errno_ = is_shared ? part_writer_->append_on_root(bytes) : write_whole(descriptor_, bytes);
}

void OutputFile::append(std::string_view bytes) {
  constexpr std::size_t longest_piece = 1 << 26;
  for (std::size_t begin = 0; begin < bytes.size(); begin += longest_piece) {
    const std::string_view piece = bytes.substr(begin, longest_piece);
    put(gzip_ ? gzip_->take(compress_piece(piece)) : piece);
  }
}

void OutputFile::fail_if_unwritten() const {
  communicator_.agree([&] {
    if (first_errno_ != 0) fail("cannot write {}: {}", path_, std::strerror(first_errno_));
  });
}

void OutputFile::flush_queue() {
  if (!part_writer_ || !part_writer_->is_usable()) return;
  if (first_errno_ == 0) first_errno_ = part_writer_->wait();
  // The root must not rename a file that another rank is still writing, or has failed to write.
  fail_if_unwritten();
}

std::string OutputFile::encode(std::string text) const { return gzip_ ? compress_piece(text) : std::move(text); }

std::string OutputFile::joined(std::span<const std::string> pieces) const {
  std::string whole = encode("");
  whole.reserve(std::accumulate(pieces.begin(), pieces.end(), whole.size(),
                                [](std::size_t sum, const std::string& piece) { return sum + piece.size(); }));
  for (const std::string& piece : pieces) gzip_ ? append_piece(whole, piece) : void(whole += piece);
  return whole;
}

void OutputFile::queue_in_rank_order(std::string piece) {
  if (!part_writer_) part_writer_.emplace(communicator_, descriptor_, partial_.path());
  if (part_writer_->is_usable()) {
    flush_queue();
    for (const std::string& summary : gzip_ ? communicator_.gather(cut_summary(piece)) : std::vector<std::string>())
      gzip_->take(summary);
    return part_writer_->start(std::move(piece));
  }
  if (!communicator_.is_root()) communicator_.send(piece, 0);
  for (int rank = 0; communicator_.is_root() && rank < communicator_.size(); ++rank) {
    if (rank > 0) piece = communicator_.receive<std::string>(rank);
    put(gzip_ ? gzip_->take(piece) : piece);
  }
  fail_if_unwritten();
}

void OutputFile::write(std::string_view bytes) {
  flush_queue();
  if (communicator_.is_root()) append(bytes);
  fail_if_unwritten();
}

void OutputFile::write_in_rank_order(GlobalIndex items, const std::function<void(IndexRange, std::string&)>& format) {
  constexpr GlobalIndex items_in_piece = 1 << 14;
  flush_queue();
  std::string piece;
  for (GlobalIndex begin = 0; begin < items; begin += items_in_piece) {
    piece.clear();
    format({begin, std::min(begin + items_in_piece, items)}, piece);
    if (communicator_.is_root()) {
      append(piece);
    } else if (!piece.empty()) {
      communicator_.send(gzip_ ? compress_piece(piece) : piece, 0);
    }
  }
  if (communicator_.is_root()) {
    for (int rank = 1; rank < communicator_.size(); ++rank) {
      while (!(piece = communicator_.receive<std::string>(rank)).empty()) put(gzip_ ? gzip_->take(piece) : piece);
    }
  } else {
    communicator_.send(std::string(), 0);
  }
  fail_if_unwritten();
}

void OutputFile::write_numbers(std::span<const double> numbers, int columns, char separator) {
  write_in_rank_order(static_cast<GlobalIndex>(numbers.size()), [&](IndexRange range, std::string& text) {
    char digits[32];
    for (GlobalIndex index = range.begin; index < range.end; ++index) {
      text.append(digits,
                  std::to_chars(digits, std::end(digits), numbers[index], std::chars_format::scientific, 16).ptr);
      text += (index + 1) % columns == 0 ? '\n' : separator;
    }
  });
}

void OutputFile::finish() {
  if (std::exchange(is_finished_, true)) return fail_if_unwritten();
  flush_queue();
  if (communicator_.is_root()) {
    if (gzip_) put(gzip_->trailer());
    if (first_errno_ == 0 && !partial_.path().empty() && ::fsync(descriptor_) != 0) first_errno_ = errno;
    ::close(std::exchange(descriptor_, -1));
  }
  fail_if_unwritten();
}

void OutputFile::commit() {
  finish();
  communicator_.agree([&] {
    const std::string hidden = partial_.path();
    if (!communicator_.is_root()) return partial_.keep();
    if (hidden.empty() || partial_.rename_to(target_) == 0) return;
    fail("cannot replace {}: {}; what it should hold is in {}", path_, std::strerror(errno), hidden);
  });
}

std::string OutputFile::close_as_draft() {
  finish();
  return partial_.path();
}

}  // namespace kaon::detail
