#pragma once

// An array of a VTK file, compressed by zlib and written in base64. Ranks and threads pack their pieces apart. Each
// piece is a run of deflate blocks whose length is a multiple of three, so the pieces' texts join into one stream.

#include <span>

#include "kaon/core/io/output_file.hpp"

namespace kaon::detail {

struct PackedPiece {
  PackedPiece() = default;
  explicit PackedPiece(std::string_view bytes);

  std::string text;
  /// The number of bytes that it stands for, and their Adler-32 sum.
  std::uint64_t length = 0;
  std::uint64_t checksum = 1;
};

/// The content of a binary DataArray with every rank's pieces, in a file with headers of type UInt64. Collective.
void write_packed(const Communicator& ranks, OutputFile& file, std::span<const PackedPiece> pieces);

}  // namespace kaon::detail
