#include "kaon/bindings/bridge/bridge.hpp"
#include "kaon/bindings/c/c_calls.hpp"
#include "kaon/bindings/c/device_events.hpp"
#include "kaon/core/context.hpp"
#include "kaon/events/decay_widths.hpp"

using kaon::detail::c_calls::required;
using kaon::detail::c_calls::status_of;

struct kaon_bridge {
  kaon_bridge(const char* process, const kaon::ModelOptions& options, const char* card, kaon::TChannelWidths widths)
      : context(MPI_COMM_SELF) {
    const kaon::ModelSource source(options);
    const bool has_card = card != nullptr && *card != 0;
    const kaon::Model model = source.model(kaon::with_automatic_widths(
        context, source, has_card ? kaon::ParamCard::read(context.communicator(), card) : source.default_card()));
    const kaon::Process parsed(model, process);
    bridge = kaon::detail::make_bridge(context, parsed, widths);
    on_device.emplace(context, parsed, widths, *bridge);
    kaon::detail::c_calls::warn(model.warnings);
  }

  kaon::Context context;
  std::unique_ptr<kaon::detail::Bridge> bridge;
  std::optional<kaon::detail::DeviceEvents> on_device;
  int memory = KAON_HOST_MEMORY;
};

namespace {

template <class Row>
const Row& numbered(const std::vector<Row>& rows, int number, std::string_view what) {
  if (number < 1 || number > std::ssize(rows)) kaon::fail("the {} {} is outside 1 to {}", what, number, rows.size());
  return rows[number - 1];
}

const kaon::detail::MadGraphNumbering& numbering_of(const kaon_bridge* bridge) {
  return required(bridge, "the bridge").bridge->numbering();
}

}  // namespace

int kaon_bridge_create(kaon_bridge** bridge, const char* process, const char* card, int t_channel_widths) {
  return kaon_bridge_create_in_model(bridge, process, "sm", 0, card, t_channel_widths);
}

int kaon_bridge_create_in_model(kaon_bridge** bridge, const char* process, const char* model, int complex_masses,
                                const char* card, int t_channel_widths) {
  return status_of([&] {
    required(bridge, "the place for the bridge") = nullptr;
    required(process, "the process");
    const kaon::ModelOptions options{.name = &required(model, "the model"), .complex_masses = complex_masses != 0};
    const bool keeps = t_channel_widths == KAON_KEEP_T_CHANNEL_WIDTHS;
    if (!keeps && t_channel_widths != KAON_ZERO_T_CHANNEL_WIDTHS)
      kaon::fail("t_channel_widths must be 0 or 1, not {}", t_channel_widths);
    kaon::detail::c_calls::start(MPI_COMM_SELF);
    *bridge = new kaon_bridge(process, options, card, keeps ? kaon::TChannelWidths::kept : kaon::TChannelWidths::zero);
  });
}

int kaon_bridge_set_memory(kaon_bridge* bridge, int memory) {
  return status_of([&] {
    kaon::detail::c_calls::require_memory_kind(memory);
    required(bridge, "the bridge").memory = memory;
  });
}

int kaon_bridge_sizes(const kaon_bridge* bridge, int* particles, int* helicities, int* flows) {
  return status_of([&] {
    const kaon::detail::MadGraphNumbering& numbering = numbering_of(bridge);
    if (particles != nullptr) *particles = bridge->bridge->legs();
    if (helicities != nullptr) *helicities = static_cast<int>(numbering.helicities.size());
    if (flows != nullptr) *flows = static_cast<int>(numbering.flows.size());
  });
}

int kaon_bridge_helicity(const kaon_bridge* bridge, int number, int* helicities) {
  return status_of([&] {
    const std::vector<int>& row = numbered(numbering_of(bridge).helicities, number, "helicity");
    std::copy(row.begin(), row.end(), &required(helicities, "the place for the helicities"));
  });
}

int kaon_bridge_flow(const kaon_bridge* bridge, int number, int* lines) {
  return status_of([&] {
    int* next = &required(lines, "the place for the lines");
    for (const auto& pair : numbered(numbering_of(bridge).flows, number, "colour flow"))
      next = std::copy(pair.begin(), pair.end(), next);
  });
}

int kaon_bridge_evaluate(kaon_bridge* bridge, int64_t events, const double* momenta, const double* alpha_s,
                         const double* helicity_randoms, const double* flow_randoms, double* values, int* helicities,
                         int* flows) {
  return status_of([&] {
    kaon::detail::Bridge& evaluator = *required(bridge, "the bridge").bridge;
    kaon::detail::c_calls::require_running();
    if (events > 0) required(values, "the place for the values");
    const kaon::detail::HostEvents batch{.count = events,
                                         .momenta = momenta,
                                         .alpha_s = alpha_s,
                                         .helicity_randoms = helicity_randoms,
                                         .flow_randoms = flow_randoms,
                                         .values = values,
                                         .helicities = helicities,
                                         .flows = flows,
                                         .first_number = 1};
    if (bridge->memory == KAON_DEVICE_MEMORY) return bridge->on_device->evaluate(batch);
    evaluator.evaluate(batch);
  });
}

int kaon_bridge_destroy(kaon_bridge* bridge) {
  return status_of([&] {
    if (bridge != nullptr) kaon::detail::c_calls::require_running();
    delete bridge;
  });
}
