// The aggregates' roots are a maximal independent set at distance two (MIS-2) in the graph of strong couplings. A root
// claims itself and the rows that depend on it, and a row that depends on a claimed one cannot be a root.
//
// A CPU thread sweeps its rows in order, which packs aggregates regularly and takes one pass. A GPU takes rounds, in
// which rows bid their random priorities for the rows that they would claim, and those that are not outbid become
// roots. Only the highest priorities take part at first. Their roots rule out most other rows, which then never bid.
//
// Source: Blelloch, Fineman and Shun, "Greedy Sequential Maximal Independent Set and Matching are Parallel on Average".

#include <array>
#include <set>

#include "kaon/core/math/hash.hpp"
#include "kaon/solve/amg/aggregation.hpp"
#include "kaon/sparse/formats/csr.hpp"

namespace kaon::detail::amg {
namespace {

constexpr const char* roots_label = "kaon::amg::roots";

/// Whether the graph looks like a three-dimensional one of six neighbours, going by a sample. Its usual aggregates hold
/// only eight rows, and leave a coarse matrix with over half as many entries. With roots one step further apart, that
/// falls to a sixth for up to two more iterations. In two dimensions, or with more neighbours, it does not pay.
bool has_small_solid_neighbourhoods(const Strength& strength) {
  constexpr LocalIndex samples = 256, longest_row = 32;
  if (strength.owned < 16 * samples) return false;
  // Every root would walk the whole row of a hub that it is coupled to, so such a graph is not spread either.
  const auto is_long = [&](LocalIndex row) {
    return strength.rows.offsets[row + 1] - strength.rows.offsets[row] > longest_row;
  };
  bool has_met_hub = false;
  double within_one = 0, within_two = 0;
  for (LocalIndex sample = 0; sample < samples; ++sample) {
    const auto row = static_cast<LocalIndex>(mix_bits(sample) % strength.owned);
    if (is_long(row)) return false;
    std::set<LocalIndex> reached{row};
    within_one += 1;
    strength.for_each_dependent(row, [&](LocalIndex neighbour) {
      within_one += 1;
      reached.insert(neighbour);
      has_met_hub = has_met_hub || is_long(neighbour);
      if (!has_met_hub) strength.for_each_dependent(neighbour, [&](LocalIndex other) { reached.insert(other); });
    });
    if (has_met_hub) return false;
    within_two += static_cast<double>(reached.size());
  }
  // Inside a cubic lattice these are 7 and 25, and inside a mesh of triangles 7 and 19.
  return within_one > 6.3 * samples && within_one < 7.5 * samples && within_two > 3.2 * within_one;
}

/// With `is_spread`, a root also claims the rows two steps away. Returns the number of roots.
LocalIndex sweep_for_roots(const Strength& strength, IndexRange share, bool is_spread, std::uint8_t* roots) {
  LocalIndex count = 0;
  std::array<std::vector<LocalIndex>, Strength::strength_classes> candidates;
  for (auto row = static_cast<LocalIndex>(share.begin); row < share.end; ++row) {
    roots[row] = 0;
    if (!strength.is_isolated(row)) candidates[strength.strength_class(row)].push_back(row);
  }
  std::vector<std::uint8_t> is_claimed(share.size(), 0);
  const RowPointers rows = strength.rows;
  for (const std::vector<LocalIndex>& equals : candidates) {
    for (const LocalIndex row : equals) {
      bool is_covered = is_claimed[row - share.begin] != 0;
      for (LocalIndex entry = rows.offsets[row]; entry < rows.offsets[row + 1] && !is_covered; ++entry) {
        const LocalIndex column = rows.columns[entry];
        is_covered = share.contains(column) && is_claimed[column - share.begin] != 0 &&
                     Strength::passes(rows.values[entry], strength.thresholds(row));
      }
      if (is_covered) continue;
      roots[row] = 1;
      ++count;
      const auto claim = [&](LocalIndex other) {
        if (share.contains(other)) is_claimed[other - share.begin] = 1;
      };
      claim(row);
      strength.for_each_dependent(row, [&](LocalIndex neighbour) {
        claim(neighbour);
        if (is_spread) strength.for_each_dependent(neighbour, claim);
      });
    }
  }
  return count;
}

using Priority = std::uint32_t;
/// The priority of a row that is a root, or cannot become one.
constexpr Priority decided = 0;

/// The least priority that takes part in each of the first rounds. Each doubles the number of rows.
std::vector<Priority> entry_thresholds(Context& context, const Priority* priorities, LocalIndex rows) {
  constexpr LocalIndex samples = 1024, least_rows = 200'000;
  if (rows < least_rows) return {};
  const auto sample = allocate<DeviceView<Priority>>(roots_label, samples);
  for_each(
      context, {roots_label}, samples,
      KOKKOS_LAMBDA(LocalIndex item) { sample(item) = priorities[mix_bits(item) % static_cast<unsigned>(rows)]; });
  std::vector<Priority> sorted = download(context, sample), thresholds;
  std::ranges::sort(sorted, std::greater());
  for (LocalIndex place = samples / 32; place < samples; place *= 2) thresholds.push_back(sorted[place]);
  return thresholds;
}

struct Contest {
  Strength strength;
  Priority* priorities;
  /// For each row, the highest bid of this round.
  Priority* bids;
  std::uint8_t* is_claimed;
  std::uint8_t* roots;

  /// The rows that a thread looks at, up to 32. They lie a warp apart.
  int span;

  LocalIndex items() const { return divide_up(strength.owned, span * backend::warp_threads) * backend::warp_threads; }

  /// Calls act(row) for those of an item's rows that take part. They are few, so each thread lists its own first, and a
  /// warp's threads then act at the same time.
  template <bool MustBeUnclaimed, class Act>
  KOKKOS_FORCEINLINE_FUNCTION void for_each_contender(LocalIndex item, Priority threshold, const Act& act) const {
    constexpr int warp = backend::warp_threads;
    const LocalIndex first = item / warp * warp * span + item % warp;
    std::uint32_t listed = 0;
    KAON_GPU_UNROLL(8)
    for (int place = 0; place < span; ++place) {
      const LocalIndex row = first + place * warp < strength.owned ? first + place * warp : -1;
      const Priority priority = row < 0 ? decided : priorities[row];
      const bool is_out = MustBeUnclaimed && row >= 0 && is_claimed[row] != 0;
      if (is_out && priority != decided) priorities[row] = decided;
      listed |= static_cast<std::uint32_t>(priority > threshold && !is_out) << place;
    }
    for (; listed != 0; listed &= listed - 1) act(first + lowest_bit(listed) * warp);
  }

  KOKKOS_FORCEINLINE_FUNCTION void bid(LocalIndex row) const {
    bool is_covered = false;
    strength.for_each_influence(row, [&](LocalIndex other, double) { is_covered |= is_claimed[other] != 0; });
    if (is_covered) {
      priorities[row] = decided;
      return;
    }
    const Priority own = priorities[row];
    Kokkos::atomic_fetch_max(bids + row, own);
    strength.for_each_dependent(row, [&](LocalIndex other) { Kokkos::atomic_fetch_max(bids + other, own); });
  }

  /// Returns whether the row has become a root.
  KOKKOS_FORCEINLINE_FUNCTION bool settle(LocalIndex row) const {
    const Priority own = priorities[row];
    bool is_outbid = bids[row] > own;
    if (!is_outbid) strength.for_each_influence(row, [&](LocalIndex other, double) { is_outbid |= bids[other] > own; });
    if (is_outbid) return false;
    priorities[row] = decided;
    roots[row] = is_claimed[row] = 1;
    strength.for_each_dependent(row, [&](LocalIndex other) { is_claimed[other] = 1; });
    return true;
  }
};

void compete_for_roots(Context& context, const Strength& strength, std::uint8_t* roots) {
  const LocalIndex rows = strength.owned;
  const auto storage = allocate<DeviceView<Priority>>(roots_label, std::size_t{2} * rows + rows / 4 + 1);
  const DeviceView<Priority> bids = part_of(storage, rows, rows);
  const Contest contest{strength,    storage.data(),
                        bids.data(), reinterpret_cast<std::uint8_t*>(bids.data() + rows),
                        roots,       std::clamp(rows / 250'000, 1, 32)};
  for_each(
      context, {roots_label}, rows, KOKKOS_LAMBDA(LocalIndex row) {
        roots[row] = contest.is_claimed[row] = 0;
        contest.priorities[row] = decided;
        if (contest.strength.is_isolated(row)) return;
        const Priority rank = Strength::strength_classes - contest.strength.strength_class(row);
        contest.priorities[row] = rank << 26 | static_cast<Priority>(mix_bits(row) >> 38);
      });
  const std::vector<Priority> thresholds = entry_thresholds(context, contest.priorities, rows);
  for (std::size_t round = 0;; ++round) {
    const Priority threshold = round < thresholds.size() ? thresholds[round] : Priority{decided};
    Kokkos::deep_copy(context.device(), bids, 0);
    for_each(
        context, {roots_label, 0, contest.span}, contest.items(), KOKKOS_LAMBDA(LocalIndex item) {
          contest.for_each_contender<true>(item, threshold, [&](LocalIndex row) { contest.bid(row); });
        });
    const Sums<1> undecided = sum_each<1>(
        context, {roots_label, 0, contest.span}, contest.items(), KOKKOS_LAMBDA(LocalIndex item, Sums<1> & sums) {
          contest.for_each_contender<false>(item, threshold,
                                            [&](LocalIndex row) { sums[0] += contest.settle(row) ? 0 : 1; });
        });
    if (threshold == decided && undecided[0] == 0) return;
  }
}

}  // namespace

void choose_roots(Context& context, const Strength& strength, bool may_spread, const DeviceView<std::uint8_t>& roots) {
  if (on_gpu) return compete_for_roots(context, strength, roots.data());
  // Threads choose without regard to each other, so roots crowd where shares meet. Large shares keep that rare.
  const int shares = std::clamp(strength.owned / 20000, 1, backend::host_threads());
  const KernelTimer timer(context, context.device(), {roots_label});
  const bool tries_spread = may_spread && has_small_solid_neighbourhoods(strength);
  const auto sweep = [&](std::size_t thread) {
    const IndexRange share = even_share(strength.owned, static_cast<GlobalIndex>(thread), shares);
    // Only rows in a regular order pack well that far apart, at sixteen to a root.
    if (tries_spread && GlobalIndex{18} * sweep_for_roots(strength, share, true, roots.data()) > share.size()) return;
    sweep_for_roots(strength, share, false, roots.data());
  };
  Kokkos::parallel_for(roots_label, Kokkos::RangePolicy<Kokkos::DefaultHostExecutionSpace>(0, shares).set_chunk_size(1),
                       sweep);
}

}  // namespace kaon::detail::amg
