#pragma once

#include <string>

#include "kaon/core/communicator.hpp"

namespace kaon::detail {

/// Runs `work` on the root alone, and gives every rank the text that it returns, or throws its error on all.
/// Collective.
template <class Work>
std::string text_from_root(const Communicator& ranks, const Work& work) {
  std::string text;
  ranks.agree([&] {
    if (ranks.is_root()) text = work();
  });
  ranks.broadcast(text);
  return text;
}

}  // namespace kaon::detail
