#pragma once

// The colour-flow decomposition (Maltoni, Paul, Stelzer and Willenbrock, arXiv:hep-ph/0209271).
//
// A gluon is an N x N matrix with a colour and an anticolour index, by the Fierz identity
//   sum_a (t^a)_ij (t^a)_kl = delta_il delta_kj - delta_ij delta_kl / N.
// Any colour factor is then a sum of "flows": products of deltas that join each colour to an anticolour. A flow times
// the conjugate of another, summed over colours, is N to the power of the closed loops that the two form.

#include <array>
#include <compare>
#include <cstdint>
#include <span>
#include <tuple>
#include <utility>
#include <vector>

#include "kaon/amplitude/junctions.hpp"
#include "kaon/amplitude/model/process.hpp"

namespace kaon::detail::amplitude {

/// Products and traces of colour matrices, written as each leg's successor. A string runs from an incoming antiquark
/// through gluons to an incoming quark. In a current, the end `open` stands for the index that is not yet contracted;
/// it is its own successor in an octet's unit matrix. The ends beyond that are for branched_flows.hpp.
class ColourFlow {
 public:
  static constexpr int none = -1;
  static constexpr int open = most_legs;
  /// A sextet's second index: that of the current itself, and those of up to most_sextets legs.
  static constexpr int second_open = open + 1;
  static constexpr int most_sextets = 6;
  static constexpr int first_junction = second_open + 1 + most_sextets;
  static constexpr int ends = first_junction + 3 * most_junctions;

  static ColourFlow of_leg(const Process& process, int leg);
  /// The end of a sextet leg's second index.
  static int second_end(const Process& process, int leg);

  /// The flow of the current that leaves a vertex through `out_slot`; with none, that of a closed diagram. Its
  /// coefficient has an N for each loop that closes. It is zero if an external octet is left alone in a trace.
  static std::pair<ColourFlow, double> join(std::span<const ColourFlow> operands, const VertexFlow& vertex,
                                            int out_slot);

  int next(int end) const { return static_cast<int>(links_[word(end)] >> shift(end) & 31) - 1; }
  /// The same for a leg, at less cost.
  int next_of_leg(int leg) const { return static_cast<int>(links_[of_legs] >> 5 * (open - 1 - leg) & 31) - 1; }
  int previous(int end) const;
  void link(int end, int successor) {
    std::uint64_t& bits = links_[word(end)];
    bits = (bits & ~(std::uint64_t{31} << shift(end))) | static_cast<std::uint64_t>(successor + 1) << shift(end);
  }
  /// For a closed flow: whether it has a sextet or a junction.
  bool is_branched() const;

  /// With legs renamed, and with every string turned round if `reversed`.
  ColourFlow relabelled(const std::array<int, most_legs>& names, bool reversed) const;

  /// Flows whose open end leads to the lowest leg sort first, then those where leg 0 does; they become the basis.
  auto operator<=>(const ColourFlow& other) const { return words() <=> other.words(); }
  bool operator==(const ColourFlow& other) const { return words() == other.words(); }

 private:
  /// Each end has five bits in one of three words, which twelve legs or twelve further ends fill.
  enum Word { of_open_ends, of_legs, of_branches };

  static Word word(int end) { return end < open ? of_legs : end <= second_open ? of_open_ends : of_branches; }
  static int shift(int end) {
    return 5 * (end < open ? open - 1 - end : end <= second_open ? second_open - end : end - second_open - 1);
  }

  /// An array would be compared by a call of memcmp.
  std::tuple<std::uint64_t, std::uint64_t, std::uint64_t> words() const { return {links_[0], links_[1], links_[2]}; }

  std::array<std::uint64_t, 3> links_{};
};

/// A linear combination of flows, sorted, without zeros.
using ColourTensor = std::vector<std::pair<ColourFlow, double>>;

/// Sorts, adds up equal flows and drops those that cancel.
ColourTensor normalised(ColourTensor terms);

/// Takes the U(1) part out of each of the external `gluons`.
ColourTensor project_on_octets(ColourTensor tensor, const std::vector<int>& gluons);

/// The sums over U(N) colours of each of `flows` times the conjugate of `conjugated`. All are closed.
std::vector<double> contract(ColourFlow conjugated, const std::vector<ColourFlow>& flows);

}  // namespace kaon::detail::amplitude
