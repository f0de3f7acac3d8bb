#pragma once

// How far apart the scales of a system's rows and unknowns are. All of it is collective.

#include <functional>
#include <optional>

#include "kaon/solve/automatic/matrix_traits.hpp"
#include "kaon/sparse/formats/sliced_matrix.hpp"

namespace kaon::detail {

/// Ratios of the largest to the smallest, which tell whether one norm can speak for all rows and unknowns.
struct ScaleSpread {
  /// Of the rows' sizes.
  double rows = 1;
  /// The same without the rows that only fix their own unknown, as a boundary value does.
  double coupled_rows = 1;
  /// An estimate for the unknowns' units.
  double unknowns = 1;
  /// The largest ratio of a row's size to its diagonal entry.
  double row_over_diagonal = 1;

  bool is_even() const { return rows <= most_even_ratio; }
  /// The stability test of incomplete factors takes such a scaling for growth.
  bool misleads_factorisation() const { return coupled_rows > most_even_ratio * most_even_ratio; }
};

/// Sets y = |A| s, where |A| has the magnitudes of A's entries. Neither vector has ghosts.
using MagnitudeProduct = std::function<void(const Vector& s, const Vector& y)>;

/// Keeps a reference to the matrix.
MagnitudeProduct magnitude_product(Context& context, const SlicedMatrix& matrix);
/// For a matrix that is known only by `multiply`: the root mean square of a few products with s times random numbers.
/// `make_operand` gives the vector that `multiply` takes.
MagnitudeProduct sampled_magnitude_product(Context& context, std::function<Vector()> make_operand,
                                           std::function<void(const Vector& x, const Vector& y)> multiply);

/// What the verdict on convergence needs to know of a matrix.
struct Magnitudes {
  MagnitudeProduct product;
  ScaleSpread scale_spread;
  /// Each row's sum of magnitudes, negated if the row only fixes its own unknown. Unknown, or of no use for even rows.
  std::optional<Vector> row_sizes;
};

/// One pass over the matrix, to which the result keeps a reference.
Magnitudes measure_magnitudes(Context& context, const Matrix& matrix);
/// From a sampled product, which shows the rows' scales alone.
Magnitudes measure_magnitudes(Context& context, MagnitudeProduct sampled, const Partition& rows);

enum class Counted { positive, all_but_zeros };

/// The ratio of the largest magnitude to the smallest, among the entries that are counted. It is at least one.
double spread_of(Context& context, const Vector& sizes, Counted counted);

/// Sets operand_i to s_i times a number between -1 and 1, which depends on `sample` and on the row's global index.
void multiply_by_noise(Context& context, const Vector& s, int sample, const Vector& operand);

}  // namespace kaon::detail
