#include "kaon/amplitude/recursion/size_limits.hpp"

#include <cmath>
#include <functional>

#include "kaon/amplitude/recursion/helicity_plan.hpp"
#include "kaon/core/error.hpp"

namespace kaon::detail::amplitude {
namespace {

/// The colour matrix grows with the square of this.
constexpr double most_orderings = 5040;

double factorial(int count) { return std::tgamma(count + 1); }

template <class Predicate>
int count_legs(const Process& process, const Predicate& counts) {
  int count = 0;
  for (int leg = 0; leg < process.legs(); ++leg) count += counts(process.particle(leg)) ? 1 : 0;
  return count;
}

}  // namespace

void require_manageable_colour(const Process& process) {
  const int gluons = count_legs(process, [](const Particle& particle) { return particle.colour == Colour::octet; });
  const int coloured = count_legs(process, [](const Particle& particle) { return particle.colour != Colour::singlet; });
  const int lines = (coloured - gluons + count_legs(process, std::mem_fn(&Particle::is_sextet))) / 2;
  const double orderings =
      std::round(lines == 0 ? factorial(std::max(gluons - 2, 0)) : lines * factorial(gluons + lines - 1));
  if (orderings <= most_orderings) return;
  fail("the process '{}' is too large: it has {:.0f} colour orderings, and the limit is {:.0f}", process.name(),
       orderings, most_orderings);
}

double estimate_products(const Process& process, const Orderings& orderings) {
  const int chiral = count_legs(process, is_chiral);
  double cuts = 0;
  for (const PartialAmplitude& amplitude : orderings.amplitudes) {
    cuts += amplitude.tensor.empty() ? 0 : static_cast<double>(amplitude.cuts.size());
  }
  return cuts * std::ldexp(process.helicity_combinations(), -chiral / 2);
}

void require_table_memory(const Process& process, const Orderings& orderings, double available_bytes) {
  const double bytes = bytes_for_product * estimate_products(process, orderings);
  if (bytes <= available_bytes) return;
  fail("the process '{}' is too large: its table needs about {:.3g} GB, and a rank has {:.3g} GB", process.name(),
       bytes / 1e9, available_bytes / 1e9);
}

}  // namespace kaon::detail::amplitude
