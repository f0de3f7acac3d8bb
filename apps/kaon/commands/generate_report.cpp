#include "generate_report.hpp"

#include <algorithm>
#include <numeric>

namespace kaon::detail::cli {
namespace {

constexpr std::size_t most_groups_shown = 8;

std::string_view unit_of(const RunSetup& setup) { return setup.is_decay ? "GeV" : "pb"; }

std::string scale_text(const events::Scales& scales, double fixed) {
  constexpr std::string_view names[] = {"the sum of transverse energies", "the sum of transverse masses",
                                        "half the sum of transverse masses", "the partons' energy"};
  if (fixed > 0) return fmt::format("{:g} GeV", fixed);
  return fmt::format("{}{}", scales.dynamic_factor != 1 ? fmt::format("{:g} times ", scales.dynamic_factor) : "",
                     scales.dynamic == events::DynamicScale::clustering ? "the scale of MadEvent's clustering"
                                                                        : names[static_cast<int>(scales.dynamic) - 1]);
}

std::string duration_text(double seconds) {
  if (seconds < 100) return fmt::format("{:.0f} s", std::ceil(seconds));
  return seconds < 6000 ? fmt::format("{:.0f} min", seconds / 60) : fmt::format("{:.3g} h", seconds / 3600);
}

void report_groups(const RunSetup& setup, const Integral& integral, Report& report) {
  std::vector<std::size_t> order(setup.groups.size());
  std::iota(order.begin(), order.end(), 0);
  const auto estimate_of = [&](std::size_t group) { return integral.groups[group]; };
  std::ranges::stable_sort(order, {}, [&](std::size_t group) { return -std::abs(estimate_of(group).value); });
  for (std::size_t place = 0; place < order.size(); ++place) {
    const events::SubprocessGroup& group = setup.groups[order[place]];
    const PartialIntegral estimate = estimate_of(order[place]);
    const std::string entry = fmt::format("groups/{}/", place);
    report.set(entry + "process", group.process.name());
    report.set(entry + "subprocesses", group.subprocesses.size());
    report.set(entry + "value", estimate.value);
    report.set(entry + "error", estimate.error);
    if (order.size() == 1 || place >= most_groups_shown) continue;
    report.line("  {:>12.5g} +- {:<9.2g} {}{}", estimate.value, estimate.error, group.process.name(),
                group.subprocesses.size() > 1 ? fmt::format(" and {} like it", group.subprocesses.size() - 1) : "");
  }
  if (order.size() > most_groups_shown) report.line("  and {} smaller groups", order.size() - most_groups_shown);
}

void report_cuts(const std::vector<CutSetting>& cuts, Report& report) {
  report.set_object("cuts");
  for (const CutSetting& cut : cuts) {
    if (cut.pdg != 0) report.set_object("cuts/" + cut.name);
  }
  for (const CutSetting& cut : cuts) {
    report.set("cuts/" + cut.name + (cut.pdg != 0 ? fmt::format("/{}", cut.pdg) : ""), cut.value);
  }
  report.line("Cuts: {}", events::cuts_text(cuts));
}

}  // namespace

void report_setup(const RunSetup& setup, Report& report) {
  std::size_t subprocesses = 0;
  for (const events::SubprocessGroup& group : setup.groups) subprocesses += group.subprocesses.size();
  report.set("process", setup.process);
  report.set("sqrt_s", std::sqrt(setup.beams.s));
  report.set("seed", setup.seed);
  report.set("subprocesses", subprocesses);
  report.line("{} at {:g} GeV, seed {}{}", setup.process, std::sqrt(setup.beams.s), setup.seed,
              subprocesses > 1 ? fmt::format(": {} subprocesses, {} matrix element{}", subprocesses,
                                             setup.groups.size(), setup.groups.size() > 1 ? "s" : "")
                               : "");
  const std::string renormalisation = scale_text(setup.scales, setup.scales.renormalisation);
  if (setup.coupling.knots.size() == 1) {
    report.line("alpha_s is {:g}", setup.coupling.knots[0].value);
  } else {
    report.line("alpha_s is taken at {}", renormalisation);
  }
  if (setup.pdf) {
    report.set("pdf", setup.pdf->path);
    const std::string first = scale_text(setup.scales, setup.scales.factorisation[setup.beams.hadron[0] != 0 ? 0 : 1]);
    const std::string second = scale_text(setup.scales, setup.scales.factorisation[setup.beams.hadron[1] != 0 ? 1 : 0]);
    report.line("PDF {} is taken at {}{}", setup.pdf->path, first, first != second ? " and " + second : "");
  }
  report_cuts(setup.cuts, report);
}

void report_subprocesses(const RunSetup& setup, Report& report) {
  for (std::size_t place = 0; place < setup.groups.size(); ++place) {
    const events::SubprocessGroup& group = setup.groups[place];
    report.set(fmt::format("groups/{}/process", place), group.process.name());
    report.set(fmt::format("groups/{}/subprocesses", place), group.subprocesses.size());
    for (const events::Subprocess& subprocess : group.subprocesses)
      report.line("  {} @{}{}", subprocess.name, group.number, subprocess.is_mirrored ? ", from the other beams" : "");
  }
}

void report_weights(const std::vector<WeightLabel>& labels, Report& report) {
  report.set("weights", labels.size());
  for (std::size_t place = 0; place < labels.size(); ++place) {
    const std::string entry = fmt::format("weight_labels/{}/", place);
    report.set(entry + "id", labels[place].id);
    report.set(entry + "group", labels[place].group);
    report.set(entry + "description", labels[place].description);
  }
  if (!labels.empty()) report.line("Each event has {} further weights", labels.size());
}

void report_integral(const RunSetup& setup, const Integral& integral, Report& report) {
  report.set("cross_section_pb", setup.is_decay ? NAN : integral.value);
  report.set("error_pb", setup.is_decay ? NAN : integral.error);
  if (setup.is_decay) {
    report.set("width_gev", integral.value);
    report.set("error_gev", integral.error);
  }
  report.set("converged", integral.ending == Integral::Ending::converged);
  report.set("points", integral.points);
  report.set("adaptation_points", integral.adaptation_points);
  report.set("nonfinite", integral.nonfinite);
  report.set("events", 0);
  report.set("unweighting_efficiency", integral.efficiency);
  report.line("{} {:.6g} +- {:.2g} {}, from {} points", setup.is_decay ? "Partial width" : "Cross section",
              integral.value, integral.error, unit_of(setup), integral.points);
  report_groups(setup, integral, report);
  // The warnings start with the set-up's notices, which have been reported already.
  for (std::size_t index = setup.notices.size(); index < integral.warnings.size(); ++index) {
    report.warn(integral.warnings[index]);
  }
}

void report_events(const StreamTotals& totals, const std::string& path, Report& report) {
  const auto events = static_cast<double>(totals.events);
  report.set("events", totals.events);
  if (totals.interrupted && totals.events == 0) return report.line("Made no events, so {} is left as it was", path);
  report.line("Wrote {} events to {}", totals.events, path);
  if (totals.events == 0) return;
  const double efficiency = events / static_cast<double>(totals.points);
  const double overweight = static_cast<double>(totals.overweight) / events;
  const double excess = totals.excess / (events + totals.excess);
  report.set("unweighting_efficiency", efficiency);
  report.set("overweight_fraction", overweight);
  report.set("overweight_excess", excess);
  report.set("largest_weight_ratio", totals.largest_weight);
  report.set("negative_events", totals.negative);
  report.line("Unweighting kept {:.3g}% of the points; {:.2g}% of the events are overweight{}", 100 * efficiency,
              100 * overweight,
              totals.overweight == 0 ? ""
                                     : fmt::format(", by {:.2g}% of the total and at most {:.3g} times", 100 * excess,
                                                   totals.largest_weight));
  if (totals.negative > 0)
    report.line("{} events have a negative weight, from an interference or a negative parton density", totals.negative);
}

void show_status(const RunSetup& setup, const GeneratorStatus& status, Progress& progress) {
  using Stage = GeneratorStatus::Stage;
  const std::string stage = status.stage == Stage::adapting ? "adapting"
                            : status.stage == Stage::integrating
                                ? "integrating"
                                : fmt::format("{} of {} events", status.events, setup.events);
  progress.show("{:.6g} +- {:.2g} {}; {}{}", status.value, status.error, unit_of(setup), stage,
                status.seconds_left > 0 ? fmt::format("; about {} left", duration_text(status.seconds_left)) : "");
}

}  // namespace kaon::detail::cli
