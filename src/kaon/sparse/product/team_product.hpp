#pragma once

#include "kaon/sparse/product/product_factor.hpp"

namespace kaon::detail {

/// This rank's rows of the product, by a GPU's thread teams.
LocalRows multiply_in_teams(Context& context, const ProductFactors& factors);

}  // namespace kaon::detail
