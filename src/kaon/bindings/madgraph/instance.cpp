#include "kaon/bindings/madgraph/instance.hpp"

#include <map>
#include <mutex>
#include <optional>

#include "kaon/bindings/madgraph/channels/event_weigher.hpp"
#include "kaon/core/context.hpp"
#include "kaon/core/startup/runtime_until_exit.hpp"

namespace kaon::detail::madgraph {
namespace {

/// Instances share the GPU and so take turns. On a CPU this locks nothing.
std::unique_lock<std::mutex> lock_gpu() {
  static std::mutex mutex;
  return on_gpu ? std::unique_lock(mutex) : std::unique_lock<std::mutex>();
}

}  // namespace

struct Instance::Evaluators {
  std::unique_ptr<Context> context;
  std::unique_ptr<Bridge> bridge;
  /// By flavour.
  std::map<int, EventWeigher> weighers;
  std::vector<std::vector<std::int64_t>> places;
};

Instance::Instance(std::vector<Process> flavours, WeightOptions options,
                   std::function<CallerNumbering()> make_numbering)
    : flavours_(std::move(flavours)), options_(options), make_numbering_(std::move(make_numbering)) {
  for (const std::string& warning : process().model().warnings) fmt::print(stderr, "kaon: {}\n", warning);
  const auto lock = lock_gpu();
  auto evaluators = std::make_unique<Evaluators>();
  if constexpr (on_gpu) {
    start_runtime_until_exit(MPI_COMM_SELF);
    evaluators->context = std::make_unique<Context>(MPI_COMM_SELF);
  }
  evaluators->places.resize(flavours_.size());
  evaluators_ = std::move(evaluators);
}

Instance::~Instance() {
  const auto lock = lock_gpu();
  // A host program's static objects may outlast Kokkos, and then the GPU's memory is left to the system.
  [[maybe_unused]] const Evaluators* abandoned = on_gpu && !runtime_is_running() ? evaluators_.release() : nullptr;
  evaluators_.reset();
}

const CallerNumbering& Instance::numbering() {
  if (!numbering_) numbering_ = make_numbering_();
  return *numbering_;
}

int Instance::contributing_helicities() {
  const auto lock = lock_gpu();
  return weigher(0).contributing_helicities();
}

EventWeigher& Instance::weigher(int flavour) {
  return evaluators_->weighers
      .try_emplace(flavour, evaluators_->context.get(), flavours_[flavour], numbering(), options_)
      .first->second;
}

Bridge& Instance::bridge() {
  std::unique_ptr<Bridge>& bridge = evaluators_->bridge;
  if (bridge) return *bridge;
  const TChannelWidths widths = options_.t_channel_widths;
  if constexpr (on_gpu) {
    bridge = make_bridge(*evaluators_->context, process(), widths);
  } else {
    bridge = make_thread_bridge(process(), TableRunner::options_for(nullptr, process(), widths), 1);
  }
  return *bridge;
}

void Instance::evaluate(const ChannelEvents& batch) {
  for (std::int64_t place = 0; place < batch.events.count && batch.flavours != nullptr; ++place) {
    if (const int flavour = batch.flavours[place]; flavour < 0 || flavour >= std::ssize(flavours_))
      fail("the library for {} has the flavour indices 0 to {}, and not {}", process().name(), flavours_.size() - 1,
           flavour);
  }
  if (flavours_.size() == 1 && !batch.needs_diagrams()) {
    const auto lock = lock_gpu();
    return bridge().evaluate(batch.events);
  }
  const CallerNumbering& numbers = numbering();
  if (batch.needs_diagrams() && numbers.channels.empty()) {
    fail("weighting by single diagrams is for processes of up to {} diagrams, and '{}' has {}",
         amplitude::DiagramTrees::most_diagrams, process().name(), numbers.diagrams);
  }
  require_valid_inputs(batch, numbers);
  weigh(batch, [&](std::int64_t place, Weights& weights) { write_outputs(batch, numbers, place, weights); });
}

void Instance::weigh(const ChannelEvents& batch, const VisitWeights& visit) {
  const auto lock = lock_gpu();
  std::vector<std::vector<std::int64_t>>& places = evaluators_->places;
  for (std::vector<std::int64_t>& some : places) some.clear();
  for (std::int64_t place = 0; place < batch.events.count; ++place)
    places[batch.flavours != nullptr ? batch.flavours[place] : 0].push_back(place);
  for (int flavour = 0; flavour < std::ssize(places); ++flavour) {
    if (!places[flavour].empty()) weigher(flavour).weigh(batch.events, places[flavour], batch.needs_channels(), visit);
  }
}

}  // namespace kaon::detail::madgraph
