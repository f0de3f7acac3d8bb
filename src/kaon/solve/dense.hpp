#pragma once

// Small dense algebra on the host.

#include <vector>

namespace kaon {

/// Replaces a square matrix, stored by rows and scaled to entries near one, by its inverse. Directions in which it
/// is singular to within rounding are left out, which gives the pseudo-inverse.
void invert_where_possible(std::vector<double>& matrix, int size);

/// Of a symmetric tridiagonal matrix.
double largest_eigenvalue(const std::vector<double>& diagonal, const std::vector<double>& beside);

}  // namespace kaon
