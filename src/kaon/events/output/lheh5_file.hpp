#pragma once

// Events as the tables of LHEH5, version 2.0.0 (Bothmann et al., arXiv:2309.13154), in an HDF5 file.

#include <memory>

#include "kaon/core/io/partial_file.hpp"
#include "kaon/events/event.hpp"
#include "kaon/events/output/lhe_header.hpp"

namespace kaon::detail::events {

/// Whether a name ends in .h5 or .hdf5. Throws Error if it does, and this build or such a file cannot have the format.
bool asks_for_lheh5(const std::string& path);

/// The file appears whole or not at all. One rank writes it, and nothing here communicates.
class Lheh5File {
 public:
  /// Each event takes LheHeader::most_particles rows of particles, of which the unused ones are zero.
  Lheh5File(const std::string& path, const LheHeader& header);
  ~Lheh5File();

  /// Adds an event's numbers to those for append().
  static void pack(const Event& event, int particle_rows, std::vector<double>& numbers);
  void append(std::span<const double> numbers);
  /// Multiplies all weights by `factor`, and puts the file in its place.
  void commit(double usual_weight, double factor);

 private:
  struct Tables;

  std::string path_;
  const LheHeader& header_;
  int particle_rows_;
  PartialFile partial_;
  std::unique_ptr<Tables> tables_;
};

}  // namespace kaon::detail::events
