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

  int next(int end) const { return static_cast<int>(links_[end / ends_in_word] >> shift(end) & 31) - 1; }
  /// The same for a leg, at less cost.
  int next_of_leg(int leg) const { return static_cast<int>(links_[0] >> 5 * (open - leg) & 31) - 1; }
  int previous(int end) const;
  void link(int end, int successor) {
    std::uint64_t& word = links_[end / ends_in_word];
    word = (word & ~(std::uint64_t{31} << shift(end))) | static_cast<std::uint64_t>(successor + 1) << shift(end);
  }
  /// For a closed flow: whether it has a sextet or a junction.
  bool is_branched() const;

  /// With legs renamed, and with every string turned round if `reversed`.
  ColourFlow relabelled(const std::array<int, most_legs>& names, bool reversed) const;

  /// Flows whose open end leads to the lowest leg sort first, then those where leg 0 does; they become the basis.
  auto operator<=>(const ColourFlow& other) const { return words() <=> other.words(); }
  bool operator==(const ColourFlow& other) const { return words() == other.words(); }

 private:
  static constexpr int ends_in_word = 12;

  /// The open end has the highest place in the first word, and the legs follow in their order.
  static int shift(int end) {
    return 5 * (end < open ? open - end : end == open ? open + 1 : (end - second_open) % ends_in_word);
  }

  /// An array would be compared by a call of memcmp.
  std::pair<std::uint64_t, std::uint64_t> words() const { return {links_[0], links_[1]}; }

  std::array<std::uint64_t, 2> links_{};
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
