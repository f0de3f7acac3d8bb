// The outgoing particles split off one at a time, each in a two-body decay of what is left.

#include "kaon/bindings/madgraph/channels/probe_point.hpp"

#include <cmath>
#include <numbers>
#include <random>

#include "kaon/events/kinematics/four_momentum.hpp"

namespace kaon::detail::madgraph {
namespace {

using events::FourMomentum;

/// That of the particle with the mass `own`, in the frame in which it and the `other` have the energy `total`.
FourMomentum in_pair(double total, double own, double other, double cos_theta, double phi) {
  const double length = events::decay_momentum(total * total, own * own, other * other);
  const double transverse = length * std::sqrt(1 - cos_theta * cos_theta);
  return {std::hypot(length, own), transverse * std::cos(phi), transverse * std::sin(phi), length * cos_theta};
}

}  // namespace

std::vector<double> probe_point(const Process& process, unsigned seed) {
  std::mt19937 generator(seed);
  const auto between = [&](double low, double high) {
    return low + (high - low) * static_cast<double>(generator()) / std::mt19937::max();
  };
  const auto mass_of = [&](int leg) { return process.particle(leg).mass; };
  double threshold = 0;
  for (int leg = process.incoming(); leg < process.legs(); ++leg) threshold += mass_of(leg);
  double mass = process.incoming() == 1 ? mass_of(0)
                : process.legs() == 3   ? threshold
                                        : 100 + 2 * (threshold + mass_of(0) + mass_of(1));
  FourMomentum left{mass, 0, 0, 0};
  std::vector<FourMomentum> legs{left};
  if (process.incoming() == 2)
    legs = {in_pair(mass, mass_of(0), mass_of(1), 1, 0), in_pair(mass, mass_of(1), mass_of(0), -1, 0)};
  for (int leg = process.incoming(); leg + 1 < process.legs(); ++leg) {
    threshold -= mass_of(leg);
    const double spare = mass - mass_of(leg) - threshold;
    const double rest = leg + 2 < process.legs() ? threshold + between(0.4, 0.9) * spare : mass_of(leg + 1);
    const double cos_theta = between(-0.9, 0.9), phi = between(0, 2 * std::numbers::pi);
    legs.push_back(in_pair(mass, mass_of(leg), rest, cos_theta, phi).boosted(left, mass));
    left = left - legs.back();
    mass = rest;
  }
  legs.push_back(left);
  std::vector<double> momenta;
  for (const FourMomentum& p : legs) momenta.insert(momenta.end(), {p.e, p.x, p.y, p.z});
  return momenta;
}

}  // namespace kaon::detail::madgraph
