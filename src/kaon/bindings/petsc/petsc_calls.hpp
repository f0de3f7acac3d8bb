#pragma once

// Inside the plug-in errors are exceptions. They come from PETSc's codes, and turn into codes again at its boundary.

#include <petscksp.h>

#include <algorithm>
#include <memory>
#include <type_traits>
#include <utility>
#include <vector>

#include "kaon/core/error.hpp"

namespace kaon::detail::petsc {

/// An error that PETSc has already reported.
struct PetscFailure {
  PetscErrorCode code;
};

inline void check(PetscErrorCode code) {
  if (code != 0) throw PetscFailure{code};
}

/// Runs `work` for a caller in PETSc's C, which no exception may pass through.
template <class Work>
PetscErrorCode code_of(const Work& work) noexcept {
  try {
    work();
    return {};
  } catch (const PetscFailure& failure) {
    return failure.code;
  } catch (const std::exception& exception) {
    SETERRQ(PETSC_COMM_SELF, PETSC_ERR_LIB, "Kaon: %s", exception.what());
  }
}

template <class Handle>
PetscObject object_of(Handle handle) {
  return reinterpret_cast<PetscObject>(handle);
}

template <class Handle>
MPI_Comm ranks_of(Handle handle) {
  return PetscObjectComm(object_of(handle));
}

/// Whether the object's type has one of these names.
template <class Handle, class... Names>
bool has_type(Handle handle, Names... names) {
  PetscBool found = PETSC_FALSE;
  check(PetscObjectTypeCompareAny(object_of(handle), &found, names..., ""));
  return found != PETSC_FALSE;
}

inline bool has_operation(Mat matrix, MatOperation operation) {
  PetscBool has = PETSC_FALSE;
  check(MatHasOperation(matrix, operation, &has));
  return has != PETSC_FALSE;
}

inline bool on_all_ranks(MPI_Comm ranks, bool condition) {
  int holds = condition ? 1 : 0;
  MPI_Allreduce(MPI_IN_PLACE, &holds, 1, MPI_INT, MPI_MIN, ranks);
  return holds != 0;
}

struct Release {
  void operator()(void* handle) const { static_cast<void>(PetscObjectDereference(static_cast<PetscObject>(handle))); }
};

/// One counted reference to a PETSc object, such as a Mat.
template <class Handle>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Release>;

/// A further reference to an object that someone else owns.
template <class Handle>
Owned<Handle> shared(Handle handle) {
  check(PetscObjectReference(object_of(handle)));
  return Owned<Handle>(handle);
}

/// Gives a variable another value until the end of the scope, which an error may bring about.
template <class T>
class Replaced {
 public:
  Replaced(T& variable, std::type_identity_t<T> value) : variable_(variable), before_(std::exchange(variable, value)) {}
  Replaced(const Replaced&) = delete;
  Replaced& operator=(const Replaced&) = delete;
  ~Replaced() { variable_ = before_; }

 private:
  T& variable_;
  T before_;
};

/// Another vector of the same layout.
inline Owned<Vec> vector_like(Vec vector) {
  Vec made = nullptr;
  check(VecDuplicate(vector, &made));
  return Owned<Vec>(made);
}

inline void set_entries(Vec vector, const std::vector<double>& values) {
  PetscScalar* entries = nullptr;
  check(VecGetArrayWrite(vector, &entries));
  std::ranges::copy(values, entries);
  check(VecRestoreArrayWrite(vector, &entries));
}

/// A copy of this rank's.
inline std::vector<double> entries_of(Vec vector) {
  PetscInt size = 0;
  const PetscScalar* entries = nullptr;
  check(VecGetLocalSize(vector, &size));
  check(VecGetArrayRead(vector, &entries));
  std::vector<double> copy(entries, entries + size);
  check(VecRestoreArrayRead(vector, &entries));
  return copy;
}

/// Calls visit(columns, values, length) for each of this rank's rows in turn. Columns are global.
template <class Visit>
void for_each_row(Mat matrix, const Visit& visit) {
  PetscInt first = 0, end = 0;
  check(MatGetOwnershipRange(matrix, &first, &end));
  for (PetscInt row = first; row < end; ++row) {
    PetscInt length = 0;
    const PetscInt* columns = nullptr;
    const PetscScalar* values = nullptr;
    check(MatGetRow(matrix, row, &length, &columns, &values));
    visit(columns, values, length);
    check(MatRestoreRow(matrix, row, &length, &columns, &values));
  }
}

}  // namespace kaon::detail::petsc
