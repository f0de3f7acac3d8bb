#pragma once

#include <optional>
#include <span>
#include <string>

#include "kaon/bindings/bridge/suspect_events.hpp"
#include "kaon/bindings/madgraph/channels/caller_numbering.hpp"
#include "kaon/bindings/madgraph/channels/table_runner.hpp"
#include "kaon/bindings/madgraph/channels/weights.hpp"

namespace kaon::detail::madgraph {

/// Finds the Weights of one process's events.
class EventWeigher {
 public:
  /// `context` is that of a TableRunner. It, `process` and `numbering` must outlive this.
  EventWeigher(Context* context, const Process& process, const CallerNumbering& numbering, WeightOptions options);

  /// The number of helicities that chirality allows.
  int contributing_helicities() const;

  /// Visits the events at `places` in turn. Of `events` it reads the momenta, their strides and the couplings. As in a
  /// Bridge, a value that double precision cannot give is redone.
  void weigh(const HostEvents& events, std::span<const std::int64_t> places, bool with_channels,
             const VisitWeights& visit);

 private:
  /// What the momenta of an event call for.
  struct Inspection {
    std::optional<std::string> fault;
    std::optional<double> value;
  };

  Inspection inspect(const double* momenta, const double* alpha_s);
  void run_one(const double* momenta, const double* alpha_s);
  void prepare_channels();
  void read_weights(int event, const Inspection& inspection, bool with_channels);

  Context* context_;
  const Process& process_;
  const CallerNumbering& numbering_;
  WeightOptions options_;
  amplitude::TableOptions table_options_;
  bridge::SuspectEvents suspects_;
  std::vector<int> helicity_details_;
  std::vector<int> flow_details_;
  std::unique_ptr<TableRunner> values_;
  /// Made when it is first needed.
  std::unique_ptr<TableRunner> channels_;
  /// One round's events, as [event][leg][component] and in blocks.
  std::vector<double> momenta_, blocks_, alpha_s_;
  std::vector<Inspection> inspections_;
  Weights weights_;
};

}  // namespace kaon::detail::madgraph
