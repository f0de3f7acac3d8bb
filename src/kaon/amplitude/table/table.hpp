#pragma once

// A process as a table of operations on currents, before memory is assigned to them.
//
// The table is a graph of nodes, each of which computes one value in a few steps. Besides an event's total it may give
// "details", which are the weights of single helicity combinations and colour flows.

#include <array>
#include <span>
#include <vector>

#include "kaon/amplitude/junctions.hpp"
#include "kaon/amplitude/machine/instruction.hpp"
#include "kaon/amplitude/model/process.hpp"
#include "kaon/amplitude/width_options.hpp"

namespace kaon::detail::amplitude {

/// An instruction's argument: the place `offset` pairs into a node's result, or a plain number.
struct Operand {
  static constexpr int literal = -1;
  /// Stands for the partial amplitudes, which are at the start of memory and belong to no node.
  static constexpr int amplitudes = -2;

  int node = literal;
  std::uint32_t offset = 0;

  auto operator<=>(const Operand&) const = default;
};

/// An Instruction whose operands have no addresses yet.
struct Step {
  Op op = Op::idle;
  std::array<Operand, argument_count> args;
  double value = 0;
};

/// Steps that one worker runs together. Nodes of one level do not depend on each other.
struct TableNode {
  std::size_t first_step = 0;
  int steps = 0;
  /// The size of its result. A node without one is an "effect": it works on the partial amplitudes or the outputs.
  int pairs = 0;
  int level = 0;
};

struct TableOptions {
  /// Also find each helicity's value and each leading-colour flow's weight.
  bool details = false;
  /// With details: whether they include the flows' weights, which are summed over helicities.
  bool summed_flows = true;
  /// For build_flow_table() alone.
  Junctions junctions = Junctions::reduced;
  TChannelWidths t_channel_widths = TChannelWidths::kept;
  PeakResolution resolution;
  /// Helicities are taken in chunks of about this many partial amplitudes, which bounds a level's work and memory.
  int amplitudes_in_chunk = 256;
  /// The most helicities that one colour instruction covers.
  int colour_repeats = 16;
  /// With details: about the most amplitudes that one rotation to circular polarisations covers.
  int amplitudes_in_rotation = 1024;
  /// With details: rotate and sum as few amplitudes at a time as can be, which keeps them in a CPU's first cache but
  /// adds levels.
  bool rotate_in_parts = true;
  /// Get currents and their products from other colour orderings' where they can. That saves arithmetic but adds
  /// levels.
  bool use_relations = true;
  /// Compute a chunk's currents in the levels of the last one's colour sum, which saves barriers.
  bool overlap_chunks = false;
  /// A process whose table would take more bytes is refused.
  double memory_limit = 1e300;
};

/// A leg's colour and anticolour line as an event file has them, counted from 1; 0 where it has none. A sextet's second
/// line is negative.
using ColourLines = std::array<int, 2>;

struct Table {
  std::vector<Step> steps;
  std::vector<TableNode> nodes;
  /// These three become the machine's Constants.
  std::vector<double> poles;
  std::vector<double> colour_factors;
  /// In pairs.
  std::vector<std::uint32_t> orbits;
  /// The memory for the partial amplitudes of one chunk of helicities.
  int amplitude_pairs = 0;

  /// The total scales with the strong coupling to twice this power.
  int lowest_qcd = 0;
  /// As in Diagrams.
  bool scales_with_alpha_s = true;
  /// Whether the sizes of the amplitude's products show how much cancels, so that single precision knows its errors.
  bool suits_single_precision = false;
  int colour_orderings = 0;
  /// As in MatrixElementSummary.
  int helicities = 0;
  int computed_helicities = 0;

  /// The number of details that an event has.
  int details = 0;
  /// For each helicity combination, the detail that is in proportion to its value; -1 if it vanishes by chirality.
  std::vector<int> helicity_details;
  /// The flows that have a part at leading colour, and the detail that holds each one's weight.
  std::vector<std::vector<ColourLines>> colour_flows;
  std::vector<int> flow_details;
  std::vector<std::vector<ColourLines>> subleading_flows;

  std::span<const Step> steps_of(int node) const {
    return std::span(steps).subspan(nodes[node].first_step, nodes[node].steps);
  }
};

/// Runs the compiler's stages. Throws Error if the process has no diagram or is too large.
Table build_table(const Process& process, const TableOptions& options);

/// Throws Error unless `scales_with_alpha_s`.
void require_scaling_with_alpha_s(bool scales_with_alpha_s);

/// Multiply-adds, and other arithmetic instructions, for each event.
double arithmetic_of(const Step& step);

}  // namespace kaon::detail::amplitude
