#pragma once

#include <algorithm>
#include <cctype>
#include <map>
#include <set>
#include <string>

#include "kaon/bindings/petsc/petsc_calls.hpp"
#include "kaon/core/text/text.hpp"

namespace kaon::detail::petsc {

/// What the plug-in tells a person, on the first rank's standard error.
class Messages {
 public:
  explicit Messages(MPI_Comm ranks) : ranks_(ranks) {}

  /// For the cause of a failure, which is never left out.
  void explain(std::string_view text) const {
    check(PetscFPrintf(ranks_, PETSC_STDERR, "Kaon: %s\n", std::string(text).c_str()));
  }

  /// Takes a warning on each line. So that a long run is not flooded, none is repeated, and only the first few of those
  /// come that differ in nothing but their numbers.
  void warn(const std::string& lines) {
    constexpr std::size_t most_alike = 5;
    for (const std::string_view line : lines_of(lines)) {
      std::string words(line);
      std::erase_if(words, [](unsigned char letter) { return std::isalpha(letter) == 0; });
      std::set<std::string>& alike = said_[words];
      if (line.empty() || alike.size() == most_alike || !alike.emplace(line).second) continue;
      explain(fmt::format("{}{}", line, alike.size() == most_alike ? " (Further ones like this are left out.)" : ""));
    }
  }

 private:
  MPI_Comm ranks_;
  std::map<std::string, std::set<std::string>> said_;
};

}  // namespace kaon::detail::petsc
