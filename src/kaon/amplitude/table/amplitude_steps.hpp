#pragma once

// The steps that add up a partial amplitude from products of currents.

#include <optional>
#include <vector>

#include "kaon/amplitude/table/diagrams.hpp"
#include "kaon/amplitude/table/table_writer.hpp"

namespace kaon::amplitude {

struct CutProduct {
  Product product;
  /// The legs of the product's first side.
  LegSet branch = 0;
  bool is_leading_colour = true;
};
using CutProducts = std::vector<CutProduct>;

/// Leaves one helicity's amplitude in the first accumulator.
std::vector<Step> single_steps(const CutProducts& products);

/// Leaves the amplitudes for the four states of `tile_legs` in the accumulators, if their products are alike.
std::optional<std::vector<Step>> tile_steps(std::span<const CutProducts> helicities,
                                            const std::array<int, 2>& tile_legs);

}  // namespace kaon::amplitude
