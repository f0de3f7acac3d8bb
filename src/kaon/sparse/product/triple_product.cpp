// C = L M R on many ranks. Each first fetches the rows of M that its rows of L name, and the rows of R that those name.
// The rest is local, and differs between CPUs and GPUs.

#include "kaon/sparse/triple_product.hpp"

#include "kaon/sparse/product/repeated_product.hpp"
#include "kaon/sparse/product/team_product.hpp"

namespace kaon {

using namespace detail;

namespace {

struct FetchedFactors {
  FetchedFactors(Context& context, const Matrix& left, const Matrix& middle, const Matrix& right, MiddleFactor use)
      : middle_rows(context, middle, *left.halo(), failure),
        right_rows(context, right, middle_rows.numbering.others, failure),
        factors{ProductFactor(left), ProductFactor(middle_rows, use), ProductFactor(right_rows)} {}

  LocalFailure failure;
  ExtendedRows middle_rows;
  ExtendedRows right_rows;
  ProductFactors factors;
};

Matrix multiply_rows(Context& context, const Matrix& left, const Matrix& middle, const Matrix& right, MiddleFactor use,
                     [[maybe_unused]] ColumnRecords* records) {
  FetchedFactors fetched(context, left, middle, right, use);
  LocalRows rows;
  fetched.failure.attempt([&] {
#ifdef KAON_GPU
    rows = multiply_in_teams(context, fetched.factors);
#else
    rows = multiply_in_threads(context, fetched.factors, records);
#endif
  });
  return {context, left.row_partition(), right.column_partition(), rows, fetched.right_rows.numbering, fetched.failure};
}

}  // namespace

Matrix triple_product(Context& context, const Matrix& left, const Matrix& middle, const Matrix& right,
                      MiddleFactor use) {
  if (context.communicator().any(left.column_partition().local_size() != middle.local_rows() ||
                                 middle.column_partition().local_size() != right.local_rows())) {
    fail("each factor's columns must be shared out like the next one's rows");
  }
  return multiply_rows(context, left, middle, right, use, nullptr);
}

Matrix detail::galerkin_product(Context& context, const Matrix& left, const Matrix& middle, const Matrix& right) {
  return multiply_rows(context, left, middle, right, MiddleFactor::values, nullptr);
}

const Matrix& detail::RepeatedProduct::operator()(Context& context, const Matrix& left, const Matrix& middle,
                                                  const Matrix& right) {
  if (records_.empty())
    return result_.emplace(multiply_rows(context, left, middle, right, MiddleFactor::values, &records_));
  const FetchedFactors fetched(context, left, middle, right, MiddleFactor::values);
  fetched.failure.throw_if_any(context.communicator(), context.communicator().sum(fetched.failure.count()));
  refill_in_threads(context, fetched.factors, records_, result_->local());
  return *result_;
}

}  // namespace kaon
