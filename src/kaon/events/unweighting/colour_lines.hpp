#pragma once

// An event's colour lines, as its resonances see them.

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "kaon/amplitude/table/table.hpp"
#include "kaon/events/event.hpp"

namespace kaon::detail::events {

/// The number that an event file gives a line of a flow.
int numbered_line(int line);

class EventColours {
 public:
  /// `flow` has a row for each leg and, if junctions are kept, three for each junction. It must outlive this.
  EventColours(std::span<const amplitude::ColourLines> flow, int legs, int incoming);

  /// How many lines leave a set of legs. A junction with two lines in the set counts as part of it.
  int lines_leaving(std::uint32_t set) const;
  /// Those lines, numbered, for a resonance that decays to the set.
  std::array<int, 2> colours_of(std::uint32_t set) const;

  /// A shower finds a junction where the lines at a decay do not balance, and so would miss two of opposite kinds that
  /// no listed resonance parts. This joins their lines in `particles`, in a way that `random` picks. `resonances` has
  /// the legs of each that is listed.
  void join_hidden_junctions(std::span<const std::uint32_t> resonances, double random,
                             std::vector<EventParticle>& particles) const;

 private:
  /// A bit for each line, in the columns of an outgoing particle's colour and anticolour.
  using Lines = std::array<std::uint32_t, 2>;
  struct Junction {
    std::uint32_t lines = 0;
    int column = 0;
  };
  struct Boundary {
    Lines leaving{};
    /// A bit for each junction within it.
    unsigned junctions = 0;
  };

  Boundary boundary_of(std::uint32_t set) const;

  std::span<const amplitude::ColourLines> flow_;
  int incoming_;
  std::vector<Junction> junctions_;
};

}  // namespace kaon::detail::events
