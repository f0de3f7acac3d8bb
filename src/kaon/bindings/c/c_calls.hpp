#pragma once

// What all functions of the C interface share.

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "kaon/bindings/kaon.h"
#include "kaon/core/communicator.hpp"

namespace kaon::detail::c_calls {

/// Ends a call with KAON_NOT_CONVERGED.
class NotConverged : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Runs `work`, and turns whatever it throws into a status and a message.
int status_of(const std::function<void()>& work) noexcept;

/// Sets what kaon_warnings() gives after this call.
void warn(const std::vector<std::string>& sentences);

/// Starts MPI and Kokkos if need be, and has them end with the program. Collective over `ranks`.
void start(MPI_Comm ranks);

/// Refuses a thread that Kokkos does not know, or a time at which it has ended.
void require_running();

/// Calls `create` with a Fortran communicator, or with MPI_COMM_WORLD for null, and returns its status.
int with_fortran_ranks(const MPI_Fint* ranks, const std::function<int(MPI_Comm)>& create);

/// Refuses an option on all ranks unless they all give the same. Collective.
void require_same_option(const Communicator& ranks, std::string_view name, std::string_view value);

/// Reads true, false, 1 or 0 as the value of the option `name`.
bool parse_switch(std::string_view name, std::string_view value);

/// Refuses anything but a kaon_memory.
void require_memory_kind(int memory);

template <class T>
T& required(T* pointer, std::string_view name) {
  if (pointer == nullptr) fail("{} is a null pointer", name);
  return *pointer;
}

}  // namespace kaon::detail::c_calls
