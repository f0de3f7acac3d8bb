#pragma once

#include "kaon/amplitude/precise/exact_momenta.hpp"
#include "kaon/amplitude/table/program.hpp"
#include "kaon/core/context.hpp"

namespace kaon::amplitude {

/// MatrixElement's value from the same operations in double-double arithmetic, for one event at a time on the host.
class PreciseMatrixElement {
 public:
  PreciseMatrixElement(const Context& context, const Process& process, TChannelWidths widths = TChannelWidths::kept);

  /// With the model's strong coupling.
  double evaluate(const ExactMomenta& momenta) const;

 private:
  int incoming_;
  Program program_;
  std::vector<double> poles_;
  std::vector<DoubleDouble> colour_factors_;
};

}  // namespace kaon::amplitude
