#include "kaon/events/sampling/integrand.hpp"

#include "kaon/core/launch.hpp"
#include "kaon/events/cuts/decay_window.hpp"
#include "kaon/events/kinematics/rest_frame.hpp"
#include "kaon/events/phase_space/peak_resolution.hpp"

namespace kaon::detail::events {
namespace {

constexpr double picobarns_in_inverse_square_gev = 389379660;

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

/// Mixed precision pays for large processes, unless much cancels: among longitudinal bosons, in an interference, or in
/// a massive beam's forward scattering. Unweighting must also be able to take the exact value from the events' details.
bool suits_mixed_precision(const Process& process) {
  int coloured = 0;
  for (int leg = 0; leg < process.legs(); ++leg) {
    const Particle& particle = process.particle(leg);
    if (particle.mass > 0 && (leg < process.incoming() || particle.spin >= Spin::vector)) return false;
    coloured += particle.colour == Colour::octet ? 2 : particle.colour == Colour::singlet ? 0 : 1;
  }
  const auto has_off_shell = [](const ProcessPart& part) { return !part.off_shell.empty(); };
  return coloured >= 8 && process.legs() >= 6 && !process.has_squared_orders() &&
         std::ranges::none_of(process.parts(), has_off_shell);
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
        batch.survivals(slot) = 1;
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

void gather_arguments(Context& context, const PointBatch& batch, const SlotList& slots, const Momenta& momenta) {
  for_each(
      context, {"kaon::events::survivors", 2 * momenta.bytes(), 8}, slots.size, KOKKOS_LAMBDA(LocalIndex index) {
        for (int leg = 0; leg < momenta.legs(); ++leg)
          store_momentum(momenta, index, leg, load_momentum(batch.helicity_momenta, slots[index], leg));
        batch.listed_alpha_s(index) = batch.alpha_s(slots[index]);
      });
}

void scatter_elements(Context& context, const PointBatch& batch, const SlotList& slots) {
  for_each(
      context, {"kaon::events::survivors", 20.0 * slots.size}, slots.size,
      KOKKOS_LAMBDA(LocalIndex index) { batch.matrix_elements(slots[index]) = batch.listed_elements(index); });
}

void complete_weights(Context& context, const PointBatch& batch, const SlotList& slots) {
  for_each(
      context, {"kaon::events::weights", 64.0 * slots.size, 2}, slots.size, KOKKOS_LAMBDA(LocalIndex index) {
        const LocalIndex slot = slots[index];
        const double density = batch.magnitudes(slot) == 0 ? 0 : batch.densities(slot) * batch.survivals(slot);
        // Rounding can put a point just outside the range that it was drawn from.
        const double factor = density == 0 ? 0 : batch.matrix_elements(slot) / density;
        const double weight = batch.weights(slot) *= factor;
        batch.magnitudes(slot) *= std::abs(factor);
        batch.squares(slot) = weight * weight;
      });
}

}  // namespace

std::vector<Integrand> Integrand::all_of(Context& context, const RunSetup& setup, const PartonDensities& densities) {
  std::vector<const Process*> processes;
  std::vector<Precision> precisions;
  for (const SubprocessGroup& group : setup.groups) {
    processes.push_back(&group.process);
    precisions.push_back(suits_mixed_precision(group.process) ? Precision::mixed : Precision::double_precision);
  }
  std::vector<Integrand> all;
  all.reserve(processes.size());
  for (MatrixElement& element : MatrixElement::of_each(context, processes, precisions, TChannelWidths::gauge_invariant,
                                                       peak_resolution(setup.beams)))
    all.push_back(Integrand(context, setup, static_cast<int>(all.size()), densities, std::move(element)));
  return all;
}

Integrand::Integrand(Context& context, const RunSetup& setup, int group, const PartonDensities& densities,
                     MatrixElement element)
    : context_(context),
      seed_(setup.seed),
      group_(group),
      element_(std::move(element)),
      off_shell_(OffShellShare::of(context, setup, setup.groups[group].process)),
      helicity_frame_(setup.helicity_frame),
      has_strong_coupling_(setup.groups[group].process.model().alpha_s > 0),
      constant_factor_(setup.groups[group].factor * spin_factor(setup.groups[group].process, setup.beams) *
                       window_factor(setup.groups[group].process, setup)),
      can_guess_(!off_shell_ && !setup.groups[group].process.has_squared_orders()),
      has_mixed_precision_(suits_mixed_precision(setup.groups[group].process)),
      sampler_(context, setup.groups[group], setup.beams),
      first_stage_(context, setup.groups[group], sampler_.channels()) {
  const std::vector<PartonPair> pairs = parton_pairs(setup.groups[group], setup.beams);
  subprocesses_ = upload(context, "kaon::events::subprocesses", pairs);
  luminosity_ = {setup.scales,         densities.coupling(),           densities.pdf(),
                 subprocesses_.data(), static_cast<int>(pairs.size()), {}};
  if (setup.scales.clustering.is_needed) clusterer_.emplace(context, setup, setup.groups[group]);
  for (const PartonPair& pair : pairs) {
    for (int leg = 0; leg < 2; ++leg) luminosity_.partons[leg] |= 1U << pair.partons[leg];
  }
}

PointCosts Integrand::costs() const {
  const auto splits = static_cast<double>(sampler_.channels().splits.size());
  const double clustering = clusterer_ ? clusterer_->arithmetic() + 5000.0 * space().outgoing : 0;
  return {.drawing = 1500.0 * space().outgoing,
          .common = 3000 + clustering,
          .guessing = 5000 + 100 * splits,
          .weighing = element_.summary().program.arithmetic + 300 * splits};
}

LocalIndex Integrand::batch_size_for(double work_for_point) const {
  const double affordable = (on_gpu ? 4e11 : 5e8) / work_for_point;
  // A point may be kept, and then has a value for each helicity.
  const double fitting =
      context_.device_bytes() / 4 /
      (2048 + 8.0 * element_.summary().helicities + (clusterer_ ? clusterer_->bytes_for_point() : 0));
  if (on_gpu) return static_cast<LocalIndex>(std::clamp(std::min(affordable, fitting), 4096.0, 1048576.0));
  return static_cast<LocalIndex>(std::clamp(affordable, 32.0, 4096.0)) * backend::processors(context_.device());
}

LocalIndex Integrand::largest_batch_size() const { return batch_size_for(costs().common); }

LocalIndex Integrand::batch_size() const {
  // The floor of the survival is about a tenth of its mean.
  const double surviving = std::min(10 * first_stage_.guess().least_survival, 1.0);
  return batch_size_for(costs().common + surviving * costs().weighing);
}

void Integrand::find_elements(const MatrixElement& element, const PointBatch& batch, const SlotList& slots) const {
  if (slots.list == nullptr) {
    element.evaluate(batch.helicity_momenta.first(slots.size), batch.matrix_elements, couplings(batch.alpha_s));
  } else {
    const Momenta momenta = batch.room_for_listed_momenta.with_legs(batch.momenta.legs()).first(slots.size);
    gather_arguments(context_, batch, slots, momenta);
    element.evaluate(momenta, batch.listed_elements, couplings(batch.listed_alpha_s));
    scatter_elements(context_, batch, slots);
  }
  if (off_shell_) off_shell_->apply(context_, batch, couplings(batch.alpha_s));
}

void Integrand::evaluate(StreamPurpose purpose, const PointNumbers& points, PointBatch& batch,
                         Precision precision) const {
  sampler_.draw(seed_, stream(purpose), points, batch);
  if (helicity_frame_ != 0) boost_to_helicity_frame(context_, helicity_frame_, batch);
  if (clusterer_) clusterer_->cluster(space(), seed_, stream(purpose), batch);
  weigh_partons(context_, space(), luminosity_, constant_factor_, batch);
  SlotList slots{batch.size};
  if (first_stage_.has_guess()) {
    first_stage_.guess_elements(batch);
    sampler_.find_rough_densities(batch, slots);
  }
  if (first_stage_.has_guess() || clusterer_) slots = first_stage_.thin(seed_, stream(purpose), batch);
  find_elements(precision == Precision::mixed ? element_ : element(), batch, slots);
  sampler_.find_densities(batch, slots);
  complete_weights(context_, batch, slots);
}

}  // namespace kaon::detail::events
