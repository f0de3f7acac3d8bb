#pragma once

#include <map>
#include <vector>

#include "kaon/amplitude/model/lorentz_structure.hpp"
#include "kaon/amplitude/recursion/diagrams.hpp"

namespace kaon::detail::events {

/// Gives two processes of one model the same number if their matrix elements are equal in structure, masses and
/// couplings. Each vertex and current is numbered by its own properties and the numbers of its operands, so flavours do
/// not enter.
class DiagramNumbering {
 public:
  int number(const Process& process, const amplitude::Diagrams& diagrams);

 private:
  int number(const std::vector<double>& key) { return numbers_.emplace(key, numbers_.size()).first->second; }
  int number(const Vertex& vertex);
  int number(const Particle& particle);
  int conditions_of(const Process& process);

  std::map<std::vector<double>, int> numbers_;
  std::map<const Vertex*, int> vertices_;
  std::map<amplitude::LorentzTerm, int> terms_;
};

}  // namespace kaon::detail::events
