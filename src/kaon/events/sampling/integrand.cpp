#include "kaon/events/sampling/integrand.hpp"

#include "kaon/core/launch.hpp"
#include "kaon/events/cuts/decay_window.hpp"
#include "kaon/events/cuts/observables.hpp"
#include "kaon/events/kinematics/rest_frame.hpp"
#include "kaon/events/phase_space/draw_point.hpp"
#include "kaon/events/phase_space/peak_resolution.hpp"
#include "kaon/events/phase_space/point_density.hpp"
#include "kaon/events/sampling/adaptation.hpp"

namespace kaon::detail::events {
namespace {

constexpr double picobarns_in_inverse_square_gev = 389379660;
/// A point is as much work as this many elements of an array.
constexpr int point_weight = 32;

std::vector<PartonPair> parton_pairs(const SubprocessGroup& group, const Beams& beams) {
  std::vector<PartonPair> pairs;
  for (const Subprocess& subprocess : group.subprocesses) {
    PartonPair& pair = pairs.emplace_back();
    pair.is_mirrored = subprocess.is_mirrored;
    for (int leg = 0; leg < 2; ++leg) {
      const int hadron = beams.hadron[subprocess.is_mirrored ? 1 - leg : leg];
      pair.hadrons[leg] = static_cast<std::int8_t>(hadron);
      if (hadron != 0) pair.partons[leg] = parton_in(hadron, subprocess.pdg[leg]);
    }
    for (int leg = 0; leg < std::min(group.process.legs(), most_legs); ++leg)
      pair.codes[leg] = static_cast<std::int8_t>(parton_of(subprocess.pdg[leg]) >= 0 ? subprocess.pdg[leg] : 21);
  }
  return pairs;
}

/// A matrix element averages over two helicities of a neutrino, but a beam has only the one that interacts. A heavy
/// neutrino that is slow enough for its other helicity to matter is taken as unpolarised, like any other particle.
double spin_factor(const Process& process, const Beams& beams) {
  double factor = 1;
  for (int beam = 0; beam < 2 && process.incoming() == 2; ++beam) {
    const Particle& particle = process.particle(beam);
    const int code = std::abs(particle.pdg);
    if ((code == 12 || code == 14 || code == 16) && square(particle.mass) < 1e-4 * beams.s &&
        !process.is_polarised(beam))
      factor *= 2;
  }
  return factor;
}

double window_factor(const Process& process, const RunSetup& setup) {
  double factor = 1;
  for (const ProcessPart& part : process.parts()) {
    if (part.parent >= 0)
      factor *= DecayWindow(process.model().particles[part.parent], setup.resonance_window,
                            peak_resolution(setup.beams).window)
                    .factor;
  }
  return factor;
}

void draw_points(Context& context, const PhaseSpace& space, const DeviceView<KinematicCut>& cuts, std::uint64_t seed,
                 std::uint32_t stream, IndexRange points, const PointBatch& batch) {
  const GlobalIndex first = points.begin;
  const auto count = static_cast<LocalIndex>(points.size());
  for_each(
      context, {"kaon::events::draw_and_cut", batch.momenta.first(count).bytes(), point_weight}, count,
      KOKKOS_LAMBDA(LocalIndex index) {
        PointDrawer drawer(space, RandomSequence(seed, first + index, stream));
        PhaseSpacePoint point;
        if (!drawer.draw(point)) return;
        const Observables observables(point.momenta, space.outgoing, point.rapidity + space.beams.rapidity);
        if (!observables.pass(cuts.data(), static_cast<int>(cuts.size()))) return;
        const LocalIndex slot = batch.claim();
        batch.numbers(slot) = first + index;
        batch.s(slot) = point.s;
        batch.rapidities(slot) = point.rapidity;
        for (int leg = 0; leg < space.incoming + space.outgoing; ++leg) {
          const FourMomentum p =
              leg < space.incoming ? space.incoming_momentum(leg, point.s) : point.momenta[leg - space.incoming];
          store_momentum(batch.momenta, slot, leg, p);
        }
        for (int choice = 0; choice < drawer.choices(); ++choice)
          batch.alternative(slot, choice) = drawer.alternative(choice);
        batch.alternative(slot, drawer.choices()) = -1;
      });
}

void boost_to_helicity_frame(Context& context, std::uint32_t frame, const PointBatch& batch) {
  for_each(
      context, {"kaon::events::helicity_frame", 2 * batch.momenta.first(batch.size).bytes(), 8}, batch.size,
      KOKKOS_LAMBDA(LocalIndex slot) {
        const int legs = batch.momenta.legs();
        FourMomentum momenta[most_legs];
        for (int leg = 0; leg < legs; ++leg) momenta[leg] = batch.momentum(slot, leg);
        to_rest_frame_of(frame, momenta, legs);
        for (int leg = 0; leg < legs; ++leg) store_momentum(batch.helicity_momenta, slot, leg, momenta[leg]);
      });
}

void weigh_partons(Context& context, const PhaseSpace& space, const Luminosity& luminosity, double constant_factor,
                   const PointBatch& batch) {
  for_each(
      context, {"kaon::events::parton_densities", batch.momenta.first(batch.size).bytes(), point_weight}, batch.size,
      KOKKOS_LAMBDA(LocalIndex slot) {
        const ClusteredPoint* clustered = batch.clustering_of(slot);
        if (clustered != nullptr && !clustered->passes) {
          batch.alpha_s(slot) = batch.weights(slot) = batch.magnitudes(slot) = 0;
          return;
        }
        const PhaseSpacePoint point = batch.point(space, slot);
        const PointLuminosity partons(luminosity, space, point, clustered);
        double sum = 0;
        for (int subprocess = 0; subprocess < luminosity.subprocess_count; ++subprocess) sum += partons.of(subprocess);
        double factor = constant_factor / (2 * std::sqrt(point.s));
        if (space.incoming == 2)
          factor *= picobarns_in_inverse_square_gev / (2 * space.incoming_momentum(0, point.s).z);
        // dx1 dx2 f1 f2 = ds dy (x1 f1) (x2 f2) / s
        if (space.beams.hadrons > 0) factor /= point.s;
        batch.alpha_s(slot) = partons.alpha_s();
        batch.weights(slot) = factor * sum;
        batch.magnitudes(slot) = factor * partons.magnitude();
      });
}

template <int Capacity>
void divide_by_density(Context& context, const PhaseSpace& space, const PointBatch& batch) {
  for_each(
      context, {"kaon::events::channel_density", batch.momenta.first(batch.size).bytes(), point_weight}, batch.size,
      KOKKOS_LAMBDA(LocalIndex slot) {
        const PhaseSpacePoint point = batch.point(space, slot);
        const double density = batch.magnitudes(slot) == 0 ? 0 : PointDensity<Capacity>(space, point).value();
        // Rounding can put a point just outside the range that it was drawn from.
        const double factor = density == 0 ? 0 : batch.matrix_elements(slot) / density;
        const double weight = batch.weights(slot) *= factor;
        batch.magnitudes(slot) *= std::abs(factor);
        batch.squares(slot) = weight * weight;
      });
}

}  // namespace

Integrand::Integrand(Context& context, const RunSetup& setup, int group, const PartonDensities& densities)
    : context_(context),
      seed_(setup.seed),
      group_(group),
      element_(context, setup.groups[group].process, Precision::double_precision, TChannelWidths::gauge_invariant,
               peak_resolution(setup.beams)),
      off_shell_(OffShellShare::of(context, setup, setup.groups[group].process)),
      helicity_frame_(setup.helicity_frame),
      has_strong_coupling_(setup.groups[group].process.model().alpha_s > 0),
      constant_factor_(setup.groups[group].factor * spin_factor(setup.groups[group].process, setup.beams) *
                       window_factor(setup.groups[group].process, setup)),
      channels_(setup.groups[group], setup.beams),
      host_probabilities_(initial_probabilities(channels_)),
      nodes_(upload(context, "kaon::events::nodes", channels_.nodes)),
      splits_(upload(context, "kaon::events::splits", channels_.splits)),
      terms_(upload(context, "kaon::events::mass_terms", channels_.terms)),
      probabilities_(upload(context, "kaon::events::probabilities", host_probabilities_)),
      cuts_(upload(context, "kaon::events::cuts", setup.groups[group].cuts)) {
  const Process& process = setup.groups[group].process;
  space_ = {nodes_.data(),
            static_cast<int>(nodes_.size()),
            splits_.data(),
            terms_.data(),
            probabilities_.data(),
            setup.beams,
            process.incoming(),
            process.legs() - process.incoming(),
            {}};
  for (int leg = 0; leg < process.legs(); ++leg) space_.masses[leg] = square(process.particle(leg).mass);
  const std::vector<PartonPair> pairs = parton_pairs(setup.groups[group], setup.beams);
  subprocesses_ = upload(context, "kaon::events::subprocesses", pairs);
  luminosity_ = {setup.scales,         densities.coupling(),           densities.pdf(),
                 subprocesses_.data(), static_cast<int>(pairs.size()), {}};
  if (setup.scales.clustering.is_needed) clusterer_.emplace(context, setup, setup.groups[group]);
  for (const PartonPair& pair : pairs) {
    for (int leg = 0; leg < 2; ++leg) luminosity_.partons[leg] |= 1U << pair.partons[leg];
  }
}

LocalIndex Integrand::batch_size() const {
  const double affordable =
      (on_gpu ? 2e11 : 3e8) / (element_.summary().program.arithmetic + (clusterer_ ? clusterer_->arithmetic() : 0));
  // A point may be kept, and then has a value for each helicity.
  const double fitting =
      context_.device_bytes() / 4 /
      (2048 + 8.0 * element_.summary().helicities + (clusterer_ ? clusterer_->bytes_for_point() : 0));
  if (on_gpu) return static_cast<LocalIndex>(std::clamp(std::min(affordable, fitting), 4096.0, 1048576.0));
  return static_cast<LocalIndex>(std::clamp(affordable, 32.0, 4096.0)) * backend::processors(context_.device());
}

void Integrand::evaluate(StreamPurpose purpose, IndexRange points, PointBatch& batch) const {
  batch.momenta = batch.room_for_momenta.with_legs(space_.incoming + space_.outgoing);
  batch.helicity_momenta = batch.room_for_helicity_momenta.with_legs(batch.momenta.legs());
  draw_points(context_, space_, cuts_, seed_, stream(purpose), points, batch);
  batch.size = batch.claimed(context_);
  if (helicity_frame_ != 0) boost_to_helicity_frame(context_, helicity_frame_, batch);
  if (clusterer_) clusterer_->cluster(space_, seed_, stream(purpose), batch);
  weigh_partons(context_, space_, luminosity_, constant_factor_, batch);
  element_.evaluate(batch.helicity_momenta.first(batch.size), batch.matrix_elements, couplings(batch.alpha_s));
  if (off_shell_) off_shell_->apply(context_, batch, couplings(batch.alpha_s));
  // A GPU reserves the larger kernel's arrays for all its threads, which takes gigabytes.
  constexpr int few = 5, many = 8;
  (space_.outgoing <= few    ? divide_by_density<few>
   : space_.outgoing <= many ? divide_by_density<many>
                             : divide_by_density<most_outgoing>)(context_, space_, batch);
}

void Integrand::set_probabilities(std::vector<Probability> probabilities) {
  host_probabilities_ = std::move(probabilities);
  copy_to_device(context_, probabilities_, view_of(host_probabilities_));
}

void Integrand::adapt(std::span<const double> moments) {
  events::adapt(channels_, moments, host_probabilities_);
  copy_to_device(context_, probabilities_, view_of(host_probabilities_));
}

}  // namespace kaon::detail::events
