// The calls through which MadEvent's Fortran uses CUDACPP. They take everything by address, and their errors are C++
// exceptions.

#include <algorithm>
#include <cstdarg>
#include <cstdio>
#include <filesystem>

#include "kaon/bindings/madgraph/channels/own_numbering.hpp"
#include "kaon/bindings/madgraph/folder_numbering.hpp"
#include "kaon/bindings/madgraph/madevent/job.hpp"
#include "kaon/bindings/madgraph/this_library.hpp"

namespace kaon::detail::madgraph {

// nvcc would not export a function that takes a type of an unnamed namespace.
struct FortranBridge {
  /// Null in a converted folder, where the MadEventJob serves.
  std::unique_ptr<Instance> instance;
  int legs = 0;
  /// One for each event of a call.
  std::vector<double> alpha_s;
};

namespace {

ParamCard nearest_card() {
  for (const char* path : {"../Cards/param_card.dat", "../../Cards/param_card.dat", "../../../Cards/param_card.dat"}) {
    if (std::filesystem::exists(path)) return card_at(path);
  }
  std::fputs("kaon: no folder up to three above has Cards/param_card.dat, so the library uses its own card\n", stderr);
  return card_at(nullptr);
}

CallerNumbering numbering_for(const Process& process) {
  std::optional<CallerNumbering> found = numbering_in_working_folder(process);
  return found ? std::move(*found) : merged_into_configurations(embedded_numbering(), process);
}

std::unique_ptr<Instance> instance_for(int legs) {
  const std::vector<Process> flavours = flavours_with(nearest_card());
  const Process& process = flavours[0];
  if (flavours.size() > 1) fail("fbridge has no flavour index, so it takes a library for one process");
  if (legs != process.legs()) fail("{} has {} particles, not {}", process.name(), process.legs(), legs);
  return std::make_unique<Instance>(flavours, WeightOptions{embedded_process().options.t_channel_widths},
                                    [process] { return numbering_for(process); });
}

FortranBridge& bridge_at(FortranBridge* const* handle) {
  if (handle == nullptr || *handle == nullptr) fail("the bridge has not been created");
  return **handle;
}

/// The arguments that end a call. Their number depends on the caller's version, so they are read as variadic ones,
/// which Linux passes like any others.
struct LastArguments {
  explicit LastArguments(std::va_list list)
      : graphs(embedded_process().options.takes_igraph ? va_arg(list, const int*) : nullptr),
        values(va_arg(list, double*)),
        helicities(va_arg(list, int*)),
        flows(va_arg(list, int*)),
        filters_only(*va_arg(list, const char*) != 0) {}

  const int* graphs;
  double* values;
  int* helicities;
  int* flows;
  bool filters_only;
};

void evaluate(FortranBridge& bridge, HostEvents events, const double* couplings, const int* channels,
              const LastArguments& last) {
  // Kaon knows the vanishing helicities from the process, and has nothing to learn from events.
  if (last.filters_only) return;
  events.count = std::ssize(bridge.alpha_s);
  events.strides.event = std::size_t{4} * bridge.legs;
  std::transform(couplings, couplings + events.count, bridge.alpha_s.begin(), alpha_s_for);
  events.alpha_s = bridge.alpha_s.data();
  events.values = last.values;
  events.helicities = last.helicities;
  events.flows = last.flows;
  events.first_number = 1;
  const auto is_set = [](int graph) { return graph != 0; };
  const bool has_graphs = last.graphs != nullptr && std::any_of(last.graphs, last.graphs + events.count, is_set);
  const ChannelEvents batch{.events = events,
                            .given_diagrams = channels,
                            .configurations = has_graphs ? last.graphs : nullptr,
                            .weighs_by_diagram = channels != nullptr};
  if (bridge.instance) return bridge.instance->evaluate(batch);
  MadEventJob::serve([&](MadEventJob& job) { job.evaluate(batch); });
}

}  // namespace

extern "C" {

void fbridgecreate_(FortranBridge** handle, const int* events, const int* particles, const int* components) {
  if (*components != 4) fail("a momentum has 4 components, not {}", *components);
  if (*events < 0) fail("the number of events is {}", *events);
  *handle = new FortranBridge{embedded_process().options.serves_folder ? nullptr : instance_for(*particles), *particles,
                              std::vector<double>(*events)};
}

void fbridgedelete_(FortranBridge** handle) {
  delete &bridge_at(handle);
  *handle = nullptr;
}

void fbridgesequence_(FortranBridge** handle, const double* momenta, const double* couplings,
                      const double* helicity_randoms, const double* flow_randoms, const int* channels, ...) {
  std::va_list list;
  va_start(list, channels);
  const LastArguments last(list);
  va_end(list);
  evaluate(bridge_at(handle), {.momenta = momenta, .helicity_randoms = helicity_randoms, .flow_randoms = flow_randoms},
           couplings, channels, last);
}

void fbridgesequence_nomultichannel_(FortranBridge** handle, const double* momenta, const double* couplings,
                                     const double* helicity_randoms, const double* flow_randoms, ...) {
  std::va_list list;
  va_start(list, flow_randoms);
  const LastArguments last(list);
  va_end(list);
  evaluate(bridge_at(handle), {.momenta = momenta, .helicity_randoms = helicity_randoms, .flow_randoms = flow_randoms},
           couplings, nullptr, last);
}

void fbridgegetngoodhel_(FortranBridge** handle, unsigned* good, unsigned* all) {
  const auto count = [&](Instance& instance) {
    *good = instance.contributing_helicities();
    *all = instance.numbering().helicities.size();
  };
  if (const std::unique_ptr<Instance>& own = bridge_at(handle).instance) return count(*own);
  MadEventJob::serve([&](MadEventJob& job) { count(job.only_instance()); });
}
}

}  // namespace kaon::detail::madgraph
