#include "kaon/bindings/c/c_calls.hpp"
#include "kaon/bindings/c/text_generator.hpp"

using kaon::detail::c_calls::required;
using kaon::detail::c_calls::status_of;

struct kaon_generator : kaon::detail::TextGenerator {
  using TextGenerator::TextGenerator;

  /// What kaon_generator_next_event() has pointed to.
  std::vector<kaon_particle> particles;
  kaon_event event{};
};

namespace {

kaon_generator& running(kaon_generator* generator) {
  kaon_generator& checked = required(generator, "the generator");
  kaon::detail::c_calls::require_running();
  return checked;
}

kaon_particle for_c(const kaon::EventParticle& particle) {
  const auto [energy, px, py, pz] = particle.momentum;
  return {.pdg = particle.pdg,
          .status = particle.status,
          .mothers = {particle.mothers[0], particle.mothers[1]},
          .colours = {particle.colours[0], particle.colours[1]},
          .helicity = particle.helicity,
          .momentum = {energy, px, py, pz},
          .mass = particle.mass,
          .lifetime = particle.lifetime,
          .jet_scale = particle.jet_scale};
}

}  // namespace

int kaon_generator_create(kaon_generator** generator, MPI_Comm ranks) {
  return status_of([&] {
    required(generator, "the place for the generator") = nullptr;
    kaon::detail::c_calls::start(ranks);
    *generator = new kaon_generator(ranks);
  });
}

int kaon_generator_create_fortran(kaon_generator** generator, const MPI_Fint* ranks) {
  return kaon::detail::c_calls::with_fortran_ranks(ranks,
                                                   [&](MPI_Comm own) { return kaon_generator_create(generator, own); });
}

int kaon_generator_set_option(kaon_generator* generator, const char* name, const char* value) {
  return status_of([&] { running(generator).set_option(name != nullptr ? name : "", value != nullptr ? value : ""); });
}

int kaon_generator_integrate(kaon_generator* generator, double* value, double* error) {
  return status_of([&] {
    const kaon::Integral& integral = running(generator).integrate();
    if (value != nullptr) *value = integral.value;
    if (error != nullptr) *error = integral.error;
    kaon::detail::c_calls::warn(generator->warnings());
    if (integral.ending != kaon::Integral::Ending::converged)
      throw kaon::detail::c_calls::NotConverged("the integral's tolerance is out of reach");
  });
}

int kaon_generator_next_event(kaon_generator* generator, const kaon_event** event) {
  return status_of([&] {
    required(event, "the place for the event") = nullptr;
    const kaon::Event* next = running(generator).next_event();
    if (next == nullptr) return kaon::detail::c_calls::warn(generator->warnings());
    generator->particles.clear();
    for (const kaon::EventParticle& particle : next->particles) generator->particles.push_back(for_c(particle));
    generator->event = {.weight = next->weight,
                        .scale = next->scale,
                        .renormalisation_scale = next->renormalisation_scale,
                        .alpha_qed = next->alpha_qed,
                        .alpha_s = next->alpha_s,
                        .process = next->process,
                        .particle_count = static_cast<int>(next->particles.size()),
                        .weight_count = static_cast<int>(next->weights.size()),
                        .particles = generator->particles.data(),
                        .weights = next->weights.data()};
    *event = &generator->event;
  });
}

int kaon_generator_weight_label(kaon_generator* generator, int number, const char** id, const char** description) {
  return status_of([&] {
    const std::vector<kaon::WeightLabel>& labels = running(generator).generator().weight_labels();
    if (number < 1 || number > std::ssize(labels))
      kaon::fail("the weight {} is outside 1 to {}", number, labels.size());
    if (id != nullptr) *id = labels[number - 1].id.c_str();
    if (description != nullptr) *description = labels[number - 1].description.c_str();
  });
}

int kaon_generator_write_events(kaon_generator* generator, const char* path) {
  return status_of([&] {
    running(generator).write_events(path != nullptr ? path : "");
    kaon::detail::c_calls::warn(generator->warnings());
  });
}

int kaon_generator_destroy(kaon_generator* generator) {
  return status_of([&] {
    if (generator != nullptr) kaon::detail::c_calls::require_running();
    delete generator;
  });
}
