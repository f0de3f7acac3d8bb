#pragma once

#include <vector>

#include "kaon/amplitude/model/process.hpp"

namespace kaon::detail::madgraph {

/// Momenta as [leg][E, px, py, pz] in the centre-of-mass frame, well above threshold and at no special angles. They
/// depend on `seed` and the masses alone. Unlike FlatPhaseSpace, this needs neither Kokkos nor MPI to be running.
std::vector<double> probe_point(const Process& process, unsigned seed);

}  // namespace kaon::detail::madgraph
