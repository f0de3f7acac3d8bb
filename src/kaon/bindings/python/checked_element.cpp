#include "kaon/bindings/python/checked_element.hpp"

#include <cmath>

#include "commands/me_events.hpp"
#include "kaon/bindings/bridge/chosen_events.hpp"
#include "kaon/bindings/bridge/mark_suspects.hpp"
#include "kaon/core/launch.hpp"

namespace kaon::detail::python {
namespace {

/// So many stay in a core's cache between being arranged and being evaluated.
constexpr int events_in_cache = 1024;

/// Arranges one pack's momenta as the amplitude's kernel reads them, and marks them while they are in the cache.
struct ArrangeAndMark {
  using Real = Pack<double>;
  static constexpr int lanes = lanes_of<Real>;
  static constexpr int packs_ahead = 4;

  const double* by_event;
  Momenta momenta;
  bridge::MarkSuspects mark_suspects;

  KOKKOS_INLINE_FUNCTION void operator()(LocalIndex pack, Sums<1>& suspects) const {
    const LocalIndex first = pack * lanes;
    const int last_lane = momenta.events() - 1 - first;
    store_pack(mark_suspects.values + first,
               last_lane >= lanes - 1 ? arrange(first, lanes - 1) : arrange(first, last_lane));
    mark_suspects(pack);
    int count = 0;
    for (int lane = 0; lane < lanes; ++lane) count += mark_suspects.values[first + lane] > 0 ? 0 : 1;
    suspects[0] += count;
  }

  /// The lanes after `last_lane` repeat it. Returns one for each event, unless that has what MarkSuspects would pass
  /// over: a component that is not finite, or an energy of zero.
  KAON_INLINE Real arrange(LocalIndex first, int last_lane) const {
    const int components = 4 * momenta.legs();
    const double* from = by_event + static_cast<std::size_t>(first) * components;
    double* to = &momenta(first, 0, 0);
    Real mark = splat<Real>(1);
    for (int leg = 0; leg < components; leg += 4) {
      Real sum{};
      KAON_UNROLL
      for (int mu = 0; mu < 4; ++mu) {
        const int index = leg + mu;
        // The hardware's prefetcher does not follow these strided passes.
        prefetch_on_cpu(from + (packs_ahead * components + index) * std::ptrdiff_t{lanes});
        const Real component =
            make_pack<Real>([&](int lane) { return from[(lane < last_lane ? lane : last_lane) * components + index]; });
        store_pack(to + index * std::ptrdiff_t{amplitude::events_in_block}, component);
        sum += component;
        if (mu == 0) mark = choose(component > 0, mark, Real{});
      }
      mark += 0 * sum;
    }
    return mark;
  }
};

DeviceView<LocalIndex> marked_events(Context& context, const DeviceView<double>& marks, LocalIndex events) {
  return select_items(
      context, {"kaon::python::find_suspects"}, events,
      KOKKOS_LAMBDA(LocalIndex event) { return !(marks(event) > 0); });
}

}  // namespace

CheckedElement::CheckedElement(Context& context, const Process& process, Precision precision)
    : context_(context),
      process_(process),
      element_(context, process, precision),
      suspects_(process, TChannelWidths::kept, context.host_bytes()),
      batch_size_(cli::batch_size(context, element_)) {
  if (!on_gpu) batch_size_ = std::min(batch_size_, events_in_cache * backend::host_threads());
}

void CheckedElement::evaluate(const DeviceView<const double>& by_event, const DeviceView<const double>& alpha_s,
                              const DeviceView<double>& values, GlobalIndex first, const Compute& compute) {
  const auto events = static_cast<LocalIndex>(values.size());
  if (room_.events() < events) {
    marks_ = DeviceView<double>("kaon::python::marks", events + std::size_t{amplitude::events_in_block});
    room_ = Momenta(process_.legs(), events);
  }
  const Momenta momenta = room_.first(events);
  const ArrangeAndMark arrange{by_event.data(), momenta, {suspects_.legs(), &momenta(0, 0, 0), marks_.data()}};
  const Kernel kernel{"kaon::python::arrange", 2 * momenta.bytes(), 4 * process_.legs() * ArrangeAndMark::lanes};
  const double suspects = sum_each<1>(context_, kernel, divide_up(events, ArrangeAndMark::lanes), arrange)[0];
  if (compute) {
    compute(momenta);
  } else {
    element_.evaluate(momenta, values, alpha_s);
  }
  if (suspects > 0) correct(momenta, alpha_s, values, first);
}

void CheckedElement::correct(const Momenta& momenta, const DeviceView<const double>& alpha_s,
                             const DeviceView<double>& values, GlobalIndex first) {
  const DeviceView<LocalIndex> places = marked_events(context_, marks_, momenta.events());
  const std::vector<double> components = momenta.select(context_, places).to_host(context_);
  const std::size_t in_event = std::size_t{4} * process_.legs();
  std::vector<std::int64_t> all;
  for (const LocalIndex place : download(context_, places)) {
    const auto event = std::span(components).subspan(all.size() * in_event, in_event);
    if (!std::ranges::all_of(event, [](double component) { return std::isfinite(component); }))
      fail("momenta[{}] is not finite", first + place);
    if (const std::optional<std::string> fault = kinematic_fault(process_, event.data()))
      fail("momenta[{}]: {}; a momentum is (E, px, py, pz)", first + place, *fault);
    all.push_back(std::ssize(all));
  }
  const std::vector<double> couplings = bridge::download_chosen(context_, alpha_s, places);
  std::vector<double> corrected = bridge::download_chosen(context_, values, places);
  suspects_.correct({.count = std::ssize(all),
                     .momenta = components.data(),
                     .strides = {in_event},
                     .alpha_s = couplings.empty() ? nullptr : couplings.data(),
                     .values = corrected.data()},
                    all, [this](const HostEvents& some) { evaluate_from_host(some); });
  bridge::upload_chosen(context_, corrected, places, values);
}

void CheckedElement::evaluate_from_host(const HostEvents& events) {
  const auto to_device = [&](const double* numbers, std::size_t count) {
    return upload(context_, "kaon::python::repaired", std::vector<double>(numbers, numbers + count));
  };
  const Momenta momenta(context_, process_.legs(), to_device(events.momenta, events.count * events.strides.event));
  const auto values = allocate<DeviceView<double>>("kaon::python::repaired", events.count);
  element_.evaluate(momenta, values, to_device(events.alpha_s, events.alpha_s != nullptr ? events.count : 0));
  copy_to_host(context_, HostView<double>(events.values, events.count), values);
}

}  // namespace kaon::detail::python
