#pragma once

#include "bindings/c_status.hpp"
#include "support/staggered.hpp"

namespace kaon::detail {

/// A kaon_solver, and this rank's uneven share of a matrix that every rank knows whole.
class CRows : public testing::Test {
 protected:
  CRows() { EXPECT_TRUE(succeeds(kaon_solver_create(&solver, MPI_COMM_WORLD))); }
  ~CRows() override { EXPECT_TRUE(succeeds(kaon_solver_destroy(solver))); }

  void set(const char* name, const char* value) { EXPECT_TRUE(succeeds(kaon_solver_set_option(solver, name, value))); }

  void take_share(const test::PlainRows& rows, int base = 0) {
    mine = test::lopsided(context.communicator(), std::ssize(rows)).owned();
    offsets = {base}, columns = {}, values = {};
    for (GlobalIndex row = mine.begin; row < mine.end; ++row) {
      for (const auto& [column, value] : rows[row]) columns.push_back(column + base), values.push_back(value);
      offsets.push_back(static_cast<std::int32_t>(columns.size()) + base);
    }
  }
  int count() const { return static_cast<int>(mine.size()); }
  std::vector<double> share_of(const std::vector<double>& whole) const {
    return {whole.begin() + mine.begin, whole.begin() + mine.end};
  }

  Context context;
  kaon_solver* solver = nullptr;
  IndexRange mine;
  std::vector<std::int32_t> offsets;
  std::vector<std::int64_t> columns;
  std::vector<double> values;
};

}  // namespace kaon::detail
