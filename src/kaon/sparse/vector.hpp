#pragma once

#include "kaon/core/field.hpp"

namespace kaon {

/// A vector of doubles on the device, shared out by rows. Copies are handles to the same array, so a function may write
/// to a vector that it takes by const reference. Vectors in one call must have the same partition.
using Vector = Field;

/// A new vector with `value` in every entry. The label names it in profiles. Collective.
Vector make_vector(Context& context, const std::string& label, const Partition& partition, double value = 0);

/// Sets every entry of x to `value`. Collective.
void fill(Context& context, const Vector& x, double value);
/// Sets y = factor * x; the two may be the same vector. Collective.
void assign(Context& context, const Vector& y, const Vector& x, double factor = 1);
/// Sets y += factor * x. Collective.
void add(Context& context, const Vector& y, const Vector& x, double factor = 1);
/// Sets y_i = factor * scales_i * x_i; x and y may be the same vector. Collective.
void multiply_entries(Context& context, const Vector& y, const Vector& x, const Vector& scales, double factor = 1);
/// A new vector of 1 / x_i, with zero for a zero. Collective.
Vector reciprocals(Context& context, const Vector& x);
/// The inner product over all ranks. Collective.
double dot(Context& context, const Vector& x, const Vector& y);
/// The 2-norm over all ranks, without overflow or underflow whatever the magnitude of the entries. Infinite if one of
/// them is not finite. Collective.
double norm(Context& context, const Vector& x);
/// The largest entry in magnitude, or infinity if any is not finite. Collective.
double largest_magnitude(Context& context, const Vector& x);

/// A copy of `x` with the ghosts of `halo`, up to date; on one rank, x itself. Collective.
Vector with_ghosts(Context& context, const Vector& x, const std::shared_ptr<const Halo>& halo);

}  // namespace kaon
