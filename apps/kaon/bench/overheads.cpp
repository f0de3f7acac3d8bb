// What a step costs whatever its size, and the rates of copies and links. The model of docs/clusters.md takes them.

#include "kaon/core/launch.hpp"
#include "kernels.hpp"

namespace kaon::detail::cli::bench {
namespace {

/// A short step runs so often in one timing that the synchronisation at its ends does not count.
constexpr int repeats = 100;

void increment(Context& context, const DeviceView<double>& counter) {
  double* value = counter.data();
  for_each(
      context, {"kaon::bench::increment"}, 1, KOKKOS_LAMBDA(LocalIndex) { *value += 1; });
}

Measurement count_on_device(const Bench& bench, bool waits_for_each) {
  const DeviceView<double> counter(std::string(data_label), 1);
  const HostView<double> seen(std::string(data_label), 1);
  double launched = 0;
  const double seconds = bench.time([&] {
    for (int repeat = 0; repeat < repeats; ++repeat, ++launched) {
      increment(bench.context, counter);
      if (waits_for_each) copy_to_host(bench.context, seen, counter);
    }
  });
  return {seconds / repeats, 16, 1, download(bench.context, counter)[0] == launched};
}

/// Each rank sends `messages` of `length` numbers from the host's memory to the next, `rounds` times.
Measurement pass_around_ring(const Bench& bench, int messages, LocalIndex length, int rounds) {
  const Communicator& ranks = bench.context.communicator();
  const int next = (ranks.rank() + 1) % ranks.size(), previous = (ranks.rank() + ranks.size() - 1) % ranks.size();
  const std::vector<double> outgoing(std::size_t{1} * messages * length, ranks.rank() + 1);
  std::vector<double> incoming(outgoing.size());
  std::vector<MPI_Request> requests(std::size_t{2} * messages);
  const double seconds = bench.time([&] {
    for (int round = 0; round < rounds; ++round) {
      MPI_Request* request = requests.data();
      for (std::size_t first = 0; first < outgoing.size(); first += length) {
        MPI_Irecv(&incoming[first], length, MPI_DOUBLE, previous, halo_tag, ranks.handle(), request++);
        MPI_Isend(&outgoing[first], length, MPI_DOUBLE, next, halo_tag, ranks.handle(), request++);
      }
      MPI_Waitall(2 * messages, requests.data(), MPI_STATUSES_IGNORE);
    }
  });
  return {seconds / rounds, 8.0 * messages * length, 1.0 * messages,
          std::ranges::count(incoming, previous + 1) == std::ssize(incoming)};
}

/// About as many as a face of a rank's box has.
LocalIndex face_entries(const Bench& bench) { return bench.entries_over(512); }

}  // namespace

Measurement empty_launch(const Bench& bench) { return count_on_device(bench, false); }

Measurement round_trip(const Bench& bench) { return count_on_device(bench, true); }

Measurement host_copy(const Bench& bench) {
  const LocalIndex count = face_entries(bench);
  const std::vector<double> values(count, 3);
  const DeviceView<double> device = upload(bench.context, data_label, values);
  const auto host = allocate<PinnedView<double>>(data_label, count);
  const double seconds = bench.time([&] {
    for (int repeat = 0; repeat < repeats; ++repeat) copy_to_host(bench.context, host, device);
  });
  return {seconds / repeats, 8.0 * count, 1.0 * count, std::equal(values.begin(), values.end(), host.data())};
}

Measurement one_message(const Bench& bench) { return pass_around_ring(bench, 1, 1, repeats); }

Measurement many_messages(const Bench& bench) { return pass_around_ring(bench, 26, 1, repeats); }

Measurement long_message(const Bench& bench) { return pass_around_ring(bench, 1, face_entries(bench), 10); }

Measurement reduction(const Bench& bench) {
  const Communicator& ranks = bench.context.communicator();
  bool is_correct = true;
  const double seconds = bench.time([&] {
    for (int repeat = 0; repeat < repeats; ++repeat) is_correct &= ranks.sum(1.0) == ranks.size();
  });
  return {seconds / repeats, 8, 1, is_correct};
}

}  // namespace kaon::detail::cli::bench
