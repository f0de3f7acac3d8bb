#pragma once

// A caller's matrices and hints as the library's. All of it is collective.

#include "kaon/bindings/python/work.hpp"
#include "kaon/solve/hints.hpp"
#include "kaon/sparse/complex.hpp"

namespace kaon::detail::python {

/// Whether what is made must outlive the call, after which the caller may change or free its arrays.
enum class Lifetime { call, lasting };

ComplexMatrix square_matrix_of(Context& context, const SparseRows& rows, Lifetime lifetime);
MultigridHints hints_of(Context& context, const Hints& given, const Partition& rows);

/// Refuses a vector with an entry that is not finite.
void require_finite_entries(Context& context, const Vector& vector, std::string_view name);

}  // namespace kaon::detail::python
