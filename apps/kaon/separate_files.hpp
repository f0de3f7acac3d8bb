#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "kaon/core/communicator.hpp"

namespace kaon::cli {

/// Refuses an output that would replace another, or one of the inputs. Empty names are passed over. Collective.
inline void require_separate_files(const Communicator& ranks, const std::vector<std::string>& outputs,
                                   std::vector<std::string> inputs) {
  namespace fs = std::filesystem;
  ranks.agree([&] {
    std::error_code ignored;
    const auto resolved = [&](const std::string& path) {
      return fs::weakly_canonical(fs::absolute(path, ignored), ignored);
    };
    std::erase_if(inputs, [&](const std::string& path) { return !fs::exists(path, ignored); });
    for (const std::string& output : outputs) {
      const bool is_device = fs::exists(output, ignored) && !fs::is_regular_file(output, ignored);
      if (!ranks.is_root() || output.empty() || is_device || resolved(output).empty()) continue;
      for (const std::string& other : inputs) {
        if (resolved(other) == resolved(output))
          fail("{} is named twice, and writing it would lose the other's data", output);
      }
      inputs.push_back(output);
    }
  });
}

}  // namespace kaon::cli
