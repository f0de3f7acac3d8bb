#include <gtest/gtest.h>

#include "kaon/core/communicator.hpp"
#include "kaon/core/runtime.hpp"

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  const kaon::Runtime runtime;
  const kaon::Communicator world(MPI_COMM_WORLD);
  // Other ranks speak up only about failures.
  if (!world.is_root()) {
    auto& listeners = testing::UnitTest::GetInstance()->listeners();
    delete listeners.Release(listeners.default_result_printer());
    struct FailurePrinter : testing::EmptyTestEventListener {
      void OnTestPartResult(const testing::TestPartResult& result) override {
        if (result.failed()) std::cerr << result << '\n';
      }
    };
    listeners.Append(new FailurePrinter);
  }
  const bool failed = RUN_ALL_TESTS() != 0 || testing::UnitTest::GetInstance()->test_to_run_count() == 0;
  return world.any(failed) ? 1 : 0;
}
