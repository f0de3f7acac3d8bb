// The Lagrangian's terms are
//
//   -(g_h / 4) h G^a_mn G^a,mn - (a_h / 4) h F_mn F^mn,  and a multiple of  h1 epsilon^mnrs G^a_mn G^a_rs,
//
// where the couplings are the loops' series in M_h^2 / m_t^2 and M_h^2 / M_W^2, to the orders that `heft` keeps.

#include "kaon/amplitude/model/effective_higgs.hpp"

#include <numbers>

#include "kaon/amplitude/model/colour_traces.hpp"
#include "kaon/amplitude/model/model_assembly.hpp"
#include "kaon/amplitude/ufo/lorentz_text.hpp"
#include "kaon/core/error.hpp"

namespace kaon::detail::amplitude {
namespace {

/// c[0] + c[1] x + c[2] x^2 + ...
std::complex<double> series(std::complex<double> x, const std::vector<double>& coefficients) {
  std::complex<double> sum = 0;
  for (auto coefficient = coefficients.rbegin(); coefficient != coefficients.rend(); ++coefficient)
    sum = sum * x + *coefficient;
  return sum;
}

/// The scalar comes last. `order` is the effective coupling's own.
void add_loop_vertex(Model& model, std::vector<int> codes, int order, std::complex<double> coupling,
                     std::string_view text, const std::vector<VertexFlow>& colour) {
  const auto gluons = static_cast<int>(std::ranges::count(codes, 21));
  Vertex pattern{.orders = std::vector<int>(model.orders.size()), .strong_power = gluons};
  pattern.orders[0] = std::max(gluons - 2, 0);
  pattern.orders[order] = 1;
  ufo::StructureLegs legs;
  for (const int code : codes) {
    pattern.particles.push_back(particle_with_code(model, code));
    legs.spins.push_back(model.particles[pattern.particles.back()].spin);
  }
  LorentzStructure structure = ufo::parse_lorentz(text, legs);
  for (auto& term : structure.terms) term.second *= coupling;
  add_vertex(model, std::move(pattern), colour, std::move(structure));
}

}  // namespace

void add_effective_higgs_vertices(Model& model, const HiggsLoopInputs& inputs) {
  using std::numbers::pi;
  const int gluonic = static_cast<int>(model.orders.size()), photonic = gluonic + 1;
  model.orders.insert(model.orders.end(), {{"HIG", 2, 1}, {"HIW", 2, 1}});
  const auto top = inputs.higgs_mass * inputs.higgs_mass / (inputs.top_mass * inputs.top_mass);
  const auto w = inputs.higgs_mass * inputs.higgs_mass / (inputs.w_mass * inputs.w_mass);
  const auto scalar = -model.alpha_s / (3 * pi * inputs.vev) * series(top, {1, 7.0 / 120, 1.0 / 168, 13.0 / 16800});
  const auto pseudoscalar = -model.alpha_s / (2 * pi * inputs.vev) * series(top, {1, 1.0 / 12, 1.0 / 90, 1.0 / 560});
  const auto to_photons =
      47 * inputs.electric * inputs.electric / (72 * pi * pi * inputs.vev) *
      (series(w, {1, 33.0 / 470, 57.0 / 6580, 87.0 / 65800, 41.0 / 180950, 5.0 / 119756, 213 / 2.634632e7}) -
       series(top, {0, 14.0 / 705, 2.0 / 987}));
  // As in the Standard Model's vertices, this goes with generators for which Tr(t^a t^b) = delta^ab.
  const double strong = std::sqrt(2 * pi * model.alpha_s);

  constexpr std::string_view field_strengths = "Metric(1,2)*P(-1,1)*P(-1,2) - P(2,1)*P(1,2)";
  const std::vector<VertexFlow> pair{colour_trace(1, {0, 1})};
  add_loop_vertex(model, {22, 22, 25}, photonic, to_photons, field_strengths, {VertexFlow{}});
  add_loop_vertex(model, {21, 21, 25}, gluonic, scalar, field_strengths, pair);
  add_loop_vertex(model, {21, 21, 21, 25}, gluonic, scalar * strong,
                  "Metric(1,2)*(P(3,1) - P(3,2)) + Metric(2,3)*(P(1,2) - P(1,3)) + Metric(3,1)*(P(2,3) - P(2,1))",
                  commutator_trace());
  for (const auto& [b, c, d] : {std::array{2, 3, 4}, std::array{3, 2, 4}, std::array{4, 2, 3}}) {
    add_loop_vertex(model, {21, 21, 21, 21, 25}, gluonic, scalar * strong * strong,
                    fmt::format("Metric(1,{1})*Metric({0},{2}) - Metric(1,{2})*Metric({0},{1})", b, c, d),
                    commutator_pair(0, b - 1, c - 1, d - 1));
  }
  add_loop_vertex(model, {21, 21, 9000006}, gluonic, pseudoscalar, "Epsilon(1,2,-1,-2)*P(-1,2)*P(-2,1)", pair);
  add_loop_vertex(model, {21, 21, 21, 9000006}, gluonic, -pseudoscalar * strong, "Epsilon(1,2,3,-1)*P(-1,4)",
                  commutator_trace());
}

}  // namespace kaon::detail::amplitude
