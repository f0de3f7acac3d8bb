// Evaluate a matrix element for a batch of events that your own kernel made, each with its own strong coupling, and
// then draw a helicity and a colour flow for each.
//
// The process is u u~ > t t~, whose value is known in closed form. Nothing here communicates, so under mpirun each rank
// does the same.

#include <fmt/ranges.h>

#include <kaon/amplitude/event_details.hpp>
#include <kaon/amplitude/matrix_element.hpp>
#include <kaon/amplitude/model/param_card.hpp>
#include <kaon/core/runtime.hpp>
#include <numbers>

namespace {

constexpr int events = 1001;
constexpr double energy = 500;

KOKKOS_INLINE_FUNCTION double cosine_of(int event) { return (2.0 * event + 1) / events - 1; }
KOKKOS_INLINE_FUNCTION double alpha_s_of(int event) { return 0.1 + 0.02 * event / events; }

// momenta(event, leg, mu) is E, px, py or pz in GeV, and starts as zero. Legs are in the order of the process.
void make_events(const kaon::Momenta& momenta, const kaon::DeviceView<double>& alpha_s, double mass) {
  Kokkos::parallel_for(
      "make_events", Kokkos::RangePolicy<kaon::Device>(0, events), KOKKOS_LAMBDA(int event) {
        const double momentum = sqrt(energy * energy - mass * mass);
        const double cosine = cosine_of(event);
        for (int side = 0; side < 2; ++side) {
          const double sign = side == 0 ? 1 : -1;
          momenta(event, side, 0) = energy;
          momenta(event, side, 3) = sign * energy;
          momenta(event, 2 + side, 0) = energy;
          momenta(event, 2 + side, 1) = sign * momentum * sqrt(1 - cosine * cosine);
          momenta(event, 2 + side, 3) = sign * momentum * cosine;
        }
        alpha_s(event) = alpha_s_of(event);
      });
}

double closed_form(int event, double mass) {
  const double g_squared = 4 * std::numbers::pi * alpha_s_of(event);
  const double speed_squared = 1 - mass * mass / (energy * energy);
  return 2.0 / 9 * g_squared * g_squared * (2 - speed_squared * (1 - cosine_of(event) * cosine_of(event)));
}

}  // namespace

int main() {
  const kaon::Runtime runtime;
  kaon::Context context(MPI_COMM_WORLD);

  // ParamCard::read takes your own SLHA file instead.
  const kaon::Process process(kaon::standard_model(kaon::ParamCard::standard()), "u u~ > t t~");
  const double mass = process.particle(2).mass;
  const kaon::Momenta momenta(process.legs(), events);
  const kaon::DeviceView<double> alpha_s("alpha_s", events);
  make_events(momenta, alpha_s, mass);

  // Making a MatrixElement builds its tables, so keep it for all your batches. The values stay on the device.
  const kaon::MatrixElement matrix_element(context, process);
  const kaon::DeviceView<double> values("values", events);
  matrix_element.evaluate(momenta, values, alpha_s);

  const std::vector<double> on_host = kaon::download(context, values);
  int agreeing = 0;
  for (int event = 0; event < events; ++event) {
    if (std::abs(on_host[event] / closed_form(event, mass) - 1) < 1e-12) ++agreeing;
  }

  // Helicities and colour flows cost more, so ask for them only for the events that you keep.
  const kaon::DetailedMatrixElement detailed(context, process);
  const kaon::EventDetails details = detailed.evaluate(momenta.first(10), values, alpha_s);
  const auto draws = kaon::download(context, details.draw(context, /*seed=*/1, /*first_event=*/0));
  const std::vector<int> helicities = process.helicities(draws[0].helicity);
  if (context.communicator().is_root()) {
    fmt::print("{} of {} values agree with the closed form\n", agreeing, events);
    fmt::print("The first event has helicities {} and colour flow {}\n", fmt::join(helicities, " "), draws[0].flow);
  }
  // Massless quarks annihilate only with opposite helicities.
  return agreeing == events && helicities[0] == -helicities[1] ? 0 : 1;
}
