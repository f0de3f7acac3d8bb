#include "kaon/sparse/algebra.hpp"

#include <gtest/gtest.h>

#include "kaon/sparse/files.hpp"
#include "kaon/sparse/formats/matrix_properties.hpp"
#include "kaon/sparse/formats/multi_vector.hpp"
#include "kaon/sparse/formats/sliced_matrix.hpp"
#include "kaon/sparse/product/row_messages.hpp"
#include "support/errors.hpp"
#include "support/systems.hpp"

namespace kaon::detail {
namespace {

class SparseAlgebra : public testing::Test {
 protected:
  /// Row lengths from 0 to `longest`, in no order and with repeats.
  Matrix random_matrix(GlobalIndex rows, GlobalIndex columns, int longest, unsigned seed) {
    const Partition partition = test::lopsided(context.communicator(), rows);
    std::mt19937 random(seed + context.communicator().rank());
    std::vector<LocalIndex> offsets{0};
    std::vector<GlobalIndex> indices;
    for (LocalIndex row = 0; row < partition.local_size(); ++row) {
      for (auto left = row == 1 ? longest : random() % 9; left > 0; --left)
        indices.push_back(static_cast<GlobalIndex>(random() % columns));
      offsets.push_back(static_cast<LocalIndex>(indices.size()));
    }
    return {context, partition, test::lopsided(context.communicator(), columns),
            GlobalRows{upload(context, "kaon::test", offsets), upload(context, "kaon::test", indices),
                       upload(context, "kaon::test", test::random_values(indices.size(), seed))}};
  }

  Vector random_vector(const Partition& partition, unsigned seed) {
    return test::distribute(context, partition, test::random_values(partition.global_size(), seed));
  }

  void expect_close(const Vector& found, const Vector& expected) {
    add(context, found, expected, -1);
    EXPECT_LE(norm(context, found), 1e-13 * norm(context, expected));
    EXPECT_GT(norm(context, expected), 0);
  }

  Context context;
};

TEST_F(SparseAlgebra, TheTransposeIsTheAdjoint) {
  const Matrix matrix = random_matrix(700, 300, 200, 1);
  const Matrix transposed = transpose(context, matrix);
  const Vector x = random_vector(matrix.column_partition(), 2);
  const Vector y = random_vector(matrix.row_partition(), 3);
  EXPECT_EQ(transposed.entries(), matrix.entries());
  EXPECT_NEAR(dot(context, y, multiply(context, matrix, x)), dot(context, x, multiply(context, transposed, y)), 1e-11);
}

TEST_F(SparseAlgebra, ADenseColumnIsTransposedInLessThanQuadraticTime) {
  // Threads fill its row in turns, and an insertion sort would then take minutes.
  const Partition rows = Partition::even(context.communicator(), 2'000'000);
  const Matrix column = selection_matrix(context, rows, Partition::even(context.communicator(), 1),
                                         std::vector<GlobalIndex>(rows.local_size(), 0));
  const Vector weights = random_vector(rows, 1);
  const Matrix row = transpose(context, column.with_values(weights.owned_to_write()));
  EXPECT_NEAR(norm(context, multiply(context, row, weights)), dot(context, weights, weights), 1e-5);
  const std::vector<LocalIndex> order = download(context, row.local().columns);
  EXPECT_TRUE(backend::host_threads() == 1 || std::ranges::is_sorted(order));
}

TEST_F(SparseAlgebra, ATripleProductActsAsItsFactorsInTurn) {
  // The long rows outgrow the sample's estimate, and a GPU's scratch memory.
  for (const int longest : {3, 4000}) {
    const Matrix left = random_matrix(200, 9000, longest, 1);
    const Matrix middle = random_matrix(9000, 8000, 50, 2);
    const Matrix right = random_matrix(8000, 20000, 50, 3);
    const Vector x = random_vector(right.column_partition(), 4);
    expect_close(multiply(context, triple_product(context, left, middle, right), x),
                 multiply(context, left, multiply(context, middle, multiply(context, right, x))));
  }
}

TEST_F(SparseAlgebra, OneRanksFailureIsThrownOnAllByTheNextMatrix) {
  const Communicator& ranks = context.communicator();
  const Matrix identity = identity_matrix(context, Partition::even(ranks, 50));
  LocalFailure failure;
  failure.attempt([&] {
    if (ranks.rank() + 1 == ranks.size()) fail("no room");
  });
  EXPECT_REFUSED(Matrix(context, identity.row_partition(), identity.row_partition(),
                        failure.count() > 0 ? LocalRows() : identity.local(), identity.numbering(), failure),
                 "no room");
}

TEST_F(SparseAlgebra, SlicesFreeOnlyAMatrixThatNothingElseHolds) {
  // It must span several of the steps in which its memory is given back.
  const auto load = [&] { return load_matrix(context, "poisson27:64"); };
  const Matrix kept = load();
  const Vector x = random_vector(kept.row_partition(), 3);
  const Vector expected = kaon::multiply(context, kept, x);
  const auto expect_product = [&](Matrix matrix) {
    SlicedMatrix sliced(context, matrix, make_slice_pattern(context, matrix, SliceSearch::thorough));
    sliced.set_values(std::move(matrix));
    const Vector operand = sliced.make_operand("kaon::test"), residual("kaon::test", x.partition());
    assign(context, operand, x);
    sliced.residual(expected, operand, residual);
    EXPECT_LT(largest_magnitude(context, residual), 1e-12);
  };
  expect_product(load());
  expect_product(kept);
  expect_product(kept);
}

TEST_F(SparseAlgebra, SlicesGiveBackTheirMatrixInEveryLayout) {
  for (const Matrix& matrix :
       {load_matrix(context, "poisson7:33"), random_matrix(900, 900, 300, 1), random_matrix(900, 900000, 5, 2)}) {
    const Vector x = random_vector(matrix.column_partition(), 3);
    const SlicedMatrix sliced(context, matrix);
    expect_close(multiply(context, sliced.to_matrix(), x), multiply(context, matrix, x));
    EXPECT_LE(sliced.to_matrix().entries(), matrix.entries());
  }
}

TEST_F(SparseAlgebra, FusedOperationsAgreeWithSingleOnes) {
  const Partition rows = test::lopsided(context.communicator(), 5000);
  GlobalSums sums(context, "kaon::test", room_for_dots(19));
  for (const unsigned count : {1, 5, 8, 19}) {
    const Vector x = random_vector(rows, 100);
    const Vector expected = random_vector(rows, 100);
    const std::vector<double> factors = test::random_values(count, 1);
    std::vector<Vector> ys;
    for (unsigned index = 0; index < count; ++index)
      add(context, expected, ys.emplace_back(random_vector(rows, index)), factors[index]);
    const auto products = dots(context, x, ys, sums);
    for (unsigned index = 0; index < count; ++index) EXPECT_NEAR(products[index], dot(context, x, ys[index]), 1e-11);
    assign(context, expected, expected, 3);
    EXPECT_NEAR(add_multiples(context, x, factors, ys, 3, sums) / dot(context, expected, expected), 1, 1e-13);
    expect_close(x, expected);
  }
}

TEST_F(SparseAlgebra, ASumActsAsItsTermsDo) {
  const Matrix left = random_matrix(300, 200, 150, 1), right = random_matrix(300, 200, 0, 20);
  const Vector x = random_vector(left.column_partition(), 3);
  const Vector expected = multiply(context, left, x);
  add(context, expected, multiply(context, right, x), -2.5);
  expect_close(multiply(context, matrix_sum(context, left, right, -2.5), x), expected);
  EXPECT_THROW(matrix_sum(context, left, random_matrix(300, 201, 9, 1)), Error);
}

TEST_F(SparseAlgebra, TheElasticityProblemIsSymmetricAndPushesBackOnlyAtItsClamp) {
  const Matrix matrix = load_matrix(context, "elasticity:5");
  std::vector<double> rotation(375, 0.0);
  for (std::size_t node = 0; node < 125; ++node) {
    rotation[3 * node] = -static_cast<int>(node / 5 % 5);
    rotation[3 * node + 1] = static_cast<double>(node % 5);
  }
  const auto forces =
      test::collect(context, multiply(context, matrix, test::distribute(context, matrix.row_partition(), rotation)));
  for (int row = 75; row < 375; ++row) EXPECT_NEAR(forces[row], 0, 1e-13);
  EXPECT_GT(std::abs(forces[36]), 0.1);
  EXPECT_TRUE(is_symmetric(context, matrix));
}

TEST(SparseMessages, RowsThatOverflowTheirReceiverAreRefusedOnAllRanks) {
  Context context;
  const Communicator& ranks = context.communicator();
  if (ranks.size() < 3) GTEST_SKIP() << "it takes two senders";
  // Each of the two rows fits 32 bits. No entry is read, since the receiver accepts none.
  const bool sends = ranks.rank() == 1 || ranks.rank() == 2;
  std::vector<Halo::Neighbour> to, from;
  if (sends) to = {{0, 0, 1}};
  if (ranks.is_root()) from = {{1, 0, 1}, {2, 1, 1}};
  const AddressedRows rows{upload(context, "kaon::test", std::vector<LocalIndex>{0, 1'500'000'000}), {}};
  LocalFailure failure;
  EXPECT_EQ(exchange_rows(context, to, rows, from, failure).entries.size(), 0);
  EXPECT_REFUSED(failure.throw_if_any(ranks, ranks.sum(failure.count())), "entries in messages");
}

}  // namespace
}  // namespace kaon::detail
