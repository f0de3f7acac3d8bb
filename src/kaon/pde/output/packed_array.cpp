#include "kaon/pde/output/packed_array.hpp"

#include <yaml-cpp/binary.h>
#include <zlib.h>

namespace kaon::detail {
namespace {

using namespace std::string_view_literals;

std::string base64(std::string_view bytes) {
  return YAML::EncodeBase64(reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size());
}

/// Empty deflate blocks have five bytes, so at most two of them make any length a multiple of three.
std::string padded_base64(std::string blocks) {
  while (blocks.size() % 3 != 0) blocks += "\0\0\0\xff\xff"sv;
  return base64(blocks);
}

void count_in(PackedPiece& whole, std::uint64_t length, std::uint64_t checksum) {
  whole.checksum = adler32_combine(whole.checksum, checksum, static_cast<z_off_t>(length));
  whole.length += length;
}

}  // namespace

PackedPiece::PackedPiece(std::string_view bytes)
    : length(bytes.size()), checksum(adler32_z(1, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size())) {
  std::string blocks = compress_piece(bytes);
  cut_summary(blocks);
  text = padded_base64(std::move(blocks));
}

void write_packed(const Communicator& ranks, OutputFile& file, std::span<const PackedPiece> pieces) {
  PackedPiece own;
  std::uint64_t characters = 0;
  for (const PackedPiece& piece : pieces) {
    count_in(own, piece.length, piece.checksum);
    characters += piece.text.size();
  }
  const std::vector<std::uint64_t> lengths = ranks.all_gather(own.length);
  const std::vector<std::uint64_t> checksums = ranks.all_gather(own.checksum);
  PackedPiece all;
  for (int rank = 0; rank < ranks.size(); ++rank) count_in(all, lengths[rank], checksums[rank]);

  const std::string opening = padded_base64("\x78\x01");
  std::string last_block("\x01\0\0\xff\xff"sv);
  for (int shift = 24; shift >= 0; shift -= 8) last_block += static_cast<char>(all.checksum >> shift);
  // VTK's header: the number of zlib streams, the size of each and of the last, and their compressed sizes.
  const std::uint64_t header[] = {1, all.length, all.length,
                                  (opening.size() + ranks.sum(characters)) / 4 * 3 + last_block.size()};
  file.write(base64({reinterpret_cast<const char*>(header), sizeof(header)}) + opening);
  std::string text;
  text.reserve(characters);
  for (const PackedPiece& piece : pieces) text += piece.text;
  file.queue_in_rank_order(file.encode(std::move(text)));
  file.write(base64(last_block));
}

}  // namespace kaon::detail
