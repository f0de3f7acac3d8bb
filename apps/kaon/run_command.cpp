#include "run_command.hpp"

#include "kaon/core/context.hpp"
#include "kaon/core/run_files.hpp"
#include "kaon/core/startup/placement.hpp"
#include "kaon/core/text/text.hpp"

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

}  // namespace

ExitStatus run_command(Command& command, const CommonOptions& options, Context& context, RunFiles& files,
                       Report& report) {
  const Stopwatch total;
  context.profile().time_kernels(options.profile);
  for (const std::string& setting : options.schedules) context.schedules().set(setting);

  report.set("version", KAON_VERSION);
  report.set("backend", KAON_BACKEND_NAME);
  report.set("ranks", context.communicator().size());
  report.set("threads", backend::host_threads());
  command.plan(files);
  const ExitStatus status = command.run(context, report);
  report.set("seconds/total", context.wall_seconds(total));
  report.set("peak_mib", context.communicator().sum(peak_resident_bytes()) / (1 << 20));
  report_traffic(context.communicator(), options.profile, report);
  if (options.profile) report_profile(context, report);
  warn_of_doubtful_settings(context, options, report);
  return status;
}

}  // namespace kaon::detail::cli
