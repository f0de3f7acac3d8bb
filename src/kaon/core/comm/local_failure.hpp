#pragma once

#include <optional>

#include "kaon/core/communicator.hpp"

namespace kaon::detail {

/// An error on this rank that the others have yet to learn of. Communicator::agree spends a collective call on telling
/// them. With this, the rank goes on with empty results, and its count() joins a sum that is due anyway.
class LocalFailure {
 public:
  /// Runs `work`, which must not communicate, unless earlier work has failed.
  void attempt(const std::function<void()>& work) {
    try {
      if (!message_) work();
    } catch (const std::exception& exception) {
      message_ = describe(exception);
    }
  }

  GlobalIndex count() const { return message_ ? 1 : 0; }

  /// `total` is the sum of count() over the ranks. Unless it is zero, all throw the lowest failed rank's message.
  void throw_if_any(const Communicator& ranks, GlobalIndex total) const {
    if (total == 0) return;
    ranks.agree([&] {
      if (message_) throw Error(*message_);
    });
  }

 private:
  std::optional<std::string> message_;
};

}  // namespace kaon::detail
