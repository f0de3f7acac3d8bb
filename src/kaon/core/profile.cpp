#include "kaon/core/profile.hpp"

#include <vector>

namespace kaon {

std::string_view name_of(Activity activity) {
  constexpr std::string_view names[] = {"kernel", "copy", "mpi_wait"};
  return names[static_cast<int>(activity)];
}

void Profile::add(std::string_view label, const Cost& cost) {
  const auto found = costs_.find(label);
  if (found == costs_.end()) {
    costs_.emplace(label, cost);
    return;
  }
  found->second.calls += cost.calls;
  found->second.seconds += cost.seconds;
  found->second.bytes += cost.bytes;
}

double Profile::bytes(Activity activity) const {
  double total = 0;
  for (const auto& [label, cost] : costs_) {
    if (cost.activity == activity) total += cost.bytes;
  }
  return total;
}

Profile::Costs Profile::over_ranks(const Communicator& communicator) const {
  if (!communicator.is_root()) {
    for (const auto& [label, cost] : costs_) {
      communicator.send(label, 0);
      communicator.send(std::span(&cost, 1), 0);
    }
    communicator.send(std::string(), 0);
    return {};
  }
  Costs merged = costs_;
  for (int rank = 1; rank < communicator.size(); ++rank) {
    for (std::string label; !(label = communicator.receive<std::string>(rank)).empty();) {
      const Cost cost = communicator.receive<std::vector<Cost>>(rank)[0];
      Cost& all = merged[label];
      all = {cost.activity, std::max(all.calls, cost.calls), std::max(all.seconds, cost.seconds),
             all.bytes + cost.bytes};
    }
  }
  return merged;
}

}  // namespace kaon
