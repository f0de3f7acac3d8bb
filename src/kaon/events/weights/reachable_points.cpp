#include "kaon/events/weights/reachable_points.hpp"

#include <algorithm>

#include "kaon/events/processes/subprocesses.hpp"

namespace kaon::detail::events {

ReachablePoints::ReachablePoints(const RunSetup& setup)
    : setup_(setup), covered_{interactions_of(setup.groups[0].process.model())} {}

ReachablePoints::Interactions ReachablePoints::interactions_of(const Model& model) {
  Interactions found;
  for (const Vertex& vertex : model.vertices) {
    if (std::ranges::any_of(vertex.parts, [](const Vertex::Part& part) { return part.couplings != Couplings{}; }))
      found.emplace(vertex.particles, vertex.orders);
  }
  return found;
}

void ReachablePoints::require(const Model& model, const CommandLine& line) {
  for (const SubprocessGroup& group : setup_.groups) {
    for (int leg = 0; leg < group.process.legs(); ++leg) {
      const Particle& particle = group.process.particle(leg);
      if (!ParamCard::agrees(model.particles[particle.antiparticle].mass, particle.mass))
        line.refuse(fmt::format("this point gives {} another mass than it has in the events", particle.name));
    }
  }
  const Interactions own = interactions_of(model);
  if (std::ranges::any_of(covered_, [&](const Interactions& known) { return std::ranges::includes(known, own); }))
    return;
  // With the run's vertices as well, no coupling that the point turns off lets diagrams of a higher order step in.
  const auto both = std::make_shared<Model>(setup_.groups[0].process.model());
  for (const Vertex& vertex : model.vertices) {
    if (!covered_[0].contains({vertex.particles, vertex.orders})) both->vertices.push_back(vertex);
  }
  const std::string opened = subprocess_beyond(
      setup_.groups, group_subprocesses(ProcessPattern::all_in(both, setup_.process), setup_.cut_rules(), {}));
  if (!opened.empty()) {
    line.refuse(fmt::format(
        "this point has the subprocess '{}', of which the run makes no events; give its couplings a value in the run's "
        "parameter card too",
        opened));
  }
  covered_.push_back(own);
}

}  // namespace kaon::detail::events
