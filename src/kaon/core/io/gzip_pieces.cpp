#include "kaon/core/io/gzip_pieces.hpp"

#include <isa-l.h>
#include <zlib.h>

#include <algorithm>
#include <cstring>
#include <memory>

namespace kaon::detail {
namespace {

using namespace std::string_view_literals;

/// ISA-L counts in 32 bits.
constexpr std::size_t most_in_step = 1 << 30;

/// Ends a piece, and describes the bytes that it stands for.
struct Summary {
  std::uint64_t checksum;
  std::uint64_t length;
};

Summary summary_of(std::string_view piece) {
  Summary summary{};
  std::memcpy(&summary, &piece[piece.size() - sizeof(summary)], sizeof(summary));
  return summary;
}

void append_summary(const Summary& summary, std::string& piece) {
  piece.append(reinterpret_cast<const char*>(&summary), sizeof(summary));
}

}  // namespace

std::string compress_piece(std::string_view bytes) {
  struct Workspace {
    isal_zstream stream;
    std::uint8_t tables[ISAL_DEF_LVL1_DEFAULT];
    char output[1 << 16];
  };
  const auto workspace = std::make_unique<Workspace>();
  isal_zstream& stream = workspace->stream;
  isal_deflate_init(&stream);
  stream.level = 1;
  stream.level_buf = workspace->tables;
  stream.level_buf_size = sizeof(workspace->tables);
  stream.flush = SYNC_FLUSH;
  // ISA-L does not write to its input.
  stream.next_in = reinterpret_cast<std::uint8_t*>(const_cast<char*>(bytes.data()));
  const Summary summary{crc32_gzip_refl(0, stream.next_in, bytes.size()), bytes.size()};
  std::string piece;
  for (std::size_t left = bytes.size(); left > 0; left -= std::min(left, most_in_step)) {
    stream.avail_in = std::min(left, most_in_step);
    do {
      stream.next_out = reinterpret_cast<std::uint8_t*>(workspace->output);
      stream.avail_out = sizeof(workspace->output);
      isal_deflate(&stream);
      piece.append(workspace->output, sizeof(workspace->output) - stream.avail_out);
    } while (stream.avail_in > 0 || stream.internal_state.state != ZSTATE_NEW_HDR);
  }
  append_summary(summary, piece);
  return piece;
}

void append_piece(std::string& piece, std::string_view next) {
  const Summary first = summary_of(cut_summary(piece)), second = summary_of(next);
  piece += next.substr(0, next.size() - sizeof(Summary));
  append_summary({crc32_combine(first.checksum, second.checksum, static_cast<z_off_t>(second.length)),
                  first.length + second.length},
                 piece);
}

std::string cut_summary(std::string& piece) {
  std::string summary = piece.substr(piece.size() - sizeof(Summary));
  piece.resize(piece.size() - sizeof(Summary));
  return summary;
}

std::string_view GzipStream::header() { return "\x1f\x8b\x08\0\0\0\0\0\x04\x03"sv; }

std::string_view GzipStream::take(std::string_view piece) {
  const Summary summary = summary_of(piece);
  checksum_ = crc32_combine(checksum_, summary.checksum, static_cast<z_off_t>(summary.length));
  length_ += summary.length;
  return piece.substr(0, piece.size() - sizeof(summary));
}

std::string GzipStream::trailer() const {
  constexpr std::string_view empty_last_block = "\x03\0"sv;
  std::string bytes(empty_last_block);
  for (const std::uint32_t word : {checksum_, length_}) {
    for (int shift = 0; shift < 32; shift += 8) bytes += static_cast<char>(word >> shift);
  }
  return bytes;
}

}  // namespace kaon::detail
