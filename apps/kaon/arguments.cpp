#include "arguments.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <CLI/CLI.hpp>
#include <cmath>

#include "command.hpp"
#include "kaon/core/config.hpp"
#include "kaon/core/text/text.hpp"

namespace kaon::detail::cli {
namespace {

void declare_common(CLI::App& command, CommonOptions& options) {
  Arguments arguments(command);
  arguments.flag("--json", options.json, "Print one JSON object instead of the summary");
  arguments.count("--threads", options.threads, 1, 4096, "Threads for each rank (default: its share of the cores)");
  arguments.flag("--profile", options.profile, "Report time, calls and bytes by kernel, copy and MPI wait");
  arguments.repeated("--schedule", "LABEL:KEY=VALUE", options.schedules,
                     "Set team, vector, chunk or overlap for a kernel");
}

std::string shell_word(std::string_view word) {
  const auto is_plain = [](unsigned char character) {
    return std::isalnum(character) != 0 || std::string_view("+-_./=:,").find(character) != std::string_view::npos;
  };
  if (!word.empty() && std::ranges::all_of(word, is_plain)) return std::string(word);
  std::string quoted = "'";
  for (const char character : word) quoted += character == '\'' ? "'\\''" : std::string(1, character);
  return quoted + "'";
}

void refuse_extras(const CLI::App& app) {
  const std::vector<std::string> extras = app.remaining();
  if (extras.empty()) return;
  std::vector<std::string> choices;
  for (const CLI::App* command : app.get_subcommands({})) choices.push_back(command->get_name());
  if (!choices.empty()) fail("unknown command {}; the commands are {}", quote(extras[0]), fmt::join(choices, ", "));
  for (const CLI::Option* option : app.get_options()) {
    if (option->nonpositional()) choices.push_back(option->get_name());
  }
  if (!extras[0].starts_with('-')) {
    fail("unexpected argument {}; {}put quotes round a process or a name with spaces", quote(extras[0]),
         std::ranges::count(choices, "--rhs") > 0 ? "give a right-hand side with --rhs, and " : "");
  }
  fail("unknown option {}; kaon {} takes {}", quote(extras[0]), app.get_name(), fmt::join(choices, ", "));
}

}  // namespace

void Arguments::positional(const std::string& name, std::string& value, const std::string& help) {
  command_.add_option(name, value, help)->required()->type_name("");
}

void Arguments::flag(const std::string& name, bool& value, const std::string& help) {
  command_.add_flag(name, value, help);
}

void Arguments::option(const std::string& name, const std::string& placeholder, std::string& value,
                       const std::string& help) {
  const auto store = [name, &value](const std::string& text) {
    if (text.empty()) fail("{} needs a value that is not empty", name);
    value = text;
  };
  command_.add_option_function<std::string>(name, store, help)->type_name(placeholder)->default_str(value);
}

void Arguments::repeated(const std::string& name, const std::string& placeholder, std::vector<std::string>& values,
                         const std::string& help) {
  command_.add_option(name, values, help)->type_name(placeholder)->allow_extra_args(!name.starts_with('-'));
}

void Arguments::number(const std::string& name, double& value, const std::string& help) {
  const auto store = [name, &value](const std::string& text) {
    value = parse_real(text).value_or(-1);
    if (!std::isfinite(value) || value < 0)
      fail("{} takes a finite number that is not negative, not {}", name, quote(text));
  };
  command_.add_option_function<std::string>(name, store, help)
      ->type_name("X")
      ->default_str(value > 0 ? fmt::format("{}", value) : "");
}

void Arguments::count(const std::string& name, std::int64_t& value, std::int64_t least, std::int64_t most,
                      const std::string& help) {
  const auto store = [=, &value](const std::string& text) {
    const double real = parse_real(text).value_or(-1);
    value = parse_integer(text).value_or(
        real == std::floor(real) && std::abs(real) < 1e18 ? static_cast<std::int64_t>(real) : -1);
    if (value < least || value > most)
      fail("{} takes a whole number from {} to {}, not {}", name, least, most, quote(text));
  };
  command_.add_option_function<std::string>(name, store, help)
      ->type_name("N")
      ->default_str(value > 0 ? std::to_string(value) : "");
}

void Arguments::require(const std::string& name) { command_.get_option(name)->required(); }

void Arguments::needs(const std::string& name, const std::string& other) { command_.get_option(name)->needs(other); }

void Arguments::excludes(const std::string& name, const std::vector<std::string>& others) {
  for (const std::string& other : others) command_.get_option(name)->excludes(other);
}

Invocation parse_command_line(int argc, const char* const* argv,
                              const std::vector<std::unique_ptr<Command>>& commands) {
  Invocation invocation;
  CLI::App app("Sparse solvers, tree-level matrix elements and events, on vector units, threads, ranks and GPUs",
               "kaon");
  app.set_version_flag("--version", "kaon " KAON_VERSION);
  app.require_subcommand(0, 1)->allow_extras();
  std::string line = "kaon";
  for (int index = 1; index < argc; ++index) line += ' ' + shell_word(argv[index]);
  for (const auto& command : commands) {
    CLI::App& subcommand = *app.add_subcommand(command->name(), command->description());
    Arguments arguments(subcommand, line);
    command->declare(arguments);
    declare_common(subcommand, invocation.options);
    subcommand.callback([&invocation, chosen = command.get()] { invocation.command = chosen; });
  }
  try {
    app.parse(argc, argv);
  } catch (const CLI::CallForVersion& version) {
    return {.text = fmt::format("{}\n", version.what())};
  } catch (const CLI::CallForHelp&) {
    return {.text = app.help()};
  } catch (const CLI::ParseError& error) {
    fail("{}; see --help", error.what());
  }
  refuse_extras(app);
  for (const CLI::App* command : app.get_subcommands()) refuse_extras(*command);
  if (invocation.command == nullptr) fail("no command was given; see kaon --help");
  return invocation;
}

}  // namespace kaon::detail::cli
