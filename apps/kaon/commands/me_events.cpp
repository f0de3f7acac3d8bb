#include "me_events.hpp"

#include <cmath>

#include "kaon/amplitude/precise/refinement.hpp"

namespace kaon::detail::cli {
namespace {

double relative_difference(double value, double reference) {
  if (value == reference) return 0;
  return std::isfinite(value) ? std::abs(value - reference) / std::abs(reference != 0 ? reference : value) : HUGE_VAL;
}

}  // namespace

LocalIndex batch_size(const Context& context, const MatrixElement& element) {
  const double processors = backend::processors(context.device());
  const double for_each_processor =
      std::clamp(2e9 / element.summary().program.arithmetic, 64.0, on_gpu ? 32768.0 : 8192.0);
  // An event's momenta take up to 320 bytes, and saving or redoing them makes copies.
  const double fitting = std::max(context.device_bytes() / 2048 / processors, 64.0);
  return static_cast<LocalIndex>(processors * 64 * std::floor(std::min(for_each_processor, fitting) / 64));
}

EventLoop::EventLoop(Context& context, const MatrixElement& element, EventOutputs& outputs)
    : context_(context), element_(element), outputs_(outputs), progress_(context.communicator()) {}

EventTotals EventLoop::run(const FlatPhaseSpace& phase_space, int legs, GlobalIndex events) {
  const Communicator& ranks = context_.communicator();
  const GlobalIndex batch =
      std::min<GlobalIndex>(ranks.min(std::min(batch_size(context_, element_), outputs_.largest_batch())),
                            divide_up<GlobalIndex>(events, ranks.size()));
  const Momenta room(legs, static_cast<LocalIndex>(batch));
  for (GlobalIndex done = 0; done < events; done += batch * ranks.size()) {
    progress_.show("{} of {} events", done, events);
    const IndexRange share = even_share(std::min(batch * ranks.size(), events - done), ranks.rank(), ranks.size());
    const Momenta momenta = room.first(static_cast<LocalIndex>(share.size()));
    phase_space.generate(context_, done + share.begin, momenta);
    record(done + share.begin, momenta, evaluate(momenta));
  }
  return totals();
}

EventTotals EventLoop::run(MomentaFile& file, const Process& process) {
  const Communicator& ranks = context_.communicator();
  Refinement refinement(context_, process);
  GlobalIndex done = 0;
  for (EventRecords records; file.next(records); done += ranks.sum(std::ssize(records.lines))) {
    progress_.show("{} events", done);
    const Stopwatch repairing;
    refinement.repair(records.momenta);
    local_.refine_seconds += repairing.seconds();
    const Momenta momenta(context_, process.legs(), upload(context_, "kaon::me::momenta", records.momenta));
    const DeviceView<double> values = evaluate(momenta);
    ranks.agree([&] {
      const Stopwatch redoing;
      local_.refined += refinement.redo(records.momenta, values);
      local_.refine_seconds += redoing.seconds();
    });
    record(done + ranks.sum_of_lower_ranks(momenta.events()), momenta, values);
    compare(values, records);
  }
  return totals();
}

DeviceView<double> EventLoop::evaluate(const Momenta& momenta) {
  if (std::cmp_less(values_.size(), momenta.events()))
    values_ = DeviceView<double>("kaon::me::values", momenta.events());
  DeviceView<double> values = part_of(values_, 0, momenta.events());
  context_.device().fence();
  const Stopwatch evaluating;
  local_.redone += element_.evaluate(momenta, values);
  context_.device().fence();
  local_.evaluate_seconds += evaluating.seconds();
  return values;
}

void EventLoop::record(GlobalIndex first_event, const Momenta& momenta, const DeviceView<double>& values) {
  local_.events += momenta.events();
  sum_.add(context_, values);
  outputs_.write(first_event, momenta, values);
}

void EventLoop::compare(const DeviceView<double>& values, const EventRecords& records) {
  if (records.references.empty()) return;
  const auto computed = on_host(context_, values);
  for (std::size_t event = 0; event < records.references.size(); ++event) {
    const double difference = relative_difference(computed(event), records.references[event]);
    if (difference <= local_.largest_difference && local_.worst_line > 0) continue;
    local_.largest_difference = difference;
    local_.worst_line = records.lines[event];
  }
}

EventTotals EventLoop::totals() const {
  const Communicator& ranks = context_.communicator();
  const ExactSum sum = sum_.over_ranks(ranks);
  EventTotals all{.events = ranks.sum(local_.events),
                  .nonfinite = sum.nonfinite_terms(),
                  .redone = ranks.sum(local_.redone),
                  .refined = ranks.sum(local_.refined),
                  .evaluate_seconds = ranks.max(local_.evaluate_seconds),
                  .refine_seconds = ranks.max(local_.refine_seconds),
                  .largest_difference = ranks.max(local_.largest_difference)};
  all.mean = sum.value() / static_cast<double>(all.events - all.nonfinite);
  const bool is_worst = local_.worst_line > 0 && local_.largest_difference == all.largest_difference;
  all.worst_line = ranks.min(is_worst ? local_.worst_line : INT64_MAX);
  return all;
}

}  // namespace kaon::detail::cli
