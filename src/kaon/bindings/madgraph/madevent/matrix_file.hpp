#pragma once

#include <string>
#include <vector>

namespace kaon::detail::madgraph {

/// One of a MadEvent subprocess's files matrixN.f. Its subroutine SMATRIXn sums over helicities, draws one, and weights
/// the sum for a channel. It calls the function MATRIXn for each helicity.
struct MatrixFile {
  /// `text` may end after the heading of MATRIXn. Throws Error if it is not as MadGraph writes it.
  MatrixFile(std::string_view text, std::string path, std::string suffix);

  std::string path;
  /// The N, which is empty where subprocesses are not grouped.
  std::string suffix;
  /// All that this was read from: the text through the heading of MATRIXn.
  std::string head;
  /// The first of the processes that share it, in MadGraph's syntax.
  std::string process;
  /// As [number][leg], with zeros up to most_legs.
  std::vector<std::vector<int>> helicities;
  int flows = 0;
  int diagrams = 0;
  /// Those of MATRIXn, in lower case.
  std::vector<std::string> arguments;
  /// Whether the propagators of the particles after `$` vanish near their mass shells. The head does not show this.
  bool has_windows = false;
  /// Whether SMATRIXn needs no diagrams' squares under sde_strategy 2.
  bool knows_strategies = false;
  /// Whether it weights the helicities of a polarised beam.
  bool polarises_beam[2] = {};

  /// Its place in the subprocess's tables, from 1.
  int number() const { return suffix.empty() ? 1 : std::stoi(suffix); }
  bool takes(std::string_view argument) const;
};

}  // namespace kaon::detail::madgraph
