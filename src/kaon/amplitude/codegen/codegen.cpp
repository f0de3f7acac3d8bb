#include "kaon/amplitude/codegen/codegen.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "kaon/amplitude/codegen/node_source.hpp"
#include "kaon/amplitude/codegen/project_files.hpp"
#include "kaon/amplitude/optimiser/program.hpp"
#include "kaon/core/error.hpp"

namespace kaon::detail {
namespace {

using amplitude::Table;

/// Beyond this, compilers take many minutes, and the code no longer fits an instruction cache.
constexpr std::size_t most_steps = 3000;
/// The items of an initialiser. C++ has no empty array, so a zero stands in for none.
template <class T>
std::string array_of(const std::vector<T>& items) {
  return items.empty() ? "0" : fmt::format("{}", fmt::join(items, ", "));
}

// Nodes keep the order in which they were first needed, which holds the fewest values at a time.
std::vector<int> needed_nodes(const Process& process, const Table& table) {
  const std::vector<int> last_use = amplitude::last_uses(table, false);
  std::vector<int> nodes;
  std::size_t steps = 0;
  for (int node = 0; node < std::ssize(table.nodes); ++node) {
    if (last_use[node] < 0) continue;
    nodes.push_back(node);
    steps += table.nodes[node].steps;
  }
  if (steps > most_steps) {
    fail("the process '{}' is too large for straight-line code, with over {} steps; kaon me evaluates it as it is",
         process.name(), most_steps);
  }
  return nodes;
}

std::map<std::string, std::string> substitutions(const Process& process, const Table& table) {
  amplitude::require_scaling_with_alpha_s(table.scales_with_alpha_s);
  const amplitude::NodeSource source = amplitude::write_nodes(table, needed_nodes(process, table));
  std::vector<std::string> orbits;
  orbits.reserve(table.orbits.size());
  for (const std::uint32_t slot : table.orbits) orbits.push_back(amplitude::in_pairs(slot));
  return {{"process", process.name()},
          {"kokkos_dir", amplitude::built_with_kokkos()},
          {"legs", std::to_string(process.legs())},
          {"incoming", std::to_string(process.incoming())},
          {"events_in_block", std::to_string(amplitude::events_in_block)},
          {"alpha_s", fmt::format("{}", process.model().alpha_s)},
          {"lowest_qcd", std::to_string(table.lowest_qcd)},
          {"poles", array_of(table.poles)},
          {"colour_factors", array_of(table.colour_factors)},
          {"orbits", array_of(orbits)},
          {"memory_pairs", std::to_string(source.memory_pairs)},
          {"routines", source.routines},
          {"calls", source.calls}};
}

std::string filled(std::string text, const std::map<std::string, std::string>& values) {
  for (const auto& [key, value] : values) {
    const std::string field = fmt::format("{{{{{}}}}}", key);
    for (auto place = text.find(field); place != std::string::npos; place = text.find(field, place + value.size())) {
      text.replace(place, field.size(), value);
    }
  }
  return text;
}

}  // namespace

std::map<std::string, std::string> generate_project(const Process& process) {
  const auto values = substitutions(
      process, amplitude::build_table(process, {.amplitudes_in_chunk = 1, .colour_repeats = 1, .memory_limit = 1e9}));
  std::map<std::string, std::string> files;
  for (const auto& [path, text] : amplitude::project_files()) {
    const bool is_template = path.ends_with(".in");
    files[path.substr(0, path.size() - (is_template ? 3 : 0))] = is_template ? filled(text, values) : text;
  }
  return files;
}

}  // namespace kaon::detail
