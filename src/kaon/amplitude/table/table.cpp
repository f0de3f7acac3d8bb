#include "kaon/amplitude/table/table.hpp"

#include <algorithm>
#include <random>

#include "kaon/amplitude/colour/leading_flows.hpp"
#include "kaon/amplitude/colour/product_sums.hpp"
#include "kaon/amplitude/recursion/helicity_plan.hpp"
#include "kaon/amplitude/recursion/size_limits.hpp"
#include "kaon/amplitude/table/amplitude_steps.hpp"
#include "kaon/amplitude/table/colour_steps.hpp"
#include "kaon/amplitude/table/current_cache.hpp"
#include "kaon/amplitude/table/interference_table.hpp"
#include "kaon/amplitude/table/rotation_steps.hpp"
#include "kaon/amplitude/table/whole_flows.hpp"

namespace kaon::detail::amplitude {
namespace {

ColourSum colour_sum_of(const Process& process, const Orderings& orderings, int helicity_weight) {
  std::vector<ColourTensor> tensors;
  for (const PartialAmplitude* amplitude : independent_amplitudes(orderings)) tensors.push_back(amplitude->tensor);
  return plan_colour_sum(process, tensors, helicity_weight / process.divisor());
}

/// A longitudinal state grows with its energy, and that cancels within a field strength or a propagator of high spin.
bool cancels_within_currents(const Process& process, const Diagrams& diagrams) {
  const auto is_massive_vector = [&](int index) {
    return process.model().particles[index].spin == Spin::vector && process.model().particles[index].mass > 0;
  };
  const auto cancels = [&](const Fusion& fusion) {
    return fusion.vertex->lorentz == Lorentz::general &&
           std::ranges::any_of(fusion.vertex->particles, is_massive_vector);
  };
  return std::ranges::any_of(process.parts(), &ProcessPart::parent_states) ||
         std::ranges::any_of(diagrams.currents, [&](const Current& current) {
           return process.model().particles[current.particle].has_high_spin() ||
                  std::ranges::any_of(current.fusions, cancels);
         });
}

/// Writes the helicities in chunks. For each come the currents that it is the first to need, then its partial
/// amplitudes, any rotations, and the colour sum. The next chunk then reuses the partial amplitudes' memory.
class TableBuilder {
 public:
  TableBuilder(const Process& process, const Diagrams& diagrams, const Orderings& orderings,
               const TableOptions& options)
      : process_(process),
        options_(options),
        widths_(process, diagrams, options.t_channel_widths),
        plan_(plan_helicities(process, diagrams, orderings, widths_, options.details)),
        colour_sum_(colour_sum_of(process, orderings, plan_.weight)),
        rotation_steps_(process, plan_, colour_sum_, options),
        flows_(options.details && options.summed_flows
                   ? find_leading_flows(process, orderings, table_)
                   : LeadingFlows{.details = std::vector(colour_sum_.slots.size(), no_detail)}),
        sums_(plan_product_sums(orderings, needed_amplitudes(orderings, flows_), options.use_relations)),
        writer_(table_),
        currents_(process, orderings, widths_, plan_.circular, 0, options, writer_),
        colour_steps_(colour_sum_, writer_, rotation_steps_.square_factor(), rotation_steps_.leaves_legs_to_squares()),
        expected_products_(estimate_products(process, orderings) / plan_.weight) {
    table_.lowest_qcd = diagrams.lowest_qcd;
    table_.scales_with_alpha_s = diagrams.scales_with_alpha_s;
    table_.suits_single_precision = !cancels_within_currents(process, diagrams);
    table_.colour_orderings = static_cast<int>(colour_sum_.slots.size());
    if (!options.details) return;
    table_.helicity_details.assign(process.helicity_combinations(), -1);
    flow_of_slot_.resize(colour_sum_.slots.size());
    for (std::size_t index = 0; index < flow_of_slot_.size(); ++index)
      flow_of_slot_[colour_sum_.slots[index]] = flows_.details[index];
  }

  Table build() {
    for (std::size_t first = 0; first < plan_.groups.size(); first += plan_.groups_in_block) {
      add_block(std::span(plan_.groups).subspan(first, plan_.groups_in_block));
      if (fills_chunk(static_cast<int>(chunk_.size()))) close_chunk();
    }
    close_chunk();
    table_.helicities = table_.computed_helicities * plan_.weight;
    return std::move(table_);
  }

 private:
  bool fills_chunk(int helicities) const {
    return helicities * table_.colour_orderings >= options_.amplitudes_in_chunk;
  }

  std::vector<SumSteps> steps_of(const ProductSum& sum, const std::vector<LegStates>& group) {
    std::vector<CutProducts> products;
    products.reserve(group.size());
    for (const LegStates& helicities : group) products.push_back(currents_.products(sum.cuts, helicities));
    for (const CutProducts& cuts : products) sample_magnitudes(cuts, sum.weight);
    std::vector<Addend> addends;
    for (const auto& [shared, coefficient] : sum.addends) addends.push_back({shared_sums_[shared], coefficient});
    return sum_steps(products, addends, plan_.tile_legs);
  }

  // Whether amplitudes vanish depends on massless fermions' helicities, which all groups of a block share. So if those
  // of the first group vanish, the whole block is left out.
  void add_block(std::span<const std::vector<HelicityPlan::States>> groups) {
    const std::vector<HelicityPlan::States> block = rotation_steps_.in_memory_order(groups);
    for (const std::vector<HelicityPlan::States>& group : groups) {
      if (fills_chunk(helicities_in_level_)) close_amplitudes();
      std::vector<std::vector<SumSteps>> amplitudes = steps_of_amplitudes(group);
      if (&group == groups.data() && all_vanish(amplitudes)) return;
      std::vector<std::size_t> places;
      places.reserve(group.size());
      for (const HelicityPlan::States& states : group)
        places.push_back(chunk_.size() + (std::find(block.begin(), block.end(), states) - block.begin()));
      for (std::size_t index = 0; index < amplitudes.size(); ++index) {
        index < colour_sum_.slots.size() ? store_amplitudes(amplitudes[index], index, places)
                                         : record_squares(amplitudes[index], flows_.details[index]);
      }
      helicities_in_level_ += static_cast<int>(group.size());
    }
    chunk_.insert(chunk_.end(), block.begin(), block.end());
  }

  std::vector<std::vector<SumSteps>> steps_of_amplitudes(const std::vector<HelicityPlan::States>& group) {
    std::vector<LegStates> helicities;
    helicities.reserve(group.size());
    for (const HelicityPlan::States& states : group) helicities.emplace_back(process_, states);
    shared_sums_.clear();
    for (const ProductSum& sum : sums_.shared) shared_sums_.push_back(store_sum(writer_, steps_of(sum, helicities)));
    std::vector<std::vector<SumSteps>> amplitudes;
    amplitudes.reserve(sums_.amplitudes.size());
    for (const ProductSum& sum : sums_.amplitudes) amplitudes.push_back(steps_of(sum, helicities));
    return amplitudes;
  }

  static bool all_vanish(const std::vector<std::vector<SumSteps>>& amplitudes) {
    return std::all_of(amplitudes.begin(), amplitudes.end(), [](const std::vector<SumSteps>& parts) {
      return std::all_of(parts.begin(), parts.end(), [](const SumSteps& part) { return part.steps.empty(); });
    });
  }

  /// `places` has each of the group's helicities' place in the chunk.
  void store_amplitudes(std::vector<SumSteps>& parts, std::size_t amplitude, std::vector<std::size_t> places) {
    for (std::size_t& place : places) place = place * table_.colour_orderings + colour_sum_.slots[amplitude];
    const std::uint32_t detail = flows_.details[amplitude];
    for (SumSteps& part : parts) {
      const Step single{Op::store_one, {Operand{Operand::amplitudes, static_cast<std::uint32_t>(places[part.first])}}};
      part.steps.push_back(part.helicities == 1 ? single : rotation_steps_.store_tile(places, detail));
      writer_.add_effect(part.steps);
    }
    if (parts.size() > 1) rotation_steps_.add_loose_tile(places, detail);
  }

  void record_squares(std::vector<SumSteps>& parts, std::uint32_t detail) {
    for (SumSteps& part : parts) writer_.add_recorded_square(std::move(part.steps), detail);
  }

  // Single precision must know how much cancels. A random sample of the products is enough to tell.
  void sample_magnitudes(const CutProducts& products, double weight) {
    const auto stride = static_cast<unsigned>(std::clamp(expected_products_ / 128, 1.0, 64.0));
    for (const CutProduct& cut : products) {
      if (sampler_() % stride != 0) continue;
      const auto& [first, second, coefficient] = cut.product;
      const double factor = coefficient * first.factor * second.factor;
      const Step step{Op::magnitude,
                      {first.at, second.at, literal(first.pairs()), literal(second.pairs())},
                      stride * weight * colour_sum_.diagonal * factor * factor};
      writer_.add_effect({&step, 1});
    }
  }

  void close_amplitudes() {
    writer_.close_level();
    writer_.add_barrier();
    helicities_in_level_ = 0;
  }

  void close_chunk() {
    if (chunk_.empty()) return;
    const int helicities = static_cast<int>(chunk_.size());
    table_.computed_helicities += helicities;
    table_.amplitude_pairs = std::max(table_.amplitude_pairs, helicities * table_.colour_orderings);
    close_amplitudes();
    const bool in_parts = options_.rotate_in_parts && fills_chunk(2 * rotation_steps_.states());
    const int count = plan_.rotated != 0 && in_parts ? rotation_steps_.states() : helicities;
    for (int first = 0; first < helicities; first += count) {
      if (options_.details)
        rotation_steps_.write(writer_, std::span(chunk_).subspan(first, count), first, flow_of_slot_);
      colour_steps_.write(first, count, options_.details ? table_.details + first : no_detail, options_.colour_repeats);
    }
    if (options_.details) number_helicities();
    if (!options_.overlap_chunks) writer_.add_barrier();
    chunk_.clear();
  }

  void number_helicities() {
    for (const HelicityPlan::States& states : chunk_) {
      const int combination = rotation_steps_.combination_after_rotation(states);
      table_.helicity_details[combination] = table_.details;
      if (plan_.weight == 2) table_.helicity_details.rbegin()[combination] = table_.details;
      ++table_.details;
    }
  }

  const Process& process_;
  const TableOptions& options_;
  Widths widths_;
  HelicityPlan plan_;
  ColourSum colour_sum_;
  RotationSteps rotation_steps_;
  Table table_;
  LeadingFlows flows_;
  ProductSums sums_;
  TableWriter writer_;
  CurrentCache currents_;
  ColourSteps colour_steps_;
  double expected_products_;
  std::mt19937 sampler_;
  /// The detail that the square of each of a helicity's amplitudes goes to, or no_detail.
  std::vector<std::uint32_t> flow_of_slot_;
  /// The results of sums_.shared for the group at hand.
  std::vector<StoredSum> shared_sums_;
  /// The open chunk's helicities, in the order of their amplitudes in memory.
  std::vector<HelicityPlan::States> chunk_;
  /// The number of helicities whose amplitudes the open level computes.
  int helicities_in_level_ = 0;
};

Table run_stages(const Process& process, const TableOptions& options, bool count_colour_traces) {
  require_manageable_colour(process);
  const Diagrams diagrams = find_diagrams(process, count_colour_traces);
  const Orderings orderings = order_by_colour(process, diagrams);
  require_table_memory(process, orderings, options.memory_limit);
  if (process.has_squared_orders()) return build_interference_table(process, diagrams, orderings, options);
  return TableBuilder(process, diagrams, orderings, options).build();
}

}  // namespace

Table build_table(const Process& process, const TableOptions& options) {
  return run_stages(process, options, options.details);
}

Table build_table_with_whole_flows(const Process& process, TableOptions options) {
  options.details = options.summed_flows = true;
  return run_stages(process, options, false);
}

void require_scaling_with_alpha_s(bool scales_with_alpha_s) {
  if (scales_with_alpha_s) return;
  fail("a coupling of this process is no plain power of the strong one, so alpha_s can be set only in the card");
}

double arithmetic_of(const Step& step) {
#define KAON_ARITHMETIC(name, arithmetic) arithmetic,
  constexpr int by_operation[] = {KAON_OPERATIONS(KAON_ARITHMETIC)};
#undef KAON_ARITHMETIC
  const double fixed = by_operation[static_cast<int>(step.op)];
  if (step.op >= Op::rotate_massless_0 && step.op <= Op::transform_16) return fixed * step.args[1].offset;
  if (step.op >= Op::square_1_row && step.op <= Op::square_4_rows) {
    const int rows = static_cast<int>(step.op) - static_cast<int>(Op::square_1_row) + 1;
    const std::uint32_t columns = step.args[1].offset / repeat_limit;
    return (2.0 * columns - rows + 3) * rows * (step.args[1].offset % repeat_limit);
  }
  if (step.op == Op::square_rotated) {
    const std::uint32_t rows = step.args[1].offset % repeat_limit;
    const std::uint32_t columns = step.args[1].offset / repeat_limit;
    return 4 * (2.0 * columns - rows + 7) * rows;
  }
  return step.op == Op::magnitude ? 2.0 * (step.args[2].offset + step.args[3].offset + 1) : fixed;
}

}  // namespace kaon::detail::amplitude
