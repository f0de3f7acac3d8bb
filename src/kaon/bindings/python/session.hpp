#pragma once

#include <list>

#include "kaon/bindings/python/call.hpp"
#include "kaon/core/context.hpp"

namespace kaon::detail::python {

/// The context for one group of ranks, with the objects that live in it. It lasts as long as the process, so Python
/// may delete those in any order.
class Session {
 public:
  explicit Session(MPI_Comm ranks) : context_(ranks) {}

  /// By the number that open_session() has reported.
  static Session& numbered(int number);

  /// Throws Error once MPI has ended.
  Context& context();

  /// All ranks adopt their objects in the same order.
  Handle adopt(std::unique_ptr<Resident> resident);

  /// Destroys the objects that all ranks have let go of. A destructor may communicate, and each rank's garbage
  /// collector keeps its own time, so on several ranks this is the only place where one runs. Collective.
  void collect_garbage();

 private:
  struct Member {
    std::unique_ptr<Resident> resident;
    bool is_released = false;
  };

  Context context_;
  std::list<Member> members_;
};

}  // namespace kaon::detail::python
