#include "kaon/core/partition.hpp"
#include "kaon/core/placement.hpp"
#include "kaon/core/profile.hpp"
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

TEST(CoreCommunicator, CountsWhatLeavesTheRank) {
  const Communicator ranks(MPI_COMM_WORLD);
  const int has_others = ranks.size() > 1 ? 1 : 0;
  ranks.exchange(std::map<int, std::vector<double>>{{(ranks.rank() + 1) % ranks.size(), {1, 2, 3}}});
  ranks.sum(1);
  EXPECT_EQ(ranks.traffic().messages, has_others);
  EXPECT_EQ(ranks.traffic().bytes, 24 * has_others);
  EXPECT_EQ(ranks.traffic().reductions, 2 * has_others);
}

TEST(CoreProfile, JoinsEveryRanksCosts) {
  const Communicator ranks(MPI_COMM_WORLD);
  Profile profile;
  profile.add("shared", {Activity::copy, ranks.rank() + 1, 0, 8});
  profile.add(std::to_string(ranks.rank()), {});
  const Profile::Costs costs = profile.over_ranks(ranks);
  if (!ranks.is_root()) return;
  EXPECT_EQ(std::ssize(costs), ranks.size() + 1);
  EXPECT_EQ(costs.at("shared").calls, ranks.size());
  EXPECT_EQ(costs.at("shared").bytes, 8 * ranks.size());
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

TEST(CorePartition, ADirectoryAgreesWithTheWholeList) {
  const Communicator ranks(MPI_COMM_WORLD);
  const int rank = ranks.rank();
  for (const int size : {0, 1, rank * rank, rank % 3 == 1 ? 5 : 0, rank + 1 == ranks.size() ? 40 : rank % 2}) {
    const Partition listed = Partition::from_local_size(ranks, size);
    const Partition partition = Partition::with_directory(ranks, size);
    EXPECT_EQ(partition.owned().begin, listed.range_of(rank).begin);
    std::vector<GlobalIndex> indices;
    for (GlobalIndex index = partition.global_size() - 1; index >= 0; index -= 1 + 3 * rank) indices.push_back(index);
    EXPECT_EQ(partition.owners(ranks, indices), listed.owners(ranks, indices));
    EXPECT_REFUSED(partition.owners(ranks, std::vector{partition.global_size()}), "has no owner");
  }
  EXPECT_REFUSED(Partition::with_directory(ranks, 1).owner(0), "ask Partition::owners");
  EXPECT_REFUSED(Partition::with_directory(ranks, -1), "rank 0 claims -1 rows");
}

TEST(CorePartition, FindingANeighbourTakesAFewMessagesOnAnyNumberOfRanks) {
  const Communicator ranks(MPI_COMM_WORLD);
  const Partition partition = Partition::with_directory(ranks, 100 + ranks.rank() % 3);
  EXPECT_EQ(partition.owners(ranks, std::vector{partition.owned().end % partition.global_size()}),
            std::vector{(ranks.rank() + 1) % ranks.size()});
  EXPECT_LE(ranks.traffic().messages, 5);
  EXPECT_LE(ranks.traffic().bytes, 200);
}

TEST(CorePartition, CountsPast32BitsAndRefusesWhatARankCannotIndex) {
  const Communicator ranks(MPI_COMM_WORLD);
  const GlobalIndex size = GlobalIndex{1'900'000'000} * ranks.size();
  EXPECT_EQ(Partition::even(ranks, size).owner(size - 1), ranks.size() - 1);
  EXPECT_REFUSED(Partition::even(ranks, 200'000'000'000), "use at least 100 ranks");
}

}  // namespace
}  // namespace kaon
