#include "kaon/amplitude/table/table.hpp"

#include <algorithm>
#include <random>

#include "kaon/amplitude/table/amplitude_steps.hpp"
#include "kaon/amplitude/table/colour_steps.hpp"
#include "kaon/amplitude/table/current_cache.hpp"
#include "kaon/amplitude/table/helicity_plan.hpp"
#include "kaon/amplitude/table/product_sums.hpp"
#include "kaon/amplitude/table/size_limits.hpp"
#include "kaon/amplitude/table/vertex_terms.hpp"

namespace kaon::amplitude {
namespace {

std::vector<const PartialAmplitude*> independent_amplitudes(const Orderings& orderings) {
  std::vector<const PartialAmplitude*> independent;
  for (const PartialAmplitude& amplitude : orderings.amplitudes) {
    if (!amplitude.tensor.empty()) independent.push_back(&amplitude);
  }
  return independent;
}

ColourSum colour_sum_of(const Process& process, const Orderings& orderings, int helicity_weight) {
  std::vector<ColourTensor> tensors;
  for (const PartialAmplitude* amplitude : independent_amplitudes(orderings)) tensors.push_back(amplitude->tensor);
  return plan_colour_sum(process, tensors, helicity_weight / process.divisor());
}

// A flow leads from where a colour line leaves the process to where it enters.
std::vector<ColourLines> lines_of(const Process& process, const ColourFlow& flow) {
  std::vector<ColourLines> lines(process.legs());
  int line = 0;
  for (int leg = 0; leg < process.legs(); ++leg) {
    const int next = flow.next(leg);
    if (next == ColourFlow::none) continue;
    lines[leg][leg < process.incoming() ? 1 : 0] = ++line;
    lines[next][next < process.incoming() ? 0 : 1] = line;
  }
  return lines;
}

class TableBuilder {
 public:
  TableBuilder(const Process& process, const Diagrams& diagrams, const Orderings& orderings,
               const TableOptions& options)
      : process_(process),
        orderings_(orderings),
        options_(options),
        plan_(plan_helicities(process, diagrams, orderings, options.details)),
        colour_sum_(colour_sum_of(process, orderings, plan_.weight)),
        sums_(plan_product_sums(orderings, independent_amplitudes(orderings), options.use_relations)),
        writer_(table_),
        currents_(process, orderings, plan_.circular, options, writer_),
        colour_steps_(colour_sum_, writer_),
        expected_products_(estimate_products(process, orderings) / plan_.weight) {
    table_.lowest_qcd = diagrams.lowest_qcd;
    table_.colour_orderings = static_cast<int>(colour_sum_.slots.size());
    if (options.details) find_leading_flows();
  }

  Table build() {
    for (const std::vector<HelicityPlan::States>& group : plan_.groups) {
      std::vector<Helicities> helicities;
      helicities.reserve(group.size());
      for (const HelicityPlan::States& states : group) helicities.emplace_back(process_, states);
      add_group(helicities);
      if (std::ssize(chunk_details_) * table_.colour_orderings >= options_.amplitudes_in_chunk) close_chunk();
    }
    close_chunk();
    table_.helicities = table_.computed_helicities * plan_.weight;
    return std::move(table_);
  }

 private:
  void find_leading_flows() {
    for (const PartialAmplitude& amplitude : orderings_.amplitudes) {
      std::vector<OrderedCut> cuts = amplitude.cuts;
      std::erase_if(cuts, [](const OrderedCut& cut) { return cut.cut->orders.colour_traces != 0; });
      if (cuts.empty()) continue;
      leading_cuts_.push_back(std::move(cuts));
      table_.colour_flows.push_back(lines_of(process_, amplitude.flow));
    }
  }

  /// For each helicity of a group.
  std::vector<CutProducts> find_products(std::span<const OrderedCut> cuts, const std::vector<Helicities>& group) {
    std::vector<CutProducts> products(group.size());
    for (std::size_t helicity = 0; helicity < group.size(); ++helicity) {
      products[helicity].reserve(cuts.size());
      for (const OrderedCut& cut : cuts) {
        const Wave branch = currents_.get(cut.branch, group[helicity]);
        if (!branch) continue;
        const int power = cut.cut->orders.qcd - table_.lowest_qcd;
        const Wave rest = currents_.get_with_coupling(cut.rest, group[helicity], power);
        Product parts[2];
        for (Product& product : std::span(parts, products_of(writer_, branch, rest, parts))) {
          product.coefficient *= cut.coefficient;
          products[helicity].push_back({product, orderings_.currents[cut.branch].current->legs});
        }
      }
    }
    return products;
  }

  std::vector<SumSteps> steps_of(const ProductSum& sum, const std::vector<Helicities>& group) {
    const std::vector<CutProducts> products = find_products(sum.cuts, group);
    for (const CutProducts& cuts : products) sample_magnitudes(cuts, sum.weight);
    std::vector<Addend> addends;
    for (const auto& [shared, coefficient] : sum.addends) addends.push_back({shared_sums_[shared], coefficient});
    return sum_steps(products, addends, plan_.tile_legs);
  }

  void add_group(const std::vector<Helicities>& group) {
    shared_sums_.clear();
    for (const ProductSum& sum : sums_.shared) shared_sums_.push_back(store_sum(writer_, steps_of(sum, group)));
    std::vector<std::vector<SumSteps>> amplitudes;
    bool vanishes = true;
    for (const ProductSum& sum : sums_.amplitudes) {
      for (const SumSteps& part : amplitudes.emplace_back(steps_of(sum, group))) vanishes &= part.steps.empty();
    }
    if (vanishes) return;
    const std::size_t first_slot = chunk_details_.size() * table_.colour_orderings;
    const LegSet all_legs = (LegSet{1} << process_.legs()) - 1;
    for (const Helicities& states : group)
      chunk_details_.push_back(options_.details ? states.index(all_legs) : no_detail);
    for (std::size_t index = 0; index < amplitudes.size(); ++index) {
      for (SumSteps& part : amplitudes[index]) add_amplitudes(part, first_slot + colour_sum_.slots[index]);
    }
    for (std::size_t flow = 0; flow < leading_cuts_.size(); ++flow) {
      for (SumSteps& part : sum_steps(find_products(leading_cuts_[flow], group), {}, plan_.tile_legs)) {
        const Step record{Op::record_square, {literal(process_.helicity_combinations() + flow)}};
        part.steps.insert(part.steps.end(), {record, Step{Op::discard}});
        writer_.add_effect(part.steps);
      }
    }
  }

  void add_amplitudes(SumSteps& part, std::size_t slot) {
    Step& store = part.steps.emplace_back(Step{part.helicities == 1 ? Op::store_one : Op::store_tile});
    for (int index = 0; index < part.helicities; ++index) {
      store.args[index] = {Operand::amplitudes,
                           static_cast<std::uint32_t>(slot) + (part.first + index) * table_.colour_orderings};
    }
    writer_.add_effect(part.steps);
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

  void close_chunk() {
    if (chunk_details_.empty()) return;
    const int helicities = static_cast<int>(chunk_details_.size());
    table_.computed_helicities += helicities;
    table_.amplitude_pairs = std::max(table_.amplitude_pairs, helicities * table_.colour_orderings);
    writer_.close_level();
    writer_.raise_floor();
    colour_steps_.write(chunk_details_, options_.colour_repeats);
    if (!options_.overlap_chunks) writer_.raise_floor();
    chunk_details_.clear();
  }

  const Process& process_;
  const Orderings& orderings_;
  const TableOptions& options_;
  HelicityPlan plan_;
  ColourSum colour_sum_;
  ProductSums sums_;
  Table table_;
  TableWriter writer_;
  CurrentCache currents_;
  ColourSteps colour_steps_;
  double expected_products_;
  std::mt19937 sampler_;
  /// For each of the table's colour flows.
  std::vector<std::vector<OrderedCut>> leading_cuts_;
  /// The results of sums_.shared for the group at hand.
  std::vector<StoredSum> shared_sums_;
  /// Where each of the open chunk's helicities' values goes.
  std::vector<std::uint32_t> chunk_details_;
};

}  // namespace

Table build_table(const Process& process, const TableOptions& options) {
  require_manageable_colour(process);
  const Diagrams diagrams = find_diagrams(process, options.details);
  const Orderings orderings = order_by_colour(process, diagrams);
  require_table_memory(process, orderings, options.memory_limit);
  return TableBuilder(process, diagrams, orderings, options).build();
}

double arithmetic_of(const Step& step) {
#define KAON_ARITHMETIC(name, arithmetic) arithmetic,
  constexpr int by_operation[] = {KAON_OPERATIONS(KAON_ARITHMETIC)};
#undef KAON_ARITHMETIC
  const double fixed = by_operation[static_cast<int>(step.op)];
  if (step.op >= Op::transform_2 && step.op <= Op::transform_16) return fixed * step.args[1].offset;
  if (step.op >= Op::square_1_row && step.op <= Op::square_4_rows) {
    const int rows = static_cast<int>(step.op) - static_cast<int>(Op::square_1_row) + 1;
    const std::uint32_t columns = step.args[1].offset / repeat_limit;
    return (2.0 * columns - rows + 3) * rows * (step.args[1].offset % repeat_limit);
  }
  return step.op == Op::magnitude ? 2.0 * (step.args[2].offset + step.args[3].offset + 1) : fixed;
}

}  // namespace kaon::amplitude
