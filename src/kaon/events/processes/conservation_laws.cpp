#include "kaon/events/processes/conservation_laws.hpp"

#include <algorithm>
#include <cmath>

namespace kaon::detail::events {

ConservationLaws::ConservationLaws(const Model& model) : model_(model) {
  for (const Vertex& vertex : model.vertices) {
    const std::map<int, double> row = remainder(vertex.particles);
    if (!row.empty()) basis_[row.begin()->first] = row;
  }
}

bool ConservationLaws::allow(std::span<const int> particles) const {
  const auto is_fermion = [&](int particle) { return model_.particles[particle].is_fermion(); };
  return std::ranges::count_if(particles, is_fermion) % 2 == 0 && remainder(particles).empty();
}

std::map<int, double> ConservationLaws::remainder(std::span<const int> particles) const {
  std::map<int, double> counts;
  for (const int particle : particles) {
    const int anti = model_.particles[particle].antiparticle;
    if (particle != anti) counts[std::min(particle, anti)] += particle < anti ? 1 : -1;
  }
  for (; !counts.empty(); counts.erase(counts.begin())) {
    const auto [first, count] = *counts.begin();
    if (std::abs(count) < 1e-9) continue;
    const auto row = basis_.find(first);
    if (row == basis_.end()) break;
    for (const auto& [particle, entry] : row->second) counts[particle] -= entry * count / row->second.begin()->second;
  }
  return counts;
}

}  // namespace kaon::detail::events
