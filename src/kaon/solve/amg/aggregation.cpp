// Aggregates grow from their roots in waves. In each wave, a free row joins the aggregate on which it depends most
// strongly, through the neighbours that joined in an earlier wave.

#include "kaon/solve/amg/aggregation.hpp"

#include "kaon/core/launch.hpp"
#include "kaon/solve/amg/aggregate_choice.hpp"

namespace kaon::detail::amg {

Aggregates aggregate(Context& context, const Strength& strength, bool may_spread) {
  const Kernel kernel{"kaon::amg::aggregate"};
  const LocalIndex rows = strength.owned;
  // The wave in which a row joined: 1 for a root, 0 for not yet.
  const auto waves = allocate<DeviceView<std::uint8_t>>(kernel.label, rows);
  choose_roots(context, strength, may_spread, waves);
  const auto root_of = allocate<DeviceView<LocalIndex>>(kernel.label, rows);
  for_each(
      context, kernel, rows,
      KOKKOS_LAMBDA(LocalIndex row) { root_of(row) = strength.is_isolated(row) ? no_aggregate : row; });
  // Two waves reach every row of a symmetric matrix, or three from spread roots. A row that no wave reaches stays
  // alone.
  for (std::uint8_t wave = 2; wave <= 4; ++wave) {
    for_each(
        context, kernel, rows, KOKKOS_LAMBDA(LocalIndex row) {
          if (waves(row) != 0 || root_of(row) == no_aggregate) return;
          AggregateChoice choice;
          strength.for_each_influence(row, [&](LocalIndex other, double coupling) {
            const std::uint8_t joined = waves(other);
            if (joined != 0 && joined != wave) choice.add(root_of(other), coupling);
          });
          const LocalIndex root = choice.chosen();
          if (root == no_aggregate) return;
          root_of(row) = root;
          waves(row) = wave;
        });
  }
  const auto numbers = allocate<DeviceView<LocalIndex>>(kernel.label, rows + std::size_t{1});
  const GlobalIndex count = offsets_from_counts(
      context, kernel, numbers, KOKKOS_LAMBDA(LocalIndex row) { return root_of(row) == row ? 1 : 0; });
  for_each(
      context, kernel, rows, KOKKOS_LAMBDA(LocalIndex row) {
        if (root_of(row) != no_aggregate) root_of(row) = numbers(root_of(row));
      });
  return {root_of, static_cast<LocalIndex>(count)};
}

}  // namespace kaon::detail::amg
