#include <optional>
#include <thread>

#include "command.hpp"
#include "kaon/core/context.hpp"
#include "kaon/core/run_files.hpp"
#include "kaon/core/runtime.hpp"
#include "kaon/core/startup/placement.hpp"
#include "kaon/core/text/text.hpp"
#include "signals.hpp"

namespace kaon::detail::cli {
namespace {

void report_profile(Context& context, Report& report) {
  report.line("\n{:<36} {:<9} {:>9} {:>10} {:>11} {:>8}", "label", "kind", "calls", "seconds", "MB", "GB/s");
  int index = 0;
  for (const auto& [label, cost] : context.profile().over_ranks(context.communicator())) {
    const std::string entry = fmt::format("profile/{}/", index++);
    report.set(entry + "label", label);
    report.set(entry + "kind", name_of(cost.activity));
    report.set(entry + "calls", cost.calls);
    report.set(entry + "seconds", cost.seconds);
    report.set(entry + "bytes", cost.bytes);
    report.line("{:<36} {:<9} {:>9} {:>10.4f} {:>11.2f} {:>8.1f}", label, name_of(cost.activity), cost.calls,
                cost.seconds, cost.bytes / 1e6, cost.seconds > 0 ? cost.bytes / cost.seconds / 1e9 : 0);
  }
}

/// Each count is the largest of any rank.
void report_traffic(const Communicator& ranks, bool in_summary, Report& report) {
  const Traffic own = ranks.traffic();
  const Traffic most{ranks.max(own.messages), ranks.max(own.bytes), ranks.max(own.reductions)};
  report.set("traffic/messages", most.messages);
  report.set("traffic/bytes", most.bytes);
  report.set("traffic/reductions", most.reductions);
  if (!in_summary || ranks.size() == 1) return;
  report.line("\nA rank sent at most {} messages and {:.2f} MB, and joined {} reductions.", most.messages,
              static_cast<double>(most.bytes) / 1e6, most.reductions);
}

void warn_of_doubtful_settings(Context& context, const CommonOptions& options, Report& report) {
  for (const std::string& label : context.schedules().unused_labels()) {
    report.warn(fmt::format("no kernel took the schedule for {}; --profile lists the labels", quote(label)));
  }
  const auto cores = std::ssize(allowed_cores());
  if (options.threads > 1 && options.threads != backend::task_threads()) {
    report.warn(fmt::format("--threads has no effect on the {} back end", KAON_BACKEND_NAME));
  } else if (options.threads > cores) {
    report.warn(fmt::format("{} threads share {} core{}; under mpirun, add --bind-to none or --map-by slot:PE={}",
                            options.threads, cores, cores == 1 ? "" : "s", options.threads));
  }
}

ExitStatus run_command(Command& command, const CommonOptions& options) {
  const Stopwatch total;
  Context context;
  context.profile().time_kernels(options.profile);
  for (const std::string& setting : options.schedules) context.schedules().set(setting);

  Report report(context.communicator().is_root());
  report.set("version", KAON_VERSION);
  report.set("backend", KAON_BACKEND_NAME);
  report.set("ranks", context.communicator().size());
  report.set("threads", backend::host_threads());
  RunFiles files(context.communicator());
  if (options.json) files.will_print("--json");
  command.plan(files);
  const ExitStatus status = command.run(context, report);
  report.set("seconds/total", context.wall_seconds(total));
  report.set("peak_mib", context.communicator().sum(peak_resident_bytes()) / (1 << 20));
  report_traffic(context.communicator(), options.profile, report);
  if (options.profile) report_profile(context, report);
  warn_of_doubtful_settings(context, options, report);
  // The summary must not end up in a file's data.
  context.communicator().agree([&] { report.print(options.json, files.writes_standard_output() ? stderr : stdout); });
  return status;
}

/// The library's errors reach all ranks. Anything else may have struck this rank alone while the others wait for it,
/// so a rank that finds itself alone for long ends them all. Lower ranks give up first, to leave one message.
void report_failure(const Communicator& ranks, const std::string& message) {
  const double patience = 10 + 2.0 * std::min(ranks.rank(), 30);
  MPI_Request meeting = MPI_REQUEST_NULL;
  MPI_Ibarrier(ranks.handle(), &meeting);
  int together = 0;
  for (const Stopwatch waited; together == 0 && waited.seconds() < patience;) {
    MPI_Test(&meeting, &together, MPI_STATUS_IGNORE);
    std::this_thread::sleep_for(std::chrono::microseconds(200));
  }
  if (together == 0 || ranks.is_root()) std::fputs(fmt::format("kaon: {}\n", message).c_str(), stderr);
  if (together == 0) MPI_Abort(MPI_COMM_WORLD, bad_input);
}

ExitStatus run(int argc, char** argv) {
  const Communicator ranks(MPI_COMM_WORLD);
  clean_up_on_signals(ranks);
  std::optional<Runtime> runtime;
  try {
    std::vector<std::unique_ptr<Command>> commands;
    for (const auto make : {make_solve_command, make_matrix_command, make_pde_command, make_me_command,
                            make_generate_command, make_run_command, make_model_command, make_pdf_command,
                            make_codegen_command, make_library_command, make_bench_command, make_info_command}) {
      commands.push_back(make());
    }
    const Invocation invocation = parse_command_line(argc, argv, commands);
    if (invocation.command == nullptr) {
      if (ranks.is_root()) fmt::print("{}", invocation.text);
      return done;
    }
    const auto threads = static_cast<int>(invocation.options.threads);
    runtime.emplace(threads > 0 ? std::optional(threads) : std::nullopt);
    return run_command(*invocation.command, invocation.options);
  } catch (const std::exception& exception) {
    report_failure(ranks, describe(exception));
    return bad_input;
  }
}

}  // namespace
}  // namespace kaon::detail::cli

int main(int argc, char** argv) {
  kaon::start_mpi();
  const int status = kaon::detail::cli::run(argc, argv);
  MPI_Finalize();
  return status;
}
