#include "kaon/bindings/madgraph/channels/caller_numbering.hpp"

#include <algorithm>

#include "kaon/amplitude/model/model_assembly.hpp"

namespace kaon::detail::madgraph {

Channel channel_of(const Process& process, const amplitude::DiagramTree& tree) {
  Channel channel;
  for (const amplitude::SingleDiagram::Line& line : tree.lines) {
    if (line.particle != amplitude::SingleDiagram::Line::contact)
      channel.lines.push_back({line.legs, std::abs(process.model().particles[line.particle].pdg)});
  }
  std::ranges::sort(channel.lines);
  std::vector<amplitude::DiagramTree::Node> nodes = tree.nodes;
  std::ranges::sort(nodes, {}, &amplitude::DiagramTree::Node::branches);
  for (const amplitude::DiagramTree::Node& node : nodes) channel.orders.push_back(node.vertex->orders);
  return channel;
}

const Particle* particle_of(const Process& process, const Channel::Line& line) {
  const int index = amplitude::particle_with_code(process.model(), line.pdg);
  return index >= 0 ? &process.model().particles[index] : nullptr;
}

bool is_mapped_as_massless(const Process& process, const Channel::Line& line) {
  constexpr int z = 23, higgs = 25;
  const bool is_spacelike = process.incoming() == 2 && amplitude::has_leg(line.legs, 1);
  return particle_of(process, line)->mass == 0 || (is_spacelike && (line.pdg == z || line.pdg == higgs));
}

int family_code(const Particle& particle) {
  constexpr int quarks = 81, charged_leptons = 82, neutrinos = 83;
  const int code = std::abs(particle.pdg);
  if (particle.spin != Spin::fermion || particle.mass > 0 || code > 16) return particle.pdg;
  return (particle.pdg < 0 ? -1 : 1) * (code <= 10 ? quarks : code % 2 == 1 ? charged_leptons : neutrinos);
}

}  // namespace kaon::detail::madgraph
