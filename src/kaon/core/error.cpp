#include "kaon/core/error.hpp"

#include <new>

namespace kaon {

std::string describe(const std::exception& exception) {
  if (dynamic_cast<const std::bad_alloc*>(&exception) != nullptr) return "out of memory";
  return exception.what();
}

}  // namespace kaon
