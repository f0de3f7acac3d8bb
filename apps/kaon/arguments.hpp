#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <utility>
#include <vector>

namespace CLI {
class App;
}

namespace kaon::detail::cli {

/// Declares one command's arguments. It keeps CLI11, which is slow to compile, in one source file.
class Arguments {
 public:
  explicit Arguments(CLI::App& command, std::string line = "") : command_(command), line_(std::move(line)) {}

  /// The whole command, quoted as a shell would take it.
  const std::string& command_line() const { return line_; }

  void positional(const std::string& name, std::string& value, const std::string& help);
  void flag(const std::string& name, bool& value, const std::string& help);

  /// `placeholder` stands for the value in the help. What a variable holds beforehand is its default.
  void option(const std::string& name, const std::string& placeholder, std::string& value, const std::string& help);

  /// An option that may be given many times, or any number of positional arguments.
  void repeated(const std::string& name, const std::string& placeholder, std::vector<std::string>& values,
                const std::string& help);

  /// A finite number that is not negative.
  void number(const std::string& name, double& value, const std::string& help);
  /// A whole number within bounds, which may be written like 1e6.
  void count(const std::string& name, std::int64_t& value, std::int64_t least, std::int64_t most,
             const std::string& help);

  void require(const std::string& name);
  void needs(const std::string& name, const std::string& other);
  void excludes(const std::string& name, const std::vector<std::string>& others);

 private:
  CLI::App& command_;
  std::string line_;
};

struct CommonOptions {
  bool json = false;
  bool profile = false;
  /// 0 for the default.
  std::int64_t threads = 0;
  std::vector<std::string> schedules;
};

class Command;

struct Invocation {
  /// Null if only `text`, the help or the version, was asked for.
  Command* command = nullptr;
  CommonOptions options;
  std::string text;
};

/// Refuses bad usage with an Error.
Invocation parse_command_line(int argc, const char* const* argv, const std::vector<std::unique_ptr<Command>>& commands);

}  // namespace kaon::detail::cli
