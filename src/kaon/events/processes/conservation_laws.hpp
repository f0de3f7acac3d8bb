#pragma once

// A quick test that spares most assignments of particles the search for diagrams.
//
// Count each particle that enters a vertex as 1 and its antiparticle as -1. Propagators cancel in the sum over a
// diagram's vertices, so a process's counts must be a linear combination of the vertices'. That holds every charge that
// the model conserves, such as a lepton's flavour, without naming any.

#include <map>
#include <span>

#include "kaon/amplitude/model/model.hpp"

namespace kaon::detail::events {

class ConservationLaws {
 public:
  /// The model must outlive this.
  explicit ConservationLaws(const Model& model);

  /// Whether these particles, all incoming, could meet in a diagram.
  bool allow(std::span<const int> particles) const;

 private:
  /// Their counts, less what the basis can make up. Empty if that is all.
  std::map<int, double> remainder(std::span<const int> particles) const;

  const Model& model_;
  /// The span of the vertices' counts in row echelon form, by each row's first particle.
  std::map<int, std::map<int, double>> basis_;
};

}  // namespace kaon::detail::events
