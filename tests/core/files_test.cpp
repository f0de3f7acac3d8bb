#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include <csignal>

#include "kaon/core/io/input_file.hpp"
#include "kaon/core/io/output_file.hpp"
#include "kaon/core/run_files.hpp"
#include "kaon/core/text/text.hpp"
#include "support/errors.hpp"
#include "support/folder.hpp"

namespace kaon::detail {
namespace {

class CoreFiles : public testing::Test {
 protected:
  Communicator ranks{MPI_COMM_WORLD};
  test::Folder folder{ranks};
};

TEST_F(CoreFiles, OutputAppearsOnlyWhenCommitted) {
  const std::string path = folder.write("out.txt", "older");
  OutputFile(ranks, path).write("abandoned");
  EXPECT_EQ(folder.read("out.txt"), "older");
  OutputFile file(ranks, path);
  file.write("newer");
  EXPECT_EQ(folder.read("out.txt"), "older");
  file.commit();
  EXPECT_EQ(folder.read("out.txt"), "newer");
  EXPECT_EQ(folder.file_count(), 1);
}

TEST_F(CoreFiles, OnlyAnOwnerRefusesToReplaceWhatWasRead) {
  const std::string path = folder.write("state.txt", "older");
  const auto update = [&] {
    const std::string text = SharedInput(ranks, path).read_all();
    OutputFile file(ranks, path);
    file.write(text + '!');
    file.commit();
  };
  update();
  const RunFiles owner(ranks);
  EXPECT_REFUSED(update(), "the run reads it");
  EXPECT_EQ(folder.read("state.txt"), "older!");
}

TEST_F(CoreFiles, ADraftCanBeReadAndIsNeverPutInPlace) {
  {
    OutputFile file(ranks, folder.path("a.gz"));
    file.write("draft");
    EXPECT_EQ(SharedInput(ranks, file.close_as_draft()).read_all(), "draft");
  }
  EXPECT_EQ(folder.file_count(), 0);
}

TEST_F(CoreFiles, UnwritablePlacesAreRefused) {
  EXPECT_REFUSED(OutputFile::check(ranks, folder.path("missing/out.txt")), "No such file or directory");
  EXPECT_REFUSED(OutputFile::check(ranks, folder.path("")), "Is a directory");
  OutputFile full(ranks, "/dev/full");
  EXPECT_REFUSED(full.write("text"); full.commit(), "No space left");
  EXPECT_EQ(folder.file_count(), 0);
}

TEST_F(CoreFiles, LinesComeBackInOrderWithTheirNumbers) {
  constexpr GlobalIndex lines = 600'000;
  for (const char* name : {"lines.txt", "lines.txt.gz"}) {
    const IndexRange share = even_share(lines, ranks.rank(), ranks.size());
    OutputFile file(ranks, folder.path(name));
    file.write_in_rank_order(share.size(), [&](IndexRange range, std::string& text) {
      for (GlobalIndex line = range.begin; line < range.end; ++line)
        text += fmt::format("{}\n", share.begin + line + 1);
    });
    file.commit();

    SharedInput input(ranks, folder.path(name));
    GlobalIndex in_place = 0;
    for (TextBlock block; input.deal(block);) {
      for (Tokenizer words(block.text, name, "", block.first_line); words.next_line();) {
        in_place += words.integer("the number") == words.line() ? 1 : 0;
      }
    }
    EXPECT_EQ(ranks.sum(in_place), lines);
  }
  const std::string compressed = folder.read("lines.txt.gz");
  const std::string cut = folder.write("cut.gz", compressed.substr(0, compressed.size() / 2));
  EXPECT_REFUSED(SharedInput(ranks, cut).read_all(), "truncated");
}

/// Returns what the file should hold.
std::string write_queued_rounds(const Communicator& ranks, const std::string& path) {
  // Some ranks have nothing, and others more than MPI sends at once.
  const auto text_of = [](int round, int rank) {
    return std::string(std::size_t{50000} * ((round + rank) % 3), static_cast<char>('a' + (5 * round + rank) % 26));
  };
  OutputFile file(ranks, path);
  std::string expected;
  for (int round = 0; round < 5; ++round) {
    const std::string own = text_of(round, ranks.rank());
    const std::string halves[] = {file.encode(own.substr(0, own.size() / 2)), file.encode(own.substr(own.size() / 2))};
    file.queue_in_rank_order(file.joined(halves));
    for (int rank = 0; rank < ranks.size(); ++rank) expected += text_of(round, rank);
    if (round != 2) continue;
    file.write("between");
    expected += "between";
  }
  file.commit();
  return expected;
}

TEST_F(CoreFiles, QueuedTextKeepsItsPlace) {
  for (const std::string name : {"queued.txt", "queued.txt.gz"}) {
    const std::string expected = write_queued_rounds(ranks, folder.path(name));
    EXPECT_TRUE(SharedInput(ranks, folder.path(name)).read_all() == expected) << name;
  }
}

TEST_F(CoreFiles, PartsThatAreWrittenUnderLocksJoinUp) {
  const std::string path = folder.write("parts.txt", "");
  const int descriptor = open(path.c_str(), O_WRONLY);
  const auto part_of = [](int rank) { return std::string(1000, static_cast<char>('a' + rank)); };
  EXPECT_EQ(write_under_lock(descriptor, part_of(ranks.rank()), GlobalIndex{1000} * ranks.rank()), 0);
  close(descriptor);
  ranks.barrier();
  std::string expected;
  for (int rank = 0; rank < ranks.size(); ++rank) expected += part_of(rank);
  EXPECT_EQ(folder.read("parts.txt"), expected);
}

// Only the root can write here.
TEST_F(CoreFiles, QueuedTextKeepsItsPlaceInAPipe) {
  for (const std::string name : {"pipe", "pipe.gz"}) {
    std::future<void> reader;
    if (ranks.is_root()) {
      mkfifo(folder.path(name).c_str(), 0600);
      reader = std::async(std::launch::async,
                          [&] { std::ofstream(folder.path("copy")) << std::ifstream(folder.path(name)).rdbuf(); });
    }
    const std::string expected = write_queued_rounds(ranks, folder.path(name));
    if (ranks.is_root()) reader.get();
    EXPECT_TRUE(SharedInput(ranks, folder.path("copy")).read_all() == expected) << name;
  }
}

TEST_F(CoreFiles, TheLastRanksFailureToWriteKeepsTheOlderFile) {
  const std::string path = folder.write("kept.txt", "older");
  rlimit usual{};
  getrlimit(RLIMIT_FSIZE, &usual);
  const rlimit all_but_the_end{static_cast<rlim_t>(1000 * ranks.size() - 1), usual.rlim_max};
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  const auto write_too_much = [&] {
    OutputFile file(ranks, path);
    setrlimit(RLIMIT_FSIZE, &all_but_the_end);
    file.queue_in_rank_order(std::string(1000, 'x'));
    file.commit();
  };
  EXPECT_REFUSED(write_too_much(), "File too large");
  setrlimit(RLIMIT_FSIZE, &usual);
  std::signal(SIGXFSZ, handler);
  EXPECT_EQ(folder.read("kept.txt"), "older");
  EXPECT_EQ(folder.file_count(), 1);
}

TEST_F(CoreFiles, InputDropsAByteOrderMarkAndNamesWhatIsMissing) {
  EXPECT_EQ(SharedInput(ranks, folder.write("marked.txt", "\xEF\xBB\xBFtext")).read_all(), "text");
  EXPECT_REFUSED(SharedInput(ranks, folder.path("absent.txt")), "absent.txt: No such file");
  EXPECT_REFUSED(SharedInput(ranks, folder.path("")), "Is a directory");
}

}  // namespace
}  // namespace kaon::detail
