#pragma once

#include <functional>
#include <memory>

#include "kaon/bindings/bridge/bridge.hpp"
#include "kaon/bindings/madgraph/channels/channel_events.hpp"

namespace kaon::detail::madgraph {

class EventWeigher;

/// What a handle of any interface points to. Any thread may make and use one. On a CPU it computes on that thread,
/// and starts neither MPI nor Kokkos. On a GPU it starts both, and instances take turns. It builds each table when that
/// is first needed.
class Instance {
 public:
  Instance(std::vector<Process> flavours, WeightOptions options, std::function<CallerNumbering()> make_numbering);
  Instance(const Instance&) = delete;
  Instance& operator=(const Instance&) = delete;
  ~Instance();

  const Process& process() const { return flavours_[0]; }
  const CallerNumbering& numbering();
  /// The number of the first flavour's helicities that chirality allows.
  int contributing_helicities();

  /// Fills in the batch's outputs. Without diagrams and flavours, a Bridge does that.
  void evaluate(const ChannelEvents& batch);
  /// Leaves the outputs to `visit`.
  void weigh(const ChannelEvents& batch, const VisitWeights& visit);

 private:
  struct Evaluators;

  Bridge& bridge();
  EventWeigher& weigher(int flavour);

  std::vector<Process> flavours_;
  WeightOptions options_;
  std::function<CallerNumbering()> make_numbering_;
  std::optional<CallerNumbering> numbering_;
  std::unique_ptr<Evaluators> evaluators_;
};

}  // namespace kaon::detail::madgraph
