#pragma once

#include "kaon/amplitude/table/colour_sum.hpp"
#include "kaon/amplitude/table/table_writer.hpp"

namespace kaon::amplitude {

/// Writes the colour sum's constants to a table once, and its steps for each chunk of helicities.
class ColourSteps {
 public:
  ColourSteps(const ColourSum& sum, TableWriter& writer);

  /// `details` has an entry for each helicity whose amplitudes are in memory: where its value goes, or no_detail.
  void write(const std::vector<std::uint32_t>& details, int most_repeats);

 private:
  void write_level(const std::vector<Step>& steps, const std::vector<std::uint32_t>& details, int most_repeats);

  TableWriter& writer_;
  std::uint32_t amplitudes_;
  /// As they are for the first helicity alone.
  std::vector<Step> transforms_;
  std::vector<Step> squares_;
};

}  // namespace kaon::amplitude
