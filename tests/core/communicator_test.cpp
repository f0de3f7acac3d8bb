#include "kaon/core/partition.hpp"
#include "kaon/core/placement.hpp"
#include "support/errors.hpp"

namespace kaon {
namespace {

TEST(CoreCommunicator, AllRanksThrowOneRanksError) {
  const Communicator ranks(MPI_COMM_WORLD);
  const auto fail_on_upper_half = [&] {
    if (ranks.rank() >= ranks.size() / 2) fail("trouble on {}", ranks.rank());
  };
  EXPECT_REFUSED(ranks.agree(fail_on_upper_half), fmt::format("trouble on {}", ranks.size() / 2));
  EXPECT_REFUSED(ranks.agree([] { throw std::bad_alloc(); }), "out of memory");
}

TEST(CoreCommunicator, SuccessiveExchangesDoNotMix) {
  const Communicator ranks(MPI_COMM_WORLD);
  for (int round = 0; round < 10; ++round) {
    const int to = (ranks.rank() + round) % ranks.size();
    const int from = (ranks.rank() + 10 * ranks.size() - round) % ranks.size();
    using Mail = std::map<int, std::vector<int>>;
    EXPECT_EQ(ranks.exchange(Mail{{to, {round, ranks.rank()}}}), (Mail{{from, {round, from}}}));
  }
}

TEST(CorePlacement, RanksDoNotOversubscribeTheirCores) {
  const Communicator node = Communicator(MPI_COMM_WORLD).node();
  std::vector<int> in_use(4096, 0);
  for (const int core : allowed_cores()) in_use[core] = 1;
  node.reduce_in_place(std::span(in_use), MPI_MAX);
  const int cores = static_cast<int>(std::count(in_use.begin(), in_use.end(), 1));
  EXPECT_LE(node.sum(share_of_cores(node)), std::max(cores, node.size()));
}

TEST(CorePartition, EveryIndexHasItsOwner) {
  const Communicator ranks(MPI_COMM_WORLD);
  for (const Partition& partition : {Partition::even(ranks, 2), Partition::even(ranks, 17),
                                     Partition::from_local_size(ranks, GlobalIndex{3} * ((ranks.rank() + 1) % 2))}) {
    EXPECT_EQ(ranks.sum(partition.owned().size()), partition.global_size());
    for (GlobalIndex index = 0; index < partition.global_size(); ++index) {
      EXPECT_EQ(partition.owner(index) == ranks.rank(), partition.owned().contains(index));
    }
  }
}

TEST(CorePartition, CountsPast32BitsAndRefusesWhatARankCannotIndex) {
  const Communicator ranks(MPI_COMM_WORLD);
  const GlobalIndex size = GlobalIndex{1'900'000'000} * ranks.size();
  EXPECT_EQ(Partition::even(ranks, size).owner(size - 1), ranks.size() - 1);
  EXPECT_REFUSED(Partition::even(ranks, 200'000'000'000), "use at least 100 ranks");
}

}  // namespace
}  // namespace kaon
