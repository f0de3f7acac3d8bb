#pragma once

#include <memory>

#include "arguments.hpp"
#include "caller.hpp"
#include "report.hpp"

namespace kaon {
class Context;
class RunFiles;
}  // namespace kaon

namespace kaon::detail::cli {

enum ExitStatus { done = 0, missed_tolerance = 1, bad_input = 2 };

class Command {
 public:
  virtual ~Command() = default;

  virtual std::string name() const = 0;
  virtual std::string description() const = 0;
  virtual void declare(Arguments& arguments) = 0;
  /// Names the outputs, and inputs that are only opened after some work. Runs on every rank, before run().
  virtual void plan(RunFiles&) {}
  /// Runs on every rank; the root's report is printed.
  virtual ExitStatus run(Context& context, Report& report) = 0;

  Caller caller;
};

std::unique_ptr<Command> make_solve_command();
std::unique_ptr<Command> make_matrix_command();
std::unique_ptr<Command> make_pde_command();
std::unique_ptr<Command> make_model_command();
std::unique_ptr<Command> make_me_command();
std::unique_ptr<Command> make_generate_command();
std::unique_ptr<Command> make_run_command();
std::unique_ptr<Command> make_pdf_command();
std::unique_ptr<Command> make_codegen_command();
std::unique_ptr<Command> make_bench_command();
std::unique_ptr<Command> make_library_command();
std::unique_ptr<Command> make_info_command();

}  // namespace kaon::detail::cli
