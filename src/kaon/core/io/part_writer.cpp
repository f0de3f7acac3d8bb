#include "kaon/core/io/part_writer.hpp"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <cerrno>

namespace kaon::detail {

int write_whole(int descriptor, std::string_view bytes, GlobalIndex offset) {
  for (std::string_view rest = bytes; !rest.empty();) {
    const ssize_t written =
        offset < 0 ? ::write(descriptor, rest.data(), rest.size())
                   : ::pwrite(descriptor, rest.data(), rest.size(), offset + std::ssize(bytes) - std::ssize(rest));
    if (written < 0 && errno == EAGAIN) {
      // Whoever opened standard output may have made it non-blocking.
      pollfd writable{descriptor, POLLOUT, 0};
      ::poll(&writable, 1, -1);
    } else if (written < 0 && errno != EINTR) {
      return errno;
    }
    rest.remove_prefix(std::max<ssize_t>(written, 0));
  }
#ifdef __linux__
  // Starts writing to the disk, so that closing fits in the second that mpirun leaves between SIGTERM and SIGKILL.
  ::sync_file_range(descriptor, 0, 0, SYNC_FILE_RANGE_WRITE);
#endif
  return 0;
}

namespace {

/// Locks or unlocks a range, waiting for other holders, and returns errno or 0.
int set_lock(int descriptor, short type, GlobalIndex offset, GlobalIndex length) {
  struct flock range = {};
  range.l_type = type;
  range.l_whence = SEEK_SET;
  range.l_start = offset;
  range.l_len = length;
  while (::fcntl(descriptor, F_SETLKW, &range) != 0) {
    if (errno != EINTR) return errno;
  }
  return 0;
}

bool takes_locks(int descriptor, GlobalIndex offset) {
  return set_lock(descriptor, F_WRLCK, offset, 1) == 0 && set_lock(descriptor, F_UNLCK, offset, 1) == 0;
}

}  // namespace

// An NFS client writes back whole pages, and would overwrite another node's part of one, unless the range is locked.
int write_under_lock(int descriptor, std::string_view bytes, GlobalIndex offset) {
  if (bytes.empty()) return 0;
  int error = set_lock(descriptor, F_WRLCK, offset, std::ssize(bytes));
  if (error != 0) return error;
  error = write_whole(descriptor, bytes, offset);
  if (error == 0 && ::fdatasync(descriptor) != 0) error = errno;
  set_lock(descriptor, F_UNLCK, offset, std::ssize(bytes));
  return error;
}

PartWriter::PartWriter(const Communicator& ranks, int descriptor, const std::filesystem::path& path) : ranks_(ranks) {
  std::error_code ignored;
  std::string name = std::filesystem::absolute(path, ignored);
  ranks.broadcast(name);
  if (name.empty()) return;
  locks_ = ranks.any(ranks.node().size() < ranks.size());
  descriptor_ = ranks.is_root() ? ::dup(descriptor) : ::open(name.c_str(), O_WRONLY);
  is_usable_ = !ranks.any(descriptor_ < 0 || (locks_ && !takes_locks(descriptor_, ranks.rank())));
}

PartWriter::~PartWriter() {
  if (writing_.valid()) writing_.wait();
  if (descriptor_ >= 0) ::close(descriptor_);
}

void PartWriter::start(std::string bytes) {
  wait();
  const GlobalIndex size = std::ssize(bytes);
  const GlobalIndex total = ranks_.sum(size);
  GlobalIndex end = ranks_.is_root() ? ::lseek(descriptor_, total, SEEK_CUR) : 0;
  if (end < 0) first_errno_ = errno;
  ranks_.broadcast(end);
  const GlobalIndex offset = end - total + ranks_.sum_of_lower_ranks(size);
  if (end < 0) return;
  // The kernel admits one writer at a time, so a thread waits its turn while the rank works on.
  writing_ = std::async([this, offset, bytes = std::move(bytes)] { return write_at(bytes, offset); });
}

int PartWriter::append_on_root(std::string_view bytes) const {
  const GlobalIndex end = ::lseek(descriptor_, std::ssize(bytes), SEEK_CUR);
  return end < 0 ? errno : write_at(bytes, end - std::ssize(bytes));
}

int PartWriter::write_at(std::string_view bytes, GlobalIndex offset) const {
  return locks_ ? write_under_lock(descriptor_, bytes, offset) : write_whole(descriptor_, bytes, offset);
}

int PartWriter::wait() {
  const int last = writing_.valid() ? writing_.get() : 0;
  if (first_errno_ == 0) first_errno_ = last;
  return first_errno_;
}

}  // namespace kaon::detail
