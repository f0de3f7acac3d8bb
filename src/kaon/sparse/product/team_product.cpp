// A GPU forms L (M R) as two products, each by Gustavson's method: a row of the result is the sum of the second
// factor's rows that the first factor's row names. A team takes many rows at once, and sums each in a hash table of its
// own.
//
// The threads that share a row all work on the same row of the second factor, whose columns differ, so they do not meet
// in a slot. Where those rows are short, as a prolongator's are, one thread has the table to itself and needs no atomic
// operation.

#include "kaon/sparse/product/team_product.hpp"

#include <bit>

#include "kaon/sparse/product/row_pool.hpp"

namespace kaon::detail {
namespace {

// Places within a team's tables fit 32 bits, in which a GPU multiplies faster.
// NOLINTBEGIN(bugprone-implicit-widening-of-multiplication-result)
struct TeamShape {
  /// In each row's table.
  int slots;
  /// Two to this power of threads share a row.
  int lane_bits;
  int rows;

  /// The rows' tables are interleaved. An odd distance spreads one row's slots over the banks of scratch memory.
  KOKKOS_INLINE_FUNCTION int stride() const { return rows | 1; }
  KOKKOS_INLINE_FUNCTION std::size_t bytes() const {
    return (std::size_t{12} * slots * stride() + 16 * rows + 7) / 8 * 8;
  }
};

/// A hash table with linear probing.
struct RowTable {
  static constexpr LocalIndex vacant = -1;

  LocalIndex* columns;
  double* sums;
  int stride;
  int slots;

  /// False if the table is full. Other threads use one that `IsShared`, and if `MayCollide` also the same column.
  template <bool IsShared, bool MayCollide>
  KOKKOS_FORCEINLINE_FUNCTION bool add(LocalIndex column, double term) const {
    const std::uint32_t hash = static_cast<std::uint32_t>(column) * 2654435761U;
    auto slot = static_cast<int>(std::uint64_t{hash} * static_cast<std::uint32_t>(slots) >> 32);
    for (int tries = 1;; ++tries) {
      LocalIndex* key = columns + slot * stride;
      const LocalIndex found = IsShared ? compare_and_swap_in_team(key, vacant, column) : *key;
      const bool has_room = found == column || found == vacant;
      if (has_room || tries == slots) {
        slot = has_room ? slot : -1;
        break;
      }
      slot = slot + 1 == slots ? 0 : slot + 1;
    }
    if (slot < 0) return false;
    if constexpr (!IsShared) columns[slot * stride] = column;
    if constexpr (MayCollide) {
      Kokkos::atomic_add(sums + slot * stride, term);
    } else {
      sums[slot * stride] += term;
    }
    return true;
  }

  /// Moves the entries to the first slots, and returns their number.
  KOKKOS_FORCEINLINE_FUNCTION LocalIndex compact() const {
    LocalIndex length = 0;
    for (int slot = 0; slot < slots; ++slot) {
      const LocalIndex column = columns[slot * stride];
      if (column == vacant) continue;
      columns[length * stride] = column;
      sums[length++ * stride] = sums[slot * stride];
    }
    return length;
  }
};

// NOLINTEND(bugprone-implicit-widening-of-multiplication-result)

/// `Second` is a ProductFactor or PoolPointers.
template <class Second, bool IsShared, bool InScratch>
struct TeamProduct {
  ProductFactor first;
  Second second;
  RowChoice chosen;
  PoolPointers pool;
  TeamShape shape;
  /// The number of rows that did not fit their tables, followed by those rows.
  LocalIndex* unfinished;
  char* workspace;

  KOKKOS_INLINE_FUNCTION void operator()(const Team& team) const {
    char* memory = InScratch ? static_cast<char*>(team.team_scratch(0).get_shmem_aligned(shape.bytes(), 8))
                             : workspace + shape.bytes() * team.league_rank();
    const int places = shape.slots * shape.stride();
    auto* starts = reinterpret_cast<GlobalIndex*>(memory);
    auto* sums = reinterpret_cast<double*>(starts + shape.rows);
    auto* columns = reinterpret_cast<LocalIndex*>(sums + places);
    LocalIndex* lengths = columns + places;
    const int member = team.team_rank() >> shape.lane_bits, lane = team.team_rank() & ((1 << shape.lane_bits) - 1);
    const RowTable table{columns + member, sums + member, shape.stride(), shape.slots};
    for (GlobalIndex item = GlobalIndex{team.league_rank()} * shape.rows + member; item - member < chosen.count;
         item += GlobalIndex{team.league_size()} * shape.rows) {
      for (int place = team.team_rank(); place < places; place += team.team_size()) {
        columns[place] = RowTable::vacant;
        sums[place] = 0;
      }
      lengths[member] = 0;
      team.team_barrier();
      const LocalIndex row = item < chosen.count ? chosen[item] : -1;
      if (!sum_row(team, table, row >= 0 ? first[row] : ProductFactor::Row{}, lane)) lengths[member] = -1;
      team.team_barrier();
      const bool leads = lane == 0 && row >= 0, fits = lengths[member] == 0;
      const LocalIndex length = leads && fits ? table.compact() : 0;
      const GlobalIndex start = team.team_scan(GlobalIndex{length}, pool.claimed);
      if (leads) {
        starts[member] = pool.starts[row] = start;
        pool.lengths[row] = length;
        lengths[member] = start + length <= pool.capacity ? length : 0;
        if (!fits) unfinished[1 + Kokkos::atomic_fetch_add(unfinished, 1)] = row;
      }
      team.team_barrier();
      store_rows(team, {columns, sums, shape.stride(), shape.slots}, starts, lengths);
      team.team_barrier();
    }
  }

  /// Finding a term takes three waits for memory, one after the other. So a thread loads the first terms of a few rows
  /// of the second factor together, and only then adds them.
  KOKKOS_FORCEINLINE_FUNCTION bool sum_row(const Team& team, const RowTable& table, const ProductFactor::Row& weights,
                                           int lane) const {
    constexpr int rows_at_once = IsShared ? 4 : 2, terms_at_once = IsShared ? 1 : 4;
    // A user's rows may repeat a column, but a product's do not.
    constexpr bool may_collide = IsShared && std::is_same_v<Second, ProductFactor>;
    const int lanes = IsShared ? 1 << shape.lane_bits : 1;
    LocalIndex longest = weights.length;
    if constexpr (IsShared) team.team_reduce(Kokkos::Max<LocalIndex>(longest));
    bool fits = true;
    KAON_GPU_UNROLL(1)
    for (LocalIndex item = 0; item < longest; item += rows_at_once) {
      ProductFactor::Row terms[rows_at_once];
      LocalIndex columns[rows_at_once][terms_at_once];
      double factors[rows_at_once], values[rows_at_once][terms_at_once];
      KAON_UNROLL
      for (int row = 0; row < rows_at_once; ++row) {
        const bool is_there = item + row < weights.length && fits;
        columns[row][0] = is_there ? weights.columns[item + row] : -1;
        factors[row] = is_there ? weights.values[item + row] : 0;
      }
      KAON_UNROLL
      for (int row = 0; row < rows_at_once; ++row) {
        terms[row] = second[columns[row][0] < 0 ? 0 : columns[row][0]];
        if (columns[row][0] < 0) terms[row].length = 0;
      }
      KAON_UNROLL
      for (int load = 0; load < rows_at_once * terms_at_once; ++load) {
        const int row = load / terms_at_once, term = load % terms_at_once, entry = lane + term * lanes;
        columns[row][term] = entry < terms[row].length ? terms[row].columns[entry] : -1;
        values[row][term] = entry < terms[row].length ? terms[row].values[entry] : 0;
      }
      KAON_UNROLL
      for (int row = 0; row < rows_at_once; ++row) {
        const double factor = first.taken(factors[row]);
        KAON_UNROLL
        for (int term = 0; term < terms_at_once; ++term) {
          if (columns[row][term] >= 0)
            fits &= table.add<IsShared, may_collide>(columns[row][term], factor * values[row][term]);
        }
        KAON_GPU_UNROLL(1)
        for (LocalIndex entry = lane + terms_at_once * lanes; entry < terms[row].length && fits; entry += lanes)
          fits = table.add<IsShared, may_collide>(terms[row].columns[entry], factor * terms[row].values[entry]);
        // This also keeps the threads in step, which atomic operations would end.
        if constexpr (IsShared) team.team_barrier();
      }
    }
    return fits;
  }

  /// Neighbouring threads store neighbouring entries, whichever threads made them.
  KOKKOS_FORCEINLINE_FUNCTION void store_rows(const Team& team, const RowTable& tables, const GlobalIndex* starts,
                                              const LocalIndex* lengths) const {
    constexpr int lanes = 8;
    for (int member = team.team_rank() / lanes; member < shape.rows; member += team.team_size() / lanes) {
      for (LocalIndex entry = team.team_rank() % lanes; entry < lengths[member]; entry += lanes) {
        pool.columns[starts[member] + entry] = tables.columns[entry * tables.stride + member];
        pool.values[starts[member] + entry] = tables.sums[entry * tables.stride + member];
      }
    }
  }
};

constexpr std::size_t most_scratch = 40000;

/// A team is a warp. Its threads share rows if the second factor's are long, if the rows are too few to fill the GPU,
/// or if there is no room for a table each.
TeamShape shape_for(int slots, double second_length, LocalIndex rows, int processors) {
  constexpr int most_slots_for_thread = 48;
  const bool works_alone = second_length <= 4 && rows > 256 * processors;
  int lane_bits = works_alone ? 0 : std::bit_width(static_cast<unsigned>(second_length / 2));
  while (slots >> lane_bits > most_slots_for_thread) ++lane_bits;
  lane_bits = std::min(lane_bits, std::countr_zero(unsigned{backend::warp_threads}));
  return {slots, lane_bits, backend::warp_threads >> lane_bits};
}

template <class Second>
void make_rows(Context& context, const ProductFactor& first, const Second& second, double second_length,
               RowChoice chosen, const PoolPointers& pool, double mean_length) {
  constexpr std::size_t most_workspace = 1 << 28;
  const int processors = backend::processors(context.device());
  // Tables are best under half full. The sample has only its number of terms to go by.
  double slots = mean_length > 0 ? 2.5 * mean_length + 4 : std::min(first.mean_length * second_length, 500.0) + 32;
  for (DeviceView<LocalIndex> listed; chosen.count > 0; slots *= 4) {
    const TeamShape shape = shape_for(static_cast<int>(std::min(slots, 5e8)), second_length, chosen.count, processors);
    const auto unfinished = allocate<DeviceView<LocalIndex>>(triple_product_label, chosen.count + std::size_t{1});
    Kokkos::deep_copy(context.device(), part_of(unfinished, 0, 1), 0);
    const bool in_scratch = shape.bytes() <= most_scratch;
    const int teams =
        std::min(divide_up(chosen.count, shape.rows),
                 in_scratch ? 256 * processors : static_cast<int>(divide_up(most_workspace, shape.bytes())));
    const auto workspace = allocate<DeviceView<char>>(triple_product_label, in_scratch ? 0 : teams * shape.bytes());
    Kokkos::TeamPolicy<Device> policy(context.device(), teams, shape.rows << shape.lane_bits);
    if (in_scratch) policy.set_scratch_size(0, Kokkos::PerTeam(static_cast<int>(shape.bytes() + 8)));
    const auto run = [&]<bool IsShared, bool InScratch> {
      const KernelTimer timer(context, context.device(), {triple_product_label});
      Kokkos::parallel_for(triple_product_label, policy,
                           TeamProduct<Second, IsShared, InScratch>{first, second, chosen, pool, shape,
                                                                    unfinished.data(), workspace.data()});
    };
    if (!in_scratch) {
      run.template operator()<true, false>();
    } else if (shape.lane_bits > 0) {
      run.template operator()<true, true>();
    } else {
      run.template operator()<false, true>();
    }
    chosen = {download(context, part_of(unfinished, 0, 1))[0], 1, unfinished.data() + 1};
    listed = unfinished;
  }
}

template <class Second>
RowPool multiply_two(Context& context, const ProductFactor& first, const Second& second, double second_length) {
  return {context, first.rows, [&](RowChoice chosen, const PoolPointers& pool, double mean_length) {
            make_rows(context, first, second, second_length, chosen, pool, mean_length);
          }};
}

RowPool multiply_three(Context& context, const ProductFactors& factors) {
  // A left factor of few entries, such as one that selects rows, would use little of M R. It then takes M first.
  if (factors.left.mean_length <= 1 && !factors.middle.takes_magnitudes &&
      2 * factors.left.rows < factors.middle.rows) {
    const LocalRows first =
        multiply_two(context, factors.left, factors.middle, factors.middle.mean_length).in_order(false);
    return multiply_two(context, {first, {}, factors.middle.columns}, factors.right, factors.right.mean_length);
  }
  const RowPool inner = multiply_two(context, factors.middle, factors.right, factors.right.mean_length);
  return multiply_two(context, factors.left, inner.pointers(), inner.mean_length());
}

}  // namespace

LocalRows multiply_in_teams(Context& context, const ProductFactors& factors) {
  return multiply_three(context, factors).in_order(false);
}

}  // namespace kaon::detail
