#pragma once

#include <memory>
#include <string>
#include <vector>

#include "kaon/core/backend.hpp"

namespace kaon::detail {

/// While it exists, allocate() on this thread cuts device arrays from a few slabs, and reuses the place of an array
/// whose last view has gone. A GPU's driver takes up to a millisecond for each array, and waits for all queued kernels.
///
/// The pool does not wait, so all work on its arrays must be queued on one execution-space instance. Arrays may outlive
/// it, and then keep their slabs.
class MemoryPool {
 public:
  /// A pool that is not `in_use`, or that lies within another, does nothing.
  explicit MemoryPool(bool in_use);
  MemoryPool(const MemoryPool&) = delete;
  MemoryPool& operator=(const MemoryPool&) = delete;
  ~MemoryPool();

  /// While it exists, large arrays bypass the pool. It is for those that last, which would hold on to larger slabs.
  class Bypass {
   public:
    Bypass();
    Bypass(const Bypass&) = delete;
    Bypass& operator=(const Bypass&) = delete;
    ~Bypass();
  };

  struct Loan {
    /// Null if no pool lends.
    void* data = nullptr;
    /// Gives the memory back when its count of references falls to zero.
    Kokkos::Impl::SharedAllocationRecord<void, void>* record = nullptr;
  };
  static Loan lend(const std::string& label, std::size_t bytes);

  /// Kokkos has no public way to make a view that owns memory from elsewhere.
  template <class View>
  static View view_of(const Loan& loan, std::size_t size) {
    View view(static_cast<typename View::value_type*>(loan.data), size);
    const_cast<Kokkos::Impl::SharedAllocationTracker&>(view.impl_track())
        .assign_allocated_record_to_uninitialized(loan.record);
    return view;
  }

  class Slab;

 private:
  std::vector<std::shared_ptr<Slab>> small_slabs_;
  std::vector<std::shared_ptr<Slab>> large_slabs_;
};

}  // namespace kaon::detail
