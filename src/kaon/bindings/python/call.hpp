#pragma once

// What passes between the module, which knows Python but not Kokkos, and the work, which knows Kokkos but not Python.

#include <atomic>
#include <cstddef>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "report.hpp"

namespace kaon::detail::python {

/// The elements of a caller's array, without gaps.
template <class T>
struct Array {
  T* data = nullptr;
  std::size_t size = 0;
  /// The number of the GPU that holds it, or -1 for the host.
  int gpu = -1;
  /// Letting go of the last copy takes the interpreter's lock, so nothing that outlives a call may keep one.
  std::shared_ptr<void> owner;

  Array part(std::size_t first, std::size_t count) const { return {data + first, count, gpu}; }
};

/// What lives on the worker from one call to the next, such as a solver.
class Resident {
 public:
  virtual ~Resident() = default;
};

/// Python's share in a Resident. Any thread may drop it at any time.
struct Handle {
  std::shared_ptr<Resident> resident;

  template <class T>
  T& as() const {
    return dynamic_cast<T&>(*resident);
  }
};

/// The results of one call. Every piece of work takes it as its first argument.
struct Call {
  /// Set from another thread once no one waits for the results.
  std::atomic<bool> is_given_up = false;
  cli::Report report{false};
  /// Takes the place of `report`, unless it is empty.
  std::string json;
  std::map<std::string, std::vector<double>> arrays;
  Handle made;
};

}  // namespace kaon::detail::python
