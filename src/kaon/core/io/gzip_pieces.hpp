#pragma once

// One gzip stream out of pieces that were compressed apart, and so on any rank. A row of whole gzip files would be
// simpler, but libxml2 reads only the first of them.

#include <cstdint>
#include <string>
#include <string_view>

namespace kaon::detail {

std::string compress_piece(std::string_view bytes);
/// Makes one piece of two.
void append_piece(std::string& piece, std::string_view next);

/// Leaves in `piece` what belongs in the stream, and returns the rest, which GzipStream::take still has to see.
std::string cut_summary(std::string& piece);

/// The stream is the header, then what take() returns for each piece, and then the trailer.
class GzipStream {
 public:
  static std::string_view header();
  std::string_view take(std::string_view piece);
  std::string trailer() const;

 private:
  std::uint32_t checksum_ = 0;
  std::uint32_t length_ = 0;
};

}  // namespace kaon::detail
