#include "kaon/events/sampling/saved_grid.hpp"

#include <fmt/ranges.h>
#include <zlib.h>

#include <nlohmann/json.hpp>

#include "kaon/amplitude/model/lorentz_structure.hpp"
#include "kaon/core/text/text.hpp"
#include "kaon/events/script/command_lines.hpp"

namespace kaon::detail::events {
namespace {

using nlohmann::json;

constexpr const char* grid_format = "kaon grid";
constexpr int grid_version = 1;

/// The settings that leave the integrand alone, or whose outcome is compared in their place.
constexpr std::string_view free_settings =
    "nevents iseed gseed python_seed run_tag gridpack event_norm lhe_version time_of_flight use_syst "
    "systematics_program systematics_arguments sys_scalefact sys_alpsfact sys_pdf reweight_pdf pdlabel pdlabel1 "
    "pdlabel2 lhaid";

std::uint64_t checksum_of(std::string_view bytes) {
  return crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
}

/// Machines may differ in the last digits of what they compute.
std::string rounded(const std::vector<double>& numbers) { return fmt::format("{:.7g}", fmt::join(numbers, " ")); }

/// A part that is only rounding beside the other counts as zero, since machines differ in it.
void append_complex(std::complex<double> value, std::vector<double>& numbers) {
  for (const double part : {value.real(), value.imag()})
    numbers.push_back(std::abs(part) > 1e-10 * std::abs(value) ? part : 0);
}

void append_coefficients(const amplitude::LorentzStructure& structure, std::vector<double>& numbers) {
  for (const auto& [term, coefficient] : structure.terms) append_complex(coefficient, numbers);
}

/// Of every number in the Feynman rules that a card can change. A general vertex has its coupling in its structure.
std::uint64_t model_checksum(const Model& model) {
  std::vector<double> numbers;
  for (const Particle& particle : model.particles) {
    numbers.insert(numbers.end(), {particle.signed_mass(), particle.width});
    if (!particle.propagator) continue;
    append_coefficients(particle.propagator->numerator, numbers);
    append_coefficients(particle.propagator->denominator, numbers);
  }
  for (const Vertex& vertex : model.vertices) {
    for (const Vertex::Part& part : vertex.parts)
      numbers.insert(numbers.end(), part.couplings.begin(), part.couplings.end());
    if (vertex.phase != 1.0) append_complex(vertex.phase, numbers);
    if (vertex.structure) append_coefficients(*vertex.structure, numbers);
  }
  return checksum_of(rounded(numbers));
}

/// All that the integrand depends on, under the names by which a refusal calls it.
json conditions_of(const RunSetup& setup) {
  json conditions;
  const std::string settings = setup.run_card.resolved_text();
  for (const std::string_view line : lines_of(settings)) {
    const std::string_view key = line.substr(line.rfind(' ') + 1);
    if (!is_among(key, free_settings))
      conditions[fmt::format("value of {}", key)] = trimmed(line.substr(0, line.rfind('=')));
  }
  std::string subprocesses;
  std::vector<double> factors, couplings;
  for (const SubprocessGroup& group : setup.groups) {
    for (const Subprocess& subprocess : group.subprocesses) subprocesses += subprocess.name + ";";
    factors.push_back(group.factor);
  }
  for (const CouplingKnot& knot : setup.coupling.knots) couplings.push_back(knot.value);
  conditions["process"] = setup.process;
  conditions["set of subprocesses"] = checksum_of(subprocesses);
  conditions["set of branching ratios or polarisations"] = checksum_of(rounded(factors));
  conditions["model or parameter card"] = model_checksum(setup.groups[0].process.model());
  conditions["energy"] = rounded({setup.beams.energy[0], setup.beams.energy[1]});
  conditions["scale"] = rounded({setup.scales.renormalisation, setup.scales.factorisation[0],
                                 setup.scales.factorisation[1], static_cast<double>(setup.scales.dynamic)});
  conditions["strong coupling"] = checksum_of(rounded(couplings));
  conditions["PDF"] = setup.pdf ? checksum_of(rounded(setup.pdf->values)) : 0;
  return conditions;
}

void require_same_conditions(const json& saved, const std::string& name, const RunSetup& setup) {
  const json own = conditions_of(setup);
  std::vector<std::string> differences;
  for (const json* one : {&own, &saved}) {
    for (const auto& [key, value] : one->items()) {
      if (one == &own ? saved.value(key, json()) != value : !own.contains(key)) differences.push_back(key);
    }
  }
  if (!differences.empty())
    fail("the grid {} belongs to other cards: it has another {}", name,
         fmt::join(differences.begin(), differences.begin() + std::min<std::ptrdiff_t>(std::ssize(differences), 4),
                   ", another "));
}

std::vector<Probability> probabilities_of(const std::vector<double>& values, const Channels& channels,
                                          const std::string& name) {
  if (std::ssize(values) != channels.alternatives()) fail("the grid {} has other channels than this run", name);
  std::vector<Probability> probabilities;
  for (const AdaptiveChoice& choice : channels.choices) {
    double before = 0;
    for (int index = choice.first; index < choice.first + choice.size; before += values[index++])
      probabilities.push_back({values[index], before});
  }
  return probabilities;
}

}  // namespace

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(WeightTotals, points, nonzero, nonfinite, sum, magnitude, squares, typical,
                                   histogram)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ElementGuess, parameters, ceiling, least_survival)

std::string SavedGrid::text(const RunSetup& setup) const {
  json found{{"adaptation_points", integral.adaptation_points},
             {"converged", integral.ending == Integral::Ending::converged},
             {"warnings", integral.warnings},
             {"totals", totals},
             {"guesses", guesses}};
  for (const std::vector<Probability>& group : probabilities) {
    json& values = found["probabilities"].emplace_back();
    for (const Probability& probability : group) values.push_back(probability.value);
  }
  const auto dumped = [](const json& value) { return value.dump(-1, ' ', false, json::error_handler_t::replace); };
  return dumped({{"format", grid_format},
                 {"version", grid_version},
                 {"conditions", conditions_of(setup)},
                 {"found", found},
                 {"checksum", checksum_of(dumped(found))}}) +
         "\n";
}

SavedGrid SavedGrid::parse(const std::string& text, const std::string& name, const RunSetup& setup) try {
  const auto is_shallow = [&](int depth, json::parse_event_t, json&) {
    if (depth > 8) fail("{} is no grid of Kaon's; make one with --save-grid", name);
    return true;
  };
  const json file = json::parse(text, is_shallow, /*allow_exceptions=*/false);
  if (!file.is_object() || file.value("format", "") != grid_format)
    fail("{} is no grid of Kaon's, or is cut short; make one with --save-grid", name);
  if (file.at("version") != grid_version) fail("the grid {} is from a later release of Kaon", name);
  const json& found = file.at("found");
  if (file.at("checksum") != checksum_of(found.dump())) fail("the grid {} is damaged: its checksum is wrong", name);
  require_same_conditions(file.at("conditions"), name, setup);
  SavedGrid grid{.totals = found.at("totals"),
                 .guesses = found.value("guesses", std::vector<ElementGuess>(setup.groups.size()))};
  for (std::size_t group = 0; group < setup.groups.size(); ++group)
    grid.probabilities.push_back(
        probabilities_of(found.at("probabilities").at(group), Channels(setup.groups[group], setup.beams), name));
  const auto is_whole = [](const WeightTotals& totals) { return totals.histogram.size() == weight_bins; };
  if (grid.totals.size() != setup.groups.size() || grid.guesses.size() != setup.groups.size() ||
      !std::ranges::all_of(grid.totals, is_whole))
    fail("the grid {} is damaged", name);
  grid.integral = integral_of(grid.totals);
  grid.integral.ending = found.at("converged") ? Integral::Ending::converged : Integral::Ending::unreachable;
  grid.integral.adaptation_points = found.at("adaptation_points");
  grid.integral.warnings = found.at("warnings");
  return grid;
} catch (const json::exception& error) {
  fail("the grid {} is damaged: {}", name, error.what());
}

}  // namespace kaon::detail::events
