#include "kaon/events/weights/systematics.hpp"

#include "kaon/core/launch.hpp"
#include "kaon/events/pdf/member_bundle.hpp"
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

/// The products of one event's couplings and densities, for the variations of a bundle.
class VariedProducts {
 public:
  KAON_INLINE VariedProducts(const Systematics::Bundle& bundle, const Variation* variations,
                             const Systematics::Member* members)
      : bundle_(bundle), variations_(variations + bundle.first), members_(members) {}

  KOKKOS_INLINE_FUNCTION void find(const ScaleHistory& history, const OtherScales& others, const Beams& beams) {
    const Variation& variation = variations_[0];
    const double other_scale = variation.dynamic > 0 ? others.values[variation.dynamic - 1] : 0;
    const auto alpha_s = [&](double scale) { return members_[variation.member].coupling.at(2 * std::log(scale)); };
    const double hard = alpha_s(variation.renormalisation * (other_scale > 0 ? other_scale : history.renormalisation));
    double couplings = 1;
    for (int power = 0; power < history.hard_power; ++power) couplings *= hard;
    for (int emission = 0; emission < history.emissions; ++emission)
      couplings *= alpha_s(variation.emission * history.emission_scales[emission]);
    for (int index = 0; index < bundle_.count; ++index) values[index] = couplings;
    for (int beam = 0; beam < 2; ++beam) {
      const int last = history.parton_counts[beam] - 1;
      if (last < 0) continue;
      const ScaleHistory::Parton* partons = history.partons[beam];
      const double highest = variation.factorisation * (other_scale > 0 ? other_scale : partons[last].scale);
      take_density(parton_in(beams.hadron[beam], partons[last].pdg), partons[last].x, highest, false);
      for (int step = 0; step < last; ++step) {
        const int parton = parton_in(beams.hadron[beam], partons[step].pdg);
        const double scale = smaller(variation.emission * partons[step].scale, highest);
        take_density(parton, partons[step].x, scale, false);
        take_density(parton, partons[step + 1].x, scale, true);
      }
    }
  }

  double values[most_bundled];

 private:
  KOKKOS_INLINE_FUNCTION void take_density(int parton, double x, double scale, bool divides) {
    const double log_x = std::log(x), log_q2 = 2 * std::log(scale);
    double densities[most_bundled];
    if (bundle_.values == nullptr || !interpolate_bundle(members_[variations_[0].member].pdf, bundle_.values,
                                                         bundle_.count, log_x, log_q2, parton, densities)) {
      for (int index = 0; index < bundle_.count; ++index) {
        double by_parton[parton_count];
        members_[variations_[index].member].pdf.at(log_x, log_q2, 1U << parton, by_parton);
        densities[index] = by_parton[parton];
      }
    }
    for (int index = 0; index < bundle_.count; ++index)
      values[index] = divides ? values[index] / densities[index] : values[index] * densities[index];
  }

  const Systematics::Bundle& bundle_;
  const Variation* variations_;
  const Systematics::Member* members_;
};

bool are_equal(const StrongCoupling& first, const StrongCoupling& second) {
  return std::ranges::equal(first.knots, second.knots, [](const CouplingKnot& one, const CouplingKnot& other) {
    return one.log_q2 == other.log_q2 && one.value == other.value;
  });
}

}  // namespace

Systematics::Systematics(Context& context, const RunSetup& setup, const Variations& variations, bool has_fixed_coupling)
    : context_(context), setup_(setup) {
  std::vector<StrongCoupling> couplings;
  for (const PdfSet& member : variations.members) {
    couplings.push_back(has_fixed_coupling ? setup.coupling : member.coupling().value_or(setup.coupling));
    densities_.emplace_back(context, &member, couplings.back());
  }
  if (densities_.empty()) densities_.emplace_back(context, nullptr, setup.coupling);
  std::vector<Member> members;
  members.reserve(densities_.size());
  for (const PartonDensities& densities : densities_) members.push_back({densities.pdf(), densities.coupling()});
  members_ = upload(context, systematics_label, members);

  std::vector<Variation> all = variations.list;
  const auto belongs_with = [&](Variation variation, const Variation& first) {
    const int member = std::exchange(variation.member, first.member);
    return variation == first && member != first.member && are_equal(couplings[member], couplings[first.member]) &&
           can_be_bundled(variations.members[member], variations.members[first.member]);
  };
  std::vector<Bundle> bundles;
  for (int first = 0, end = 1; first < std::ssize(all); first = end++) {
    while (end < std::ssize(all) && end - first < most_bundled && belongs_with(all[end], all[first])) ++end;
    bundles.push_back({first, end - first, nullptr});
    if (end - first == 1) continue;
    std::vector<const PdfSet*> bundled;
    for (int index = first; index < end; ++index) bundled.push_back(&variations.members[all[index].member]);
    bundles.back().values =
        bundled_values_.emplace_back(upload(context, systematics_label, bundled_values(bundled))).data();
  }
  bundles.push_back({static_cast<int>(all.size()), 1, nullptr});
  all.emplace_back();
  bundles_ = upload(context, systematics_label, bundles);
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
  const auto bundles = bundles_;
  const Beams beams = setup_.beams;
  const auto events = static_cast<LocalIndex>(points.size()), own = static_cast<LocalIndex>(bundles.size()) - 1;
  const std::size_t count = variations.size() - 1;
  const auto ratios = allocate<DeviceView<double>>(systematics_label, events * count);
  for_each(
      context_, {systematics_label, 8.0 * static_cast<double>(ratios.size()), 256}, events,
      KOKKOS_LAMBDA(LocalIndex event) {
        VariedProducts usual(bundles(own), variations.data(), members.data());
        usual.find(factors_of(event), others(event), beams);
        for (LocalIndex bundle = 0; bundle < own; ++bundle) {
          VariedProducts varied(bundles(bundle), variations.data(), members.data());
          varied.find(factors_of(event), others(event), beams);
          for (int index = 0; index < bundles(bundle).count; ++index) {
            const double ratio = varied.values[index] / usual.values[0];
            // A density in a denominator may vanish, and such a history then has no weight.
            ratios(event * count + bundles(bundle).first + index) = std::isfinite(ratio) ? ratio : 0;
          }
        }
      });
  return download(context_, ratios);
}

}  // namespace kaon::detail::events
