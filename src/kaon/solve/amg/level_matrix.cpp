#include "kaon/solve/amg/level_matrix.hpp"

#include "kaon/sparse/formats/slice_product.hpp"

namespace kaon::detail::amg {
namespace {

template <class Real>
struct Store {
  Real* out;

  template <class P>
  KAON_INLINE void operator()(LocalIndex row, const P& products) const {
    store_pack<P>(out + row, products);
  }
  KAON_INLINE void prefetch_row(LocalIndex) const {}
};

struct StoreScaled {
  const double* scales;
  double factor;
  double* out;

  template <class P>
  KAON_INLINE void operator()(LocalIndex row, const P& values) const {
    using Wide = Pack<double, lanes_of<P>>;
    store_pack<Wide>(out + row, load_pack<Wide>(scales + row) * factor * convert_pack<Wide>(values));
  }
  KAON_INLINE void prefetch_row(LocalIndex row) const { prefetch(scales + row); }
};

template <class Real, class Finish>
struct Combine {
  const Real* first;
  const Real* second;
  Real first_factor;
  Real second_factor;
  Real product_factor;
  Finish finish;

  Combine(const typename LevelMatrix<Real>::Combination& terms, const Finish& store)
      : first(terms.first.data()),
        second(terms.second.data()),
        first_factor(static_cast<Real>(terms.first_factor)),
        second_factor(static_cast<Real>(terms.second_factor)),
        product_factor(static_cast<Real>(terms.product_factor)),
        finish(store) {}

  template <class P>
  KAON_INLINE void operator()(LocalIndex row, const P& products) const {
    finish(row, first_factor * load_pack<P>(first + row) + second_factor * load_pack<P>(second + row) +
                    product_factor * products);
  }
  KAON_INLINE void prefetch_row(LocalIndex row) const {
    prefetch(second + row);
    if (first != second) prefetch(first + row);
    finish.prefetch_row(row);
  }
};

/// Declares each field once, so that the profile counts its bytes once.
template <class Values, class Combination>
Access reading(const Values& operand, const Combination& terms) {
  Access access;
  access.reads_with_ghosts(operand);
  if (&terms.first != &operand) access.reads(terms.first);
  if (&terms.second != &operand && &terms.second != &terms.first) access.reads(terms.second);
  return access;
}

/// Adds a diagonal matrix's product.
template <class Finish>
struct WithDiagonal {
  const float* diagonal;
  const float* operand;
  Finish finish;

  template <class P>
  KAON_INLINE void operator()(LocalIndex row, const P& products) const {
    finish(row, products + load_pack<P>(diagonal + row) * load_pack<P>(operand + row));
  }
  KAON_INLINE void prefetch_row(LocalIndex row) const {
    prefetch(diagonal + row);
    finish.prefetch_row(row);
  }
};

}  // namespace

template <class Real>
LevelMatrix<Real>::LevelMatrix(Context& context, const char* label, const Matrix& matrix, const SlicePattern& pattern)
    : context_(context), label_(label), rows_(matrix.local_rows()), halo_(matrix.halo()), slices_{pattern} {}

template <class Real>
LevelMatrix<Real>::LevelMatrix(Context& context, const char* label, const Matrix& matrix)
    : LevelMatrix(context, label, matrix, make_slice_pattern(context, matrix, SliceSearch::quick)) {}

template <class Real>
void LevelMatrix<Real>::set_values(const Matrix& matrix, const Vector& row_factors, const Vector& column_factors) {
  bfloat16_slices_ = {};
  compensation_.reset();
  const Vector columns = with_ghosts(context_, column_factors, halo_);
  fill_slices(context_, slices_, matrix, {row_factors.data(), columns.data()});
}

template <class Real>
void LevelMatrix<Real>::set_bfloat16_values(const Matrix& matrix, const Vector& factors) {
  slices_.values = {};
  if (!compensation_) {
    bfloat16_slices_ = {static_cast<const SlicePattern&>(slices_)};
    compensation_.emplace(label_, matrix.row_partition());
  }
  const Vector columns = with_ghosts(context_, factors, halo_);
  fill_slices(context_, bfloat16_slices_, matrix, {factors.data(), columns.data(), compensation_->data()});
}

template <class Real>
template <class Finish>
void LevelMatrix<Real>::launch_product(Access access, const Values& operand, const Finish& finish) const {
  const Real* x = operand.data();
  if constexpr (std::is_same_v<Real, float>) {
    if (compensation_) {
      return launch(context_, kernel_of(label_, bfloat16_slices_), access.reads(*compensation_), items_of(slices_),
                    slice_product(bfloat16_slices_, rows_, x, WithDiagonal<Finish>{compensation_->data(), x, finish}));
    }
  }
  const Kernel kernel = kernel_of(label_, slices_);
  // A level with few rows leaves a GPU's threads idle, and takes as long as one row's waits for memory. Larger groups
  // of entries make those fewer.
  if constexpr (on_gpu && std::is_same_v<Real, float>) {
    if (rows_ < 100'000 && slices_.value_count > std::size_t{16} * rows_)
      return launch(context_, kernel, access, items_of(slices_), slice_product<false, 32>(slices_, rows_, x, finish));
  }
  launch(context_, kernel, access, items_of(slices_), slice_product(slices_, rows_, x, finish));
}

template <class Real>
void LevelMatrix<Real>::multiply(const Values& operand, const Values& result) const {
  launch_product(Access().reads_with_ghosts(operand).writes(result), operand, Store<Real>{result.data()});
}

template <class Real>
void LevelMatrix<Real>::combine(const Values& operand, const Combination& terms, const Values& result) const {
  launch_product(reading(operand, terms).writes(result), operand, Combine<Real, Store<Real>>(terms, {result.data()}));
}

template <class Real>
void LevelMatrix<Real>::combine(const Values& operand, const Combination& terms, const ScaledResult& result) const {
  launch_product(reading(operand, terms).reads(result.scales).writes(result.values), operand,
                 Combine<Real, StoreScaled>(terms, {result.scales.data(), result.factor, result.values.data()}));
}

template class LevelMatrix<double>;
template class LevelMatrix<float>;

}  // namespace kaon::detail::amg
