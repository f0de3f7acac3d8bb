#pragma once

#include "kaon/solve/amg/nodes.hpp"

namespace kaon::detail::amg {

/// The scalar matrix that stands for a system while its nodes are aggregated and weighted. It is their graph Laplacian,
/// weighted by the size of the blocks that couple them. Its diagonal is larger beside a Dirichlet boundary, so that
/// coarse functions fall off towards it as they do for a scalar problem. Collective.
Matrix node_graph(Context& context, const Matrix& matrix, const NearNullSpace& space);

}  // namespace kaon::detail::amg
