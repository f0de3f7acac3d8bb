#include "kaon/events/weights/systematics.hpp"

#include "kaon/core/launch.hpp"
#include "kaon/events/sampling/luminosity.hpp"

namespace kaon::detail::events {
namespace {

constexpr const char* systematics_label = "kaon::events::systematics";

/// An event's value of each DynamicScale from 1 on, in the laboratory.
struct OtherScales {
  double values[4];
};

OtherScales other_scales(const Process& process, const KeptPoint& point) {
  double energies = 0, masses = 0;
  FourMomentum total{};
  for (int leg = process.incoming(); leg < process.legs(); ++leg) {
    const FourMomentum& p = point.momenta[leg];
    if (p.transverse() > 0) energies += p.e * p.transverse() / std::sqrt(p.dot_space(p));
    masses += std::hypot(p.transverse(), process.particle(leg).mass);
    total = total + p;
  }
  // One particle alone has no transverse energy, and takes its mass as a run with that choice does.
  return {{energies > 0 ? energies : masses, masses, masses / 2, std::sqrt(total.dot(total))}};
}

KOKKOS_INLINE_FUNCTION double varied_product(const ScaleHistory& history, double other_scale,
                                             const Variation& variation, const Systematics::Member& member,
                                             const Beams& beams) {
  const auto alpha_s = [&](double scale) { return member.coupling.at(2 * std::log(scale)); };
  const double hard = alpha_s(variation.renormalisation * (other_scale > 0 ? other_scale : history.renormalisation));
  double product = 1;
  for (int power = 0; power < history.hard_power; ++power) product *= hard;
  for (int emission = 0; emission < history.emissions; ++emission)
    product *= alpha_s(variation.emission * history.emission_scales[emission]);
  for (int beam = 0; beam < 2; ++beam) {
    const int last = history.parton_counts[beam] - 1;
    if (last < 0) continue;
    const ScaleHistory::Parton* partons = history.partons[beam];
    const auto density = [&](int pdg, double x, double scale) {
      const int parton = parton_in(beams.hadron[beam], pdg);
      double densities[parton_count];
      member.pdf.at(std::log(x), 2 * std::log(scale), 1U << parton, densities);
      return densities[parton];
    };
    const double highest = variation.factorisation * (other_scale > 0 ? other_scale : partons[last].scale);
    product *= density(partons[last].pdg, partons[last].x, highest);
    for (int step = 0; step < last; ++step) {
      const double scale = smaller(variation.emission * partons[step].scale, highest);
      product *=
          density(partons[step].pdg, partons[step].x, scale) / density(partons[step].pdg, partons[step + 1].x, scale);
    }
  }
  return product;
}

}  // namespace

Systematics::Systematics(Context& context, const RunSetup& setup, const Variations& variations, bool has_fixed_coupling)
    : context_(context), setup_(setup) {
  for (const PdfSet& member : variations.members)
    densities_.emplace_back(context, &member,
                            has_fixed_coupling ? setup.coupling : member.coupling().value_or(setup.coupling));
  if (densities_.empty()) densities_.emplace_back(context, nullptr, setup.coupling);
  std::vector<Member> members;
  members.reserve(densities_.size());
  for (const PartonDensities& densities : densities_) members.push_back({densities.pdf(), densities.coupling()});
  members_ = upload(context, systematics_label, members);
  std::vector<Variation> all = variations.list;
  all.insert(all.begin(), Variation());
  variations_ = upload(context, systematics_label, all);
}

std::vector<double> Systematics::factors(std::span<const KeptPoint> points,
                                         const std::vector<ScaleHistory>& histories) const {
  std::vector<OtherScales> on_host;
  on_host.reserve(points.size());
  for (const KeptPoint& point : points) on_host.push_back(other_scales(setup_.groups[point.group].process, point));
  const auto others = upload(context_, systematics_label, on_host);
  const auto factors_of = upload(context_, systematics_label, histories);
  const auto members = members_;
  const auto variations = variations_;
  const Beams beams = setup_.beams;
  const auto events = static_cast<LocalIndex>(points.size());
  const auto products = allocate<DeviceView<double>>(systematics_label, events * variations.size());
  // One variation after another, so that a CPU keeps one member's grid in its cache.
  for_each(
      context_, {systematics_label, 8.0 * static_cast<double>(products.size()), 32},
      static_cast<LocalIndex>(products.size()), KOKKOS_LAMBDA(LocalIndex item) {
        const Variation& variation = variations(item / events);
        const LocalIndex event = item % events;
        const double other_scale = variation.dynamic > 0 ? others(event).values[variation.dynamic - 1] : 0;
        products(item) = varied_product(factors_of(event), other_scale, variation, members(variation.member), beams);
      });
  const std::vector<double> all = download(context_, products);
  std::vector<double> ratios(all.begin() + events, all.end());
  for (std::size_t item = 0; item < ratios.size(); ++item) {
    ratios[item] /= all[item % events];
    // A density in a denominator may vanish, and such a history then has no weight.
    if (!std::isfinite(ratios[item])) ratios[item] = 0;
  }
  return ratios;
}

}  // namespace kaon::detail::events
