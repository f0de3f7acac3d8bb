#include <cmath>
#include <numeric>

#include "kaon/core/partition.hpp"
#include "kaon/core/profile.hpp"
#include "kaon/core/startup/control_groups.hpp"
#include "kaon/core/startup/placement.hpp"
#include "support/errors.hpp"
#include "support/folder.hpp"

namespace kaon::detail {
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

TEST(CoreCommunicator, MessagesMayBeLongerThanAnIntCounts) {
  const Communicator ranks(MPI_COMM_WORLD);
  if (ranks.size() != 2 || ranks.min(node_memory_bytes()) < 8e9) GTEST_SKIP() << "it is for two ranks with 8 GB";
  constexpr std::int64_t count = (1 << 28) + 3;
  using Numbers = std::vector<std::int64_t>;
  std::map<int, Numbers> mail;
  if (ranks.is_root()) {
    mail[1].resize(count);
    std::iota(mail[1].begin(), mail[1].end(), 0);
  }
  mail = ranks.exchange(std::move(mail));
  if (ranks.is_root()) {
    mail[0] = ranks.receive<Numbers>(1);
  } else {
    ranks.send(mail[0], 0);
  }
  std::int64_t in_place = 0;
  while (in_place < std::ssize(mail[0]) && mail[0][in_place] == in_place) ++in_place;
  EXPECT_EQ(in_place, count);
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

TEST(CorePlacement, TheLimitsOfAJobHoldForItsTasks) {
  const Communicator alone(MPI_COMM_SELF);
  const test::Folder folder(alone);
  for (const char* group : {"slurm/job_7/step_0/task_3", "memory/slurm/job_7/step_0", "cpu,cpuacct/slurm"}) {
    std::filesystem::create_directories(folder.path(group));
  }
  const auto limits_of = [&](const std::string& membership) {
    const ControlGroupLimits limits = control_group_limits(folder.write("cgroup", membership), folder.path(""));
    return std::pair(limits.memory_bytes, limits.cores);
  };
  folder.write("slurm/memory.max", "8000000000\n");
  folder.write("slurm/job_7/memory.max", "2000000000\n");
  folder.write("slurm/job_7/cpu.max", "250000 100000\n");
  folder.write("slurm/job_7/step_0/task_3/memory.max", "max\n");
  folder.write("slurm/job_7/step_0/task_3/cpu.max", "max 100000\n");
  EXPECT_EQ(limits_of("0::/slurm/job_7/step_0/task_3\n"), std::pair(2e9, 2.5));
  EXPECT_EQ(limits_of("0::/\n"), std::pair(HUGE_VAL, HUGE_VAL));

  folder.write("memory/slurm/job_7/memory.limit_in_bytes", "3000000000\n");
  folder.write("memory/slurm/job_7/step_0/memory.limit_in_bytes", "9223372036854771712\n");
  folder.write("cpu,cpuacct/slurm/cpu.cfs_quota_us", "-1\n");
  folder.write("cpu,cpuacct/slurm/cpu.cfs_period_us", "100000\n");
  const std::string version_1 = "4:memory:/slurm/job_7/step_0\n2:cpu,cpuacct:/slurm\n0::/\n";
  EXPECT_EQ(limits_of(version_1), std::pair(3e9, HUGE_VAL));
  folder.write("cpu,cpuacct/slurm/cpu.cfs_quota_us", "400000\n");
  EXPECT_EQ(limits_of(version_1), std::pair(3e9, 4.0));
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

TEST(CoreCommunicator, AnExchangeAlsoSumsInItsOneCollectiveCall) {
  const Communicator ranks(MPI_COMM_WORLD);
  GlobalIndex sums[] = {1, ranks.rank()};
  const auto arrived = ranks.exchange<int>({{(ranks.rank() + 1) % ranks.size(), {ranks.rank()}}}, sums);
  EXPECT_EQ(arrived.size(), 1);
  EXPECT_EQ(sums[0], ranks.size());
  EXPECT_EQ(sums[1], ranks.size() * (ranks.size() - 1) / 2);
  EXPECT_LE(ranks.traffic().reductions, 1);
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
}  // namespace kaon::detail
