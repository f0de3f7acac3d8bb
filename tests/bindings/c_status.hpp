#pragma once

#include <gtest/gtest.h>

#include <string>

#include "kaon/bindings/kaon.h"

namespace kaon::detail {

inline testing::AssertionResult is_refused(int status, const std::string& text) {
  if (status == KAON_BAD_INPUT && std::string(kaon_message()).find(text) != std::string::npos)
    return testing::AssertionSuccess();
  return testing::AssertionFailure() << "status " << status << ": " << kaon_message();
}

inline testing::AssertionResult succeeds(int status) {
  if (status == KAON_SUCCESS) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "status " << status << ": " << kaon_message();
}

}  // namespace kaon::detail
