// The outgoing particles split off one at a time, each in a two-body decay of what is left.

#include "kaon/bindings/madgraph/channels/probe_point.hpp"

#include <array>
#include <cmath>
#include <numbers>
#include <random>

namespace kaon::detail::madgraph {
namespace {

using Momentum = std::array<double, 4>;

/// That of the particle with the mass `own`, in the frame in which it and the `other` have the energy `total`.
Momentum in_pair(double total, double own, double other, double cos_theta, double phi) {
  const double energy = (total * total + own * own - other * other) / (2 * total);
  const double length = std::sqrt(energy * energy - own * own);
  const double transverse = length * std::sqrt(1 - cos_theta * cos_theta);
  return {energy, transverse * std::cos(phi), transverse * std::sin(phi), length * cos_theta};
}

/// From the rest frame of `frame`, whose mass is given.
Momentum boosted(Momentum p, const Momentum& frame, double mass) {
  const double energy = (p[0] * frame[0] + p[1] * frame[1] + p[2] * frame[2] + p[3] * frame[3]) / mass;
  for (int axis = 1; axis < 4; ++axis) p[axis] += frame[axis] * (p[0] + energy) / (frame[0] + mass);
  p[0] = energy;
  return p;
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
  Momentum left{mass};
  std::vector<Momentum> legs{left};
  if (process.incoming() == 2)
    legs = {in_pair(mass, mass_of(0), mass_of(1), 1, 0), in_pair(mass, mass_of(1), mass_of(0), -1, 0)};
  for (int leg = process.incoming(); leg + 1 < process.legs(); ++leg) {
    threshold -= mass_of(leg);
    const double spare = mass - mass_of(leg) - threshold;
    const double rest = leg + 2 < process.legs() ? threshold + between(0.4, 0.9) * spare : mass_of(leg + 1);
    const double cos_theta = between(-0.9, 0.9), phi = between(0, 2 * std::numbers::pi);
    legs.push_back(boosted(in_pair(mass, mass_of(leg), rest, cos_theta, phi), left, mass));
    for (int mu = 0; mu < 4; ++mu) left[mu] -= legs.back()[mu];
    mass = rest;
  }
  legs.push_back(left);
  std::vector<double> momenta;
  for (const Momentum& momentum : legs) momenta.insert(momenta.end(), momentum.begin(), momentum.end());
  return momenta;
}

}  // namespace kaon::detail::madgraph
