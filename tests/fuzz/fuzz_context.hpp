#pragma once

#include <sys/resource.h>

#include "fuzz.hpp"
#include "kaon/core/context.hpp"
#include "kaon/core/runtime.hpp"

namespace kaon::fuzz {

/// One rank and one thread, which believe that they have 50 MB, so that large sizes are refused instead of tried.
inline Context& small_context() {
  static Context* context = [] {
    new Runtime(1);
    // The sanitizers need far more address space, so the limit stands only while the context reads it.
    rlimit usual{};
    getrlimit(RLIMIT_AS, &usual);
    const rlimit small{50'000'000, usual.rlim_max};
    setrlimit(RLIMIT_AS, &small);
    auto* made = new Context;
    setrlimit(RLIMIT_AS, &usual);
    return made;
  }();
  return *context;
}

}  // namespace kaon::fuzz
