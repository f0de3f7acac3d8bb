#pragma once

#include <vector>

#include "kaon/amplitude/table/table.hpp"

namespace kaon::detail {

/// The rows of MadGraph's table NHEL, each as the combination of Process::helicities().
std::vector<int> combinations_in_madgraphs_order(const Process& process);
/// Sorted as in MadGraph's table ICOLUP, and each only once.
std::vector<std::vector<amplitude::ColourLines>> flows_in_madgraphs_order(
    const Process& process, const std::vector<std::vector<amplitude::ColourLines>>& flows);

/// A process's helicities and colour flows in the order of MadGraph's tables NHEL and ICOLUP.
struct MadGraphNumbering {
  /// `table` must have details.
  MadGraphNumbering(const Process& process, const amplitude::Table& table);

  /// As [number][leg].
  std::vector<std::vector<int>> helicities;
  std::vector<std::vector<amplitude::ColourLines>> flows;

  /// A helicity or flow that can be chosen, and the table's detail that holds its weight.
  struct Candidate {
    int detail = 0;
    int number = 0;
  };

  /// All but the helicities that vanish by chirality, and the flows of order 1/N.
  std::vector<Candidate> helicity_candidates;
  std::vector<Candidate> flow_candidates;
  /// The same helicities, with their amplitude::helicity_code() as the number.
  std::vector<Candidate> helicity_codes;
};

}  // namespace kaon::detail
