// UMAMI 1.3, the C interface through which MadGraph 7 and MadSpace call matrix elements.

#include <algorithm>
#include <cstdio>
#include <mutex>

#include "kaon/bindings/madgraph/folder_numbering.hpp"
#include "kaon/bindings/madgraph/instance.hpp"
#include "kaon/bindings/madgraph/this_library.hpp"
#include "kaon/core/text/text.hpp"

namespace kaon::detail::madgraph {
namespace {

enum Status : int {
  success = 0,
  error = 1,
  unsupported_input = 3,
  unsupported_output = 4,
  uninitialised_meta = 5,
  unsupported_meta = 6,
  missing_input = 7,
  unknown_parameter = 8
};
enum class Meta { device, particles, diagrams, helicities, flows, masses };
enum class Input { momenta, alpha_s, flavour, flow_random, helicity_random, diagram_random, helicity, diagram };
enum class Output { value, diagram_squares, flow, helicity, diagram };

constexpr bool supported_inputs[] = {true, true, true, true, true, true, true, true};
constexpr bool required_inputs[] = {true};
constexpr bool supported_outputs[] = {true, true, true, true, true};

/// The arrays are in host memory in a GPU build, too.
constexpr int host_device = 0;

struct Settings {
  ParamCard card;
  /// Absolute, or empty for the library's own card.
  std::filesystem::path card_path;
  /// MadGraph's default. It matters only to the particles after `$`.
  double bwcutoff = 15;
};

struct Handle {
  Settings settings;
  /// A change of the settings replaces it.
  std::unique_ptr<Instance> instance;
};

/// The interface asks for masses without a handle, so they are those of the latest instance.
std::mutex masses_mutex;
std::vector<double> latest_masses;

Handle handle_with(Settings settings) {
  std::vector<Process> flavours = flavours_with(settings.card);
  for (Process& process : flavours) process = process.with_off_shell_window(settings.bwcutoff);
  const auto make_numbering = [flavours, path = settings.card_path] {
    return numbering_beside_card(path, flavours, embedded_numbering()).value_or(embedded_numbering());
  };
  auto instance =
      std::make_unique<Instance>(flavours, WeightOptions{embedded_process().options.t_channel_widths}, make_numbering);
  const std::scoped_lock lock(masses_mutex);
  latest_masses.resize(instance->process().legs());
  for (int leg = 0; leg < instance->process().legs(); ++leg)
    latest_masses[leg] = instance->process().particle(leg).mass;
  return {std::move(settings), std::move(instance)};
}

/// The interface has no place for a message, so that goes to standard error.
template <class Work>
int status_of(const Work& work) noexcept {
  try {
    return work();
  } catch (const std::exception& exception) {
    std::fprintf(stderr, "kaon: %s\n", exception.what());
    return error;
  }
}

Handle& handle_at(void* handle) {
  if (handle == nullptr) fail("the handle is a null pointer");
  return *static_cast<Handle*>(handle);
}

std::string plain_name(const char* name) {
  const std::string lower = lower_case(name != nullptr ? name : "");
  return lower.starts_with("mdl_") ? lower.substr(4) : lower;
}

Status set_parameter(Handle& handle, const std::string& name, double value) {
  Settings settings = handle.settings;
  if (name == "bwcutoff") {
    settings.bwcutoff = value;
  } else if (const std::optional<ParamCard::Key> key = embedded_model().key_named(name)) {
    settings.card.set(*key, fmt::format("{}", value));
  } else {
    return unknown_parameter;
  }
  handle = handle_with(std::move(settings));
  return success;
}

std::optional<double> get_parameter(const Handle& handle, const std::string& name) {
  if (name == "bwcutoff") return handle.settings.bwcutoff;
  const std::optional<ParamCard::Key> key = embedded_model().key_named(name);
  return key ? handle.settings.card.value(*key, name) : std::nullopt;
}

Status get_meta(Meta key, void* result) {
  const auto answer = [&](auto count) {
    *static_cast<int*>(result) = static_cast<int>(count);
    return success;
  };
  switch (key) {
    case Meta::device: return answer(host_device);
    case Meta::particles: return answer(embedded_numbering().helicities[0].size());
    case Meta::diagrams: return answer(embedded_numbering().diagrams);
    case Meta::helicities: return answer(embedded_numbering().helicities.size());
    case Meta::flows: return answer(embedded_numbering().flows.size());
    case Meta::masses: {
      const std::scoped_lock lock(masses_mutex);
      std::ranges::copy(latest_masses, static_cast<double*>(result));
      return latest_masses.empty() ? uninitialised_meta : success;
    }
  }
  return unsupported_meta;
}

Status take_input(Input key, const void* array, std::size_t offset, ChannelEvents& batch) {
  const auto reals = [&] { return static_cast<const double*>(array) + offset; };
  const auto integers = [&] { return static_cast<const int*>(array) + offset; };
  if (array == nullptr) return missing_input;
  switch (key) {
    case Input::momenta: batch.events.momenta = reals(); break;
    case Input::alpha_s: batch.events.alpha_s = reals(); break;
    case Input::flavour: batch.flavours = integers(); break;
    case Input::flow_random: batch.events.flow_randoms = reals(); break;
    case Input::helicity_random: batch.events.helicity_randoms = reals(); break;
    case Input::diagram_random: batch.diagram_randoms = reals(); break;
    case Input::helicity: batch.events.given_helicities = integers(); break;
    case Input::diagram: batch.given_diagrams = integers(); break;
    default: return unsupported_input;
  }
  return success;
}

Status take_output(Output key, void* array, std::size_t offset, ChannelEvents& batch) {
  if (key < Output::value || key > Output::diagram) return unsupported_output;
  if (array == nullptr) fail("an output is a null pointer");
  switch (key) {
    case Output::value: batch.events.values = static_cast<double*>(array) + offset; break;
    case Output::diagram_squares: batch.shares = static_cast<double*>(array) + offset; break;
    case Output::flow: batch.events.flows = static_cast<int*>(array) + offset; break;
    case Output::helicity: batch.events.helicities = static_cast<int*>(array) + offset; break;
    case Output::diagram: batch.diagrams = static_cast<int*>(array) + offset; break;
  }
  return success;
}

Status evaluate(Instance& instance, ChannelEvents batch) {
  const HostEvents& events = batch.events;
  const bool chooses_helicities = events.helicities != nullptr && events.given_helicities == nullptr;
  const bool has_diagrams = batch.given_diagrams != nullptr || batch.diagram_randoms != nullptr;
  if (events.flows != nullptr && events.given_helicities != nullptr) return unsupported_output;
  if (events.momenta == nullptr || (events.flows != nullptr && events.flow_randoms == nullptr) ||
      (chooses_helicities && events.helicity_randoms == nullptr) || (batch.diagrams != nullptr && !has_diagrams))
    return missing_input;
  // No output would show the diagram.
  if (batch.diagrams == nullptr && events.flows == nullptr) {
    batch.given_diagrams = nullptr;
    batch.diagram_randoms = nullptr;
  }
  instance.evaluate(batch);
  return success;
}

Status list(std::span<const bool> flags, const bool** first, int* count) {
  *first = flags.data();
  *count = static_cast<int>(flags.size());
  return success;
}

}  // namespace

extern "C" {

int umami_get_meta(int key, void* result) {
  return status_of([&] { return get_meta(static_cast<Meta>(key), result); });
}

int umami_supported_inputs(const bool** flags, int* count) { return list(supported_inputs, flags, count); }
int umami_required_inputs(const bool** flags, int* count) { return list(required_inputs, flags, count); }
int umami_supported_outputs(const bool** flags, int* count) { return list(supported_outputs, flags, count); }

int umami_initialize(void** handle, const char* card_path) {
  return status_of([&] {
    Settings settings{card_at(card_path)};
    if (card_path != nullptr && *card_path != 0)
      settings.card_path = std::filesystem::absolute(card_path).lexically_normal();
    *handle = std::make_unique<Handle>(handle_with(std::move(settings))).release();
    return success;
  });
}

int umami_set_parameter(void* handle, const char* name, double real, double /*imaginary*/) {
  return status_of([&] { return set_parameter(handle_at(handle), plain_name(name), real); });
}

int umami_get_parameter(void* handle, const char* name, double* real, double* imaginary) {
  return status_of([&] {
    const std::optional<double> value = get_parameter(handle_at(handle), plain_name(name));
    if (!value) return unknown_parameter;
    *real = *value;
    if (imaginary != nullptr) *imaginary = 0;
    return success;
  });
}

int umami_matrix_element(void* handle, std::size_t count, std::size_t stride, std::size_t offset,
                         std::size_t input_count, const int* input_keys, const void* const* inputs,
                         std::size_t output_count, const int* output_keys, void* const* outputs) {
  return status_of([&] {
    Instance& instance = *handle_at(handle).instance;
    ChannelEvents batch{
        .events = {.count = static_cast<std::int64_t>(count),
                   .strides = {.event = 1, .leg = stride, .component = stride * instance.process().legs()}},
        .share_stride = stride};
    Status status = success;
    for (std::size_t index = 0; index < input_count && status == success; ++index)
      status = take_input(static_cast<Input>(input_keys[index]), inputs[index], offset, batch);
    for (std::size_t index = 0; index < output_count && status == success; ++index)
      status = take_output(static_cast<Output>(output_keys[index]), outputs[index], offset, batch);
    return status == success ? evaluate(instance, batch) : status;
  });
}

int umami_free(void* handle) {
  delete static_cast<Handle*>(handle);
  return success;
}
}

}  // namespace kaon::detail::madgraph
