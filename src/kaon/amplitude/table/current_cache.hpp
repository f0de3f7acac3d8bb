#pragma once

#include <map>
#include <optional>
#include <tuple>

#include "kaon/amplitude/table/orderings.hpp"
#include "kaon/amplitude/table/table_writer.hpp"

namespace kaon::amplitude {

/// A state for each leg. For a fermion or a circularly polarised boson they are its helicities in ascending order.
class Helicities {
 public:
  Helicities(const Process& process, const std::array<int, most_legs>& states);

  int state(int leg) const { return states_[leg]; }
  /// Numbers the states of some legs from zero; the last leg varies fastest.
  int index(LegSet legs) const { return indices_[legs]; }

 private:
  std::array<int, most_legs> states_;
  std::vector<int> indices_;
};

/// Writes each ordered current to the table the first time that it is asked for with given helicities of its own legs.
class CurrentCache {
 public:
  /// Vector bosons outside `circular` get real, linear polarisations.
  CurrentCache(const Process& process, const Orderings& orderings, LegSet circular, const TableOptions& options,
               TableWriter& writer);

  Wave get(int ordered, const Helicities& helicities);

  /// The same times a power of the event's relative strong coupling.
  Wave get_with_coupling(int ordered, const Helicities& helicities, int power);

 private:
  Wave compute(const OrderedCurrent& ordered, const Helicities& helicities);
  Wave from_relation(const OrderedCurrent& ordered, const Helicities& helicities);
  Wave from_fusions(const OrderedCurrent& ordered, const Helicities& helicities);
  Wave external(int leg, int state);
  Value circular_polarisation(Operand linear, int sign);

  /// A node that depends on the event alone, written once.
  Operand source(Op op, int pairs, std::uint32_t first, std::uint32_t second = 0, double value = 0);
  /// A current's momentum, followed by its inverse denominator unless it is external.
  Operand kinematics(const Current& current);

  const Process& process_;
  const Orderings& orderings_;
  LegSet circular_;
  const TableOptions& options_;
  TableWriter& writer_;
  std::vector<std::vector<std::optional<Wave>>> waves_;
  std::map<std::tuple<Op, std::uint32_t, std::uint32_t>, Operand> sources_;
  std::map<std::pair<double, double>, std::uint32_t> poles_;
};

}  // namespace kaon::amplitude
