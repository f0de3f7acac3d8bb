#include <optional>
#include <thread>

#include "kaon/core/context.hpp"
#include "kaon/core/run_files.hpp"
#include "kaon/core/runtime.hpp"
#include "run_command.hpp"
#include "signals.hpp"

namespace kaon::detail::cli {
namespace {

ExitStatus run_and_print(Command& command, const CommonOptions& options) {
  Context context;
  Report report(context.communicator().is_root());
  RunFiles files(context.communicator());
  if (options.json) files.will_print("--json");
  const ExitStatus status = run_command(command, options, context, files, report);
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
    return run_and_print(*invocation.command, invocation.options);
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
