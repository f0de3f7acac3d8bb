#pragma once

// The library's calls into the Fortran that a Conversion has added. An event's `place` in MadEvent's batch counts
// from 1.

#include "kaon/bindings/bridge/host_events.hpp"
#include "kaon/bindings/madgraph/channels/caller_numbering.hpp"
#include "kaon/bindings/madgraph/channels/weights.hpp"
#include "kaon/bindings/madgraph/madevent/matrix_file.hpp"

namespace kaon::detail::madgraph {

/// Whether the running program has that Fortran. Nothing else here may be used without it.
bool program_has_glue();

struct RunSettings {
  explicit RunSettings(int place = 1);

  double coupling = 0;
  /// small_width_treatment: no width but zero is less than this times the mass.
  double least_width = 0;
  /// 1 for an unpolarised beam, and up to 2 in magnitude for a polarised one.
  double polarisations[2] = {};
  int strategy = 1;
};

/// By MATRIXn, and so not divided by IDEN. They have channels if `like` has, and leave out the same helicities.
Weights fortran_weights(const MatrixFile& matrix, const CallerNumbering& numbering, const double* momenta, int place,
                        const Weights& like);

/// In a folder of CUDACPP's: has the copy of SMATRIX1 fill in the results of one event. `channel` may be null.
void call_smatrix(const HostEvents& event, int place, const int* channel);

}  // namespace kaon::detail::madgraph
