#pragma once

#include <filesystem>
#include <future>
#include <string>

#include "kaon/core/communicator.hpp"

namespace kaon::detail {

/// Writes all of `bytes`, at `offset` or else at the descriptor's position, and returns errno or 0.
int write_whole(int descriptor, std::string_view bytes, GlobalIndex offset = -1);
/// The same for a file that other nodes write to. The bytes are on its server when this returns.
int write_under_lock(int descriptor, std::string_view bytes, GlobalIndex offset);

/// Lets each rank append its own part to a file that the root has open. Sending it to the root would pass all bytes
/// through one link.
class PartWriter {
 public:
  /// `descriptor` and `path` are the root's; an empty path stands for a pipe or device. Collective.
  PartWriter(const Communicator& ranks, int descriptor, const std::filesystem::path& path);
  PartWriter(const PartWriter&) = delete;
  PartWriter& operator=(const PartWriter&) = delete;
  ~PartWriter();

  /// Whether all ranks could open the file, which they cannot if it is on a disk of the root's node alone. On several
  /// nodes they must also be able to lock it.
  bool is_usable() const { return is_usable_; }

  /// Starts to append every rank's `bytes` in rank order, and moves the root's position past them. Collective.
  void start(std::string bytes);

  /// Waits for this rank's part, and returns the first errno so far or 0.
  int wait();

  /// Appends the root's own bytes as safely as a part, since they may share a page with one. Returns errno or 0.
  int append_on_root(std::string_view bytes) const;

 private:
  int write_at(std::string_view bytes, GlobalIndex offset) const;

  const Communicator& ranks_;
  int descriptor_ = -1;
  bool is_usable_ = false;
  bool locks_ = false;
  int first_errno_ = 0;
  std::future<int> writing_;
};

}  // namespace kaon::detail
