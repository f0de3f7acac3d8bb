#include "kaon/amplitude/recursion/tree_cuts.hpp"

#include <map>
#include <tuple>
#include <utility>

namespace kaon::detail::amplitude {
namespace {

LegSet other_legs(const Process& process, LegSet legs) { return all_legs(process) ^ legs; }

/// Roughly the multiply-adds for each amplitude: the product, and the rest's vertex, which all the branch's helicities
/// share. A Dirac product counts little, since other vertices need the same one anyway.
double cost_of_cut(const Process& process, const Vertex& centre, const Current& branch) {
  const Particle& particle = process.model().particles[branch.particle];
  const bool rest_is_real = fermions_in(process, other_legs(process, branch.legs)) == 0;
  const bool has_real_side = rest_is_real || fermions_in(process, branch.legs) == 0;
  const double product = particle.has_high_spin()        ? 64
                         : particle.spin == Spin::scalar ? 4
                         : particle.spin == Spin::vector ? (has_real_side ? 8 : 16)
                                                         : (particle.mass > 0 ? 4 : 8);
  const double vertex = centre.lorentz == Lorentz::ffv ? 30 : rest_is_real ? 40 : 80;
  return product + vertex / (1 << size_of(branch.legs));
}

/// Whether cutting `branch` leaves a rest of gluons alone, which is real and serves all the quarks' spins. From five
/// gluons on, so few of its orderings are independent that this outweighs its size.
bool separates_gluons_from_massive_quarks(const Process& process, LegSet branch) {
  bool has_massive_quark = false;
  for (int leg = 0; leg < process.legs(); ++leg) {
    const Particle& particle = process.particle(leg);
    if (!has_leg(branch, leg) && particle.colour != Colour::octet) return false;
    has_massive_quark |= particle.colour != Colour::singlet && particle.mass > 0;
  }
  return has_massive_quark && size_of(other_legs(process, branch)) >= 5;
}

// The choice must not depend on coupling orders, since cuts that differ only in those share their rest.
int slot_to_cut(const Process& process, const Fusion& centre, const std::vector<Current>& currents) {
  const auto rank = [&](int slot) {
    const Current& branch = currents[centre.currents[slot]];
    return std::tuple(!separates_gluons_from_massive_quarks(process, branch.legs), -size_of(branch.legs),
                      cost_of_cut(process, *centre.vertex, branch), branch.legs);
  };
  int best = 0;
  for (int slot = 1; slot < centre.slots(); ++slot) {
    if (rank(slot) < rank(best)) best = slot;
  }
  return best;
}

}  // namespace

std::vector<TreeCut> cut_trees(const Process& process, const std::vector<CountedFusion>& centres,
                               std::vector<Current>& currents) {
  std::map<std::tuple<LegSet, int, Orders>, int> rests;
  std::map<std::pair<int, int>, Orders> products;
  // A rest meets the same fusions once with each of its branches, and takes them from the first.
  std::map<int, int> first_branch;
  for (auto [fusion, orders, total] : centres) {
    fusion.out_slot = slot_to_cut(process, fusion, currents);
    const int branch = std::exchange(fusion.currents[fusion.out_slot], -1);
    for (const int operand : fusion.currents) orders = operand < 0 ? orders : orders + currents[operand].orders;
    const Current rest{other_legs(process, currents[branch].legs), fusion.out_particle(process.model()), orders, true};
    const auto [found, is_new] = rests.emplace(std::tuple(rest.legs, rest.particle, rest.orders), currents.size());
    if (is_new) currents.push_back(rest);
    if (first_branch.emplace(found->second, branch).first->second == branch)
      currents[found->second].fusions.push_back(fusion);
    products[{branch, found->second}] = total;
  }
  std::vector<TreeCut> cuts;
  cuts.reserve(products.size());
  for (const auto& [pair, orders] : products) cuts.push_back({pair.first, pair.second, orders});
  return cuts;
}

int fermions_in(const Process& process, LegSet legs) {
  int count = 0;
  for (int leg = 0; leg < process.legs(); ++leg)
    count += has_leg(legs, leg) && process.particle(leg).is_fermion() ? 1 : 0;
  return count;
}

}  // namespace kaon::detail::amplitude
