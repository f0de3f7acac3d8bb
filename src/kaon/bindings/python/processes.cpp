// Matrix elements, their helicities, and points to try them on.

#include <numeric>

#include "caller.hpp"
#include "kaon/amplitude/event_details.hpp"
#include "kaon/amplitude/flat_phase_space.hpp"
#include "kaon/bindings/python/checked_element.hpp"
#include "kaon/bindings/python/device_arrays.hpp"
#include "kaon/bindings/python/models.hpp"
#include "kaon/bindings/python/work.hpp"

namespace kaon::detail::python {
namespace {

struct CompiledProcess final : Resident {
  CompiledProcess(const LoadedModel& loaded, const std::string& text, Precision precision)
      : session(loaded.session), process(loaded.model, text), element(session.context(), process, precision) {}

  std::size_t numbers_in_event() const { return std::size_t{4} * process.legs(); }

  Session& session;
  Process process;
  CheckedElement element;
  /// Compiled when it is first needed.
  std::optional<DetailedMatrixElement> detailed;
};

/// Calls work(first, count) for runs of events, between which the call can be given up.
void in_batches(const Call& call, std::size_t events, std::size_t batch,
                const std::function<void(std::size_t, std::size_t)>& work) {
  for (std::size_t first = 0; first < events; first += batch) {
    if (call.is_given_up) throw cli::Stopped();
    work(first, std::min(batch, events - first));
  }
}

DeviceView<double> couplings_of(Context& context, const std::optional<Numbers>& alpha_s, std::size_t first,
                                std::size_t count) {
  return alpha_s ? borrow_on_device(context, alpha_s->part(first, count)) : DeviceView<double>();
}

}  // namespace

void make_process(Call& call, const Handle& model, const std::string& text, const std::string& precision) {
  const auto& loaded = model.as<LoadedModel>();
  auto compiled = std::make_unique<CompiledProcess>(loaded, text, parse_precision(precision));
  const Process& process = compiled->process;
  call.report.set("name", process.name());
  call.report.set("incoming", process.incoming());
  for (int leg = 0; leg < process.legs(); ++leg) report_particle(process.particle(leg), leg, call.report);
  call.made = loaded.session.adopt(std::move(compiled));
}

void evaluate(Call& call, const Handle& process, const Numbers& momenta, const std::optional<Numbers>& alpha_s,
              const Array<double>& values) {
  auto& compiled = process.as<CompiledProcess>();
  Context& context = compiled.session.context();
  const std::size_t in_event = compiled.numbers_in_event();
  in_batches(call, values.size, compiled.element.batch_size(), [&](std::size_t first, std::size_t count) {
    const DeviceView<double> results = room_on_device(values.part(first, count));
    compiled.element.evaluate(borrow_on_device(context, momenta.part(first * in_event, count * in_event)),
                              couplings_of(context, alpha_s, first, count), results, static_cast<GlobalIndex>(first));
    write_back(context, results, values.part(first, count));
  });
}

void evaluate_helicities(Call& call, const Handle& process, const Numbers& momenta,
                         const std::optional<Numbers>& alpha_s, const Array<double>& values) {
  auto& compiled = process.as<CompiledProcess>();
  Context& context = compiled.session.context();
  if (!compiled.detailed) compiled.detailed.emplace(context, compiled.process);
  const std::size_t in_event = compiled.numbers_in_event();
  const std::size_t combinations = compiled.process.helicity_combinations();
  const auto batch = static_cast<std::size_t>(
      std::clamp<double>(2e8 / compiled.detailed->detail_bytes_for_event(), 1, compiled.element.batch_size()));
  in_batches(call, momenta.size / in_event, batch, [&](std::size_t first, std::size_t count) {
    const auto on_device = allocate<DeviceView<double>>("kaon::python::totals", count);
    const DeviceView<double> couplings = couplings_of(context, alpha_s, first, count);
    std::vector<double> parts;
    compiled.element.evaluate(
        borrow_on_device(context, momenta.part(first * in_event, count * in_event)), couplings, on_device,
        static_cast<GlobalIndex>(first), [&](const Momenta& arranged) {
          parts = compiled.detailed->evaluate(arranged, on_device, couplings).helicity_values(context);
        });
    // Where a total has been corrected, its helicities keep their shares.
    const std::vector<double> totals = download(context, on_device);
    for (std::size_t event = 0; event < count; ++event) {
      const auto own = std::span(parts).subspan(event * combinations, combinations);
      const double sum = std::accumulate(own.begin(), own.end(), 0.0);
      std::transform(own.begin(), own.end(), values.data + (first + event) * combinations,
                     [&](double part) { return sum != 0 ? part / sum * totals[event] : 0; });
    }
  });
}

void list_helicities(Call& call, const Handle& process) {
  const Process& own = process.as<CompiledProcess>().process;
  for (int combination = 0; combination < own.helicity_combinations(); ++combination) {
    for (const int helicity : own.helicities(combination)) call.arrays["helicities"].push_back(helicity);
  }
}

void draw_momenta(Call& call, const Handle& process, double sqrt_s, std::uint64_t seed, const Array<double>& momenta) {
  auto& compiled = process.as<CompiledProcess>();
  Context& context = compiled.session.context();
  const FlatPhaseSpace phase_space(compiled.process, sqrt_s, seed);
  const std::size_t in_event = compiled.numbers_in_event();
  in_batches(call, momenta.size / in_event, 1 << 16, [&](std::size_t first, std::size_t count) {
    const Momenta drawn(compiled.process.legs(), static_cast<LocalIndex>(count));
    phase_space.generate(context, static_cast<GlobalIndex>(first), drawn);
    std::ranges::copy(drawn.to_host(context), momenta.data + first * in_event);
  });
}

}  // namespace kaon::detail::python
