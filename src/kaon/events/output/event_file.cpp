#include "kaon/events/output/event_file.hpp"

#include <cerrno>
#include <cstring>
#include <future>
#include <random>

#include "kaon/core/comm/from_root.hpp"
#include "kaon/core/io/file_target.hpp"
#include "kaon/core/io/input_file.hpp"
#include "kaon/core/io/output_file.hpp"
#include "kaon/core/launch/host_tasks.hpp"
#include "kaon/core/profile.hpp"
#include "kaon/events/output/lheh5_file.hpp"

namespace kaon::detail::events {
namespace {

/// Formats and compresses a round on all host threads, a short run of events at a time.
std::string piece_of(const EventRounds& stream, const EventRound& round, const LheFormat& format,
                     const OutputFile& file) {
  constexpr std::size_t events_in_task = 1024;
  const std::size_t events = round.points.size();
  std::vector<std::string> pieces(divide_up(events, events_in_task));
  run_host_tasks(static_cast<int>(pieces.size()), [&](int task) {
    std::string text;
    Event event;
    for (std::size_t index = task * events_in_task; index < std::min((task + 1) * events_in_task, events); ++index) {
      stream.get(round, index, event);
      format.append(event, text);
      if (index % events_in_task == 0) text.reserve(text.size() * events_in_task * 5 / 4);
    }
    pieces[task] = file.encode(std::move(text));
  });
  return file.joined(pieces);
}

/// Returns the time for which that kept the ranks from making events.
double write_rounds(const Communicator& ranks, EventRounds& stream, const LheFormat& format, OutputFile& file,
                    const GeneratorMonitor& monitor) {
  double seconds = 0;
  for (bool has_round = true; has_round;) {
    // The host works on one round while a GPU makes the next. On a CPU, both need the same cores.
    std::future<std::string> piece =
        std::async(on_gpu ? std::launch::async : std::launch::deferred,
                   [&, round = stream.round()] { return piece_of(stream, *round, format, file); });
    if (on_gpu) has_round = stream.next(monitor);
    const Stopwatch writing;
    std::string bytes;
    ranks.agree([&] { bytes = piece.get(); });
    file.queue_in_rank_order(std::move(bytes));
    seconds += writing.seconds();
    if (!on_gpu) has_round = stream.next(monitor);
  }
  return seconds;
}

/// With event_norm = sum, the weights add up to the cross section only over all the events that were asked for.
double factor_on_weights(const RunSetup& setup, const StreamTotals& totals) {
  return setup.norm == EventNorm::sum && totals.interrupted
             ? static_cast<double>(setup.events) / static_cast<double>(totals.events)
             : 1;
}

/// Where to write events whose weights may have to be corrected. What has gone down a pipe cannot be, so such events
/// wait in a private temporary `folder`. For an ordinary file it is `path` itself.
std::string correctable_path(const Communicator& ranks, const std::string& path, PartialFile& folder) {
  namespace fs = std::filesystem;
  return text_from_root(ranks, [&] {
    if (!FileTarget::of_output(path).is_stream()) return path;
    const fs::path name = fs::temp_directory_path() / fmt::format("kaon-{:08x}", std::random_device{}());
    if (folder.create_folder(name) < 0) fail("cannot make {}: {}", name.string(), std::strerror(errno));
    fs::permissions(name, fs::perms::owner_all);
    return (name / "events.lhe").string();
  });
}

void copy_with_scaled_weights(const Communicator& ranks, const std::string& draft, const std::string& path,
                              const LheHeader& header, double usual_weight, double factor) {
  SharedInput input(ranks, draft);
  input.on_root([&](InputFile& file) { file.read(lhe_opening(header, usual_weight).size()); });
  OutputFile file(ranks, path);
  file.write(lhe_opening(header, usual_weight * factor));
  for (TextBlock block; input.deal(block, lhe_event_end);) {
    std::string text;
    append_with_scaled_weights(block.text, factor, text);
    file.queue_in_rank_order(file.encode(std::move(text)));
  }
  file.commit();
}

/// The stream has made its first round, or has no events to make.
double write_lheh5_file(const Communicator& ranks, const std::string& path, const LheHeader& header,
                        EventRounds& stream, const GeneratorMonitor& monitor) {
  std::optional<Lheh5File> file;
  ranks.agree([&] {
    if (ranks.is_root()) file.emplace(path, header);
  });
  double seconds = 0;
  do {
    const Stopwatch writing;
    std::vector<double> numbers;
    Event event;
    for (std::size_t index = 0; index < stream.round()->points.size(); ++index) {
      stream.get(*stream.round(), index, event);
      Lheh5File::pack(event, header.most_particles, numbers);
    }
    const std::map<int, std::vector<double>> by_rank = ranks.exchange<double>({{0, std::move(numbers)}});
    ranks.agree([&] {
      for (const auto& entry : by_rank) file.value().append(entry.second);
    });
    seconds += writing.seconds();
  } while (stream.next(monitor));
  ranks.agree([&] {
    if (file) file->commit(stream.usual_weight(), factor_on_weights(header.setup, stream.totals()));
  });
  return ranks.max(seconds);
}

}  // namespace

double write_event_file(const Communicator& ranks, const std::string& path, const LheHeader& header,
                        EventRounds& stream, const GeneratorMonitor& monitor) {
  // The file is opened only once there is an event, so that an early stop leaves an older one alone.
  const StreamTotals& totals = stream.totals();
  bool has_round = stream.next(monitor);
  while (has_round && totals.events == 0) has_round = stream.next(monitor);
  if (totals.interrupted) return 0;
  if (asks_for_lheh5(path)) return write_lheh5_file(ranks, path, header, stream, monitor);

  const bool is_summed = header.setup.norm == EventNorm::sum;
  PartialFile temporary_folder;
  const std::string first_path = is_summed ? correctable_path(ranks, path, temporary_folder) : path;
  OutputFile file(ranks, first_path);
  file.write(lhe_opening(header, stream.usual_weight()));
  const double seconds = has_round ? write_rounds(ranks, stream, LheFormat(header), file, monitor) : 0;
  const Stopwatch closing;
  file.write(lhe_closing(totals.events, header.setup.events));
  if (is_summed && (totals.interrupted || first_path != path)) {
    copy_with_scaled_weights(ranks, file.close_as_draft(), path, header, stream.usual_weight(),
                             factor_on_weights(header.setup, totals));
  } else {
    file.commit();
  }
  return ranks.max(seconds + closing.seconds());
}

}  // namespace kaon::detail::events
