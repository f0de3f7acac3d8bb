#pragma once

#include "kaon/events/generator.hpp"
#include "progress.hpp"
#include "report.hpp"

namespace kaon::detail::cli {

void report_setup(const RunSetup& setup, Report& report);
void report_subprocesses(const RunSetup& setup, Report& report);
void report_weights(const std::vector<WeightLabel>& labels, Report& report);
void report_integral(const RunSetup& setup, const Integral& integral, Report& report);
void report_events(const StreamTotals& totals, const std::string& path, Report& report);

void show_status(const RunSetup& setup, const GeneratorStatus& status, Progress& progress);

}  // namespace kaon::detail::cli
