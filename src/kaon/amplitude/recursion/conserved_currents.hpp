#pragma once

#include "kaon/amplitude/recursion/diagrams.hpp"

namespace kaon::detail::amplitude {

/// Which massless currents of external vector bosons, made by Lorentz::vvv and Lorentz::vvvv alone, are known to be
/// orthogonal to their own momentum.
///
/// For two bosons a and b, p . J is proportional to (a . b) (p_a^2 - p_b^2), so equal masses suffice. For more it takes
/// the Ward identity of a Yang-Mills theory, in which no diagram is left out.
class ConservedCurrents {
 public:
  explicit ConservedCurrents(const Process& process);

  bool has(const Current& current) const;
  void drop_ward_identity() { gluons_ = 0; }

 private:
  const Process& process_;
  /// The legs that are gluons, if the gluons' vertices are Yang and Mills's and the process keeps all their diagrams.
  LegSet gluons_ = 0;
};

}  // namespace kaon::detail::amplitude
