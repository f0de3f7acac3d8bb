#include <fmt/ranges.h>
#include <unistd.h>

#include "bench/kernels.hpp"
#include "command.hpp"
#include "kaon/core/text/choice.hpp"
#include "progress.hpp"

namespace kaon::detail::cli {
namespace {

struct Entry {
  std::string_view name;
  std::string_view items;
  bench::Measurement (*measure)(const bench::Bench&);
};

constexpr Entry entries[] = {{"triad", "entries", bench::triad},
                             {"axpy", "entries", bench::axpy},
                             {"dot", "entries", bench::dot_product},
                             {"dot-atomic", "entries", bench::atomic_dot_product},
                             {"minmax", "entries", bench::minmax},
                             {"maxpy", "entries", bench::maxpy},
                             {"spmv", "rows", bench::spmv},
                             {"trisolve", "rows", bench::trisolve},
                             {"ptap", "rows", bench::ptap},
                             {"sort", "keys", bench::sort},
                             {"gather", "entries", bench::gather},
                             {"scatter-add", "entries", bench::scatter_add},
                             {"fd-residual", "points", bench::fd_residual},
                             {"fd-jacobian", "points", bench::fd_jacobian},
                             {"fem-residual", "elements", bench::fem_residual},
                             {"fem-jacobian", "elements", bench::fem_jacobian},
                             {"fem-assembly", "elements", bench::fem_assembly},
                             {"dg-rhs", "elements", bench::dg_rhs},
                             {"ngs", "points", bench::ngs},
                             {"halo", "entries", bench::halo},
                             {"launch", "launches", bench::empty_launch},
                             {"round-trip", "launches", bench::round_trip},
                             {"copy", "entries", bench::host_copy},
                             {"message", "messages", bench::one_message},
                             {"messages", "messages", bench::many_messages},
                             {"link", "messages", bench::long_message},
                             {"reduction", "sums", bench::reduction}};

/// The most that any kernel holds.
constexpr double bytes_for_entry = 140;

LocalIndex default_entries(const Context& context) {
  // A GPU's cache is smaller than this, but a shorter kernel would measure its launch.
  const double cache = on_gpu ? 0x1p27 : std::max(0x1p25, static_cast<double>(sysconf(_SC_LEVEL3_CACHE_SIZE)));
  const double room = std::min(context.device_bytes(), context.host_bytes()) / 2;
  return context.communicator().min(
      static_cast<LocalIndex>(std::min({2 * cache / sizeof(double), room / bytes_for_entry, 0x1p26})));
}

class BenchCommand final : public Command {
 public:
  std::string name() const override { return "bench"; }
  std::string description() const override { return "Time kernels beside this machine's memory bandwidth"; }

  void declare(Arguments& arguments) override {
    for (const Entry& entry : entries) names_.push_back(entry.name);
    arguments.repeated("KERNEL", "", chosen_, fmt::format("Any of {} (default: all)", fmt::join(names_, ", ")));
    arguments.count("--entries", entries_, 64, 1 << 28, "A rank's doubles in one array (default: twice the cache)");
  }

  ExitStatus run(Context& context, Report& report) override {
    std::vector<const Entry*> kernels;
    for (const std::string& name : chosen_) kernels.push_back(&entries[parse_choice<int>("kernel", names_, name)]);
    for (std::size_t index = 0; chosen_.empty() && index < names_.size(); ++index) kernels.push_back(&entries[index]);
    const bench::Bench bench{context, entries_ > 0 ? static_cast<LocalIndex>(entries_) : default_entries(context)};
    context.require_memory(fmt::format("a benchmark of {} entries", bench.entries), bytes_for_entry * bench.entries,
                           bytes_for_entry * bench.entries);

    const Communicator& ranks = context.communicator();
    const bench::Measurement triad = bench::triad(bench);
    const double limit = ranks.sum(triad.bytes) / triad.seconds / 1e9;
    report.set("entries", bench.entries);
    report.set("triad_gb_s", limit);
    report.line("{:<13} {:>10} {:>9} {:>9} {:>10}", "kernel", "ms", "GB/s", "of triad", "a second");
    Progress progress(ranks);
    ExitStatus status = done;
    for (std::size_t index = 0; index < kernels.size(); ++index) {
      const Entry& kernel = *kernels[index];
      progress.show("{}", kernel.name);
      const bench::Measurement result = kernel.measure == bench::triad ? triad : kernel.measure(bench);
      const double rate = ranks.sum(result.bytes) / result.seconds / 1e9;
      const double items = ranks.sum(result.items);
      const bool is_correct = !ranks.any(!result.is_correct);
      const std::string path = fmt::format("kernels/{}/", index);
      report.set(path + "name", kernel.name);
      report.set(path + "seconds", result.seconds);
      report.set(path + "gb_s", rate);
      report.set(path + "items", static_cast<std::int64_t>(items));
      report.set(path + "items_per_second", items / result.seconds);
      report.set(path + "correct", is_correct);
      report.line("{:<13} {:>10.4g} {:>9.1f} {:>8.0f}% {:>10.3g} {}{}", kernel.name, 1e3 * result.seconds, rate,
                  100 * rate / limit, items / result.seconds, kernel.items, is_correct ? "" : "  WRONG RESULT");
      if (!is_correct) status = missed_tolerance;
    }
    return status;
  }

 private:
  std::vector<std::string_view> names_;
  std::vector<std::string> chosen_;
  std::int64_t entries_ = 0;
};

}  // namespace

std::unique_ptr<Command> make_bench_command() { return std::make_unique<BenchCommand>(); }

}  // namespace kaon::detail::cli
