// The Standard Model's Feynman rules. As in MadGraph's `sm`, the inputs are alpha, the Fermi constant and M_Z, and
//   M_W^2 = M_Z^2 / 2 + sqrt(M_Z^4 / 4 - pi alpha M_Z^2 / (sqrt(2) G_F)),  cos(theta_W) = M_W / M_Z,  v = 2 M_W / g.
// In the complex-mass scheme M_W is an input in place of G_F, and every mass in a coupling is sqrt(M^2 - i M Gamma).

#include <algorithm>
#include <cmath>
#include <numbers>
#include <set>

#include "kaon/amplitude/model/built_in_models.hpp"
#include "kaon/amplitude/model/colour_traces.hpp"
#include "kaon/amplitude/model/effective_higgs.hpp"
#include "kaon/amplitude/model/model_assembly.hpp"

namespace kaon::detail::amplitude {
namespace {

using Number = std::complex<double>;
using std::numbers::pi;
using std::numbers::sqrt2;

struct FermionData {
  const char* name;
  const char* antiname;
  int pdg;
  double charge;
};

/// In weak doublets, the upper member first.
constexpr FermionData fermions[] = {{"u", "u~", 2, 2.0 / 3},  {"d", "d~", 1, -1.0 / 3}, {"c", "c~", 4, 2.0 / 3},
                                    {"s", "s~", 3, -1.0 / 3}, {"t", "t~", 6, 2.0 / 3},  {"b", "b~", 5, -1.0 / 3},
                                    {"ve", "ve~", 12, 0},     {"e-", "e+", 11, -1},     {"vm", "vm~", 14, 0},
                                    {"mu-", "mu+", 13, -1},   {"vt", "vt~", 16, 0},     {"ta-", "ta+", 15, -1}};

/// The powers of the first two of the model's orders.
struct Powers {
  int qcd = 0;
  int qed = 0;
};

class StandardModelBuilder {
 public:
  StandardModelBuilder(const BuiltInModel& variant, const ParamCard& card) : variant_(variant), card_(card) {
    model_.orders = {{"QCD", 1}, {"QED", 2}};
    model_.has_complex_masses = variant.has_complex_masses;
    add_bosons();
    derive_couplings();
    add_gluon_vertices();
    add_weak_boson_vertices();
    add_higgs_vertices();
    for (std::size_t index = 0; index < std::size(fermions); ++index)
      add_fermion(fermions[index], index % 2 == 0 ? 0.5 : -0.5);
    add_charged_currents();
    if (variant.has_effective_couplings) add_effective_couplings();
    add_colour_traces(model_);
    add_usual_multiparticles(model_, std::ranges::count(variant.massless, 5) > 0);
    card.require_each(
        [&](const ParamCard::Key& key, double value) {
          return used_.contains(key) || ParamCard::agrees(value, neutral_value(key));
        },
        "Kaon's Standard Model does not use it, so the results would not be those that the card asks for");
  }

  Model take() { return std::move(model_); }

 private:
  std::optional<double> find(const std::string& block, int index, std::string_view meaning) {
    used_.insert({block, {index}});
    return card_.find(block, index, meaning);
  }

  double get(const std::string& block, int index, std::string_view meaning) {
    const std::optional<double> value = find(block, index, meaning);
    if (!value)
      fail("{}: {} ({} {}) is missing; if the card is not for the Standard Model, name its own with --model",
           card_.name(), meaning, block, index);
    return *value;
  }

  /// An entry that the model does not use is accepted only with the value that changes no result. That is zero,
  /// except for the entries listed here.
  double neutral_value(const ParamCard::Key& key) const {
    const auto& [block, indices] = key;
    if ((block == "vckm" || block == "upmns") && indices.size() == 2) return indices[0] == indices[1] ? 1 : 0;
    const auto particle = [&](int pdg) { return std::ranges::find(model_.particles, pdg, &Particle::pdg); };
    const std::pair<ParamCard::Key, double> values[] = {
        // The complex-mass scheme derives this, and MadGraph's cards have it all the same.
        {{"sminputs", {2}}, 1.16639e-5},
        // SLHA repeats some masses among its inputs.
        {{"sminputs", {4}}, z_mass_},
        {{"sminputs", {5}}, particle(5)->mass},
        {{"sminputs", {6}}, particle(6)->mass},
        {{"sminputs", {7}}, particle(15)->mass},
        // The Goldstone bosons of the Feynman gauge.
        {{"mass", {250}}, z_mass_},
        {{"mass", {251}}, w_mass_},
        {{"decay", {250}}, particle(23)->width},
        {{"decay", {251}}, particle(24)->width},
        // The default scales of loop_sm's loops and of SMEFTsim's operators.
        {{"loop", {1}}, 91.188},
        {{"smeftcutoff", {1}}, 1000}};
    const auto* found = std::ranges::find(values, key, &std::pair<ParamCard::Key, double>::first);
    return found != std::end(values) ? found->second : 0;
  }

  double positive(const std::string& block, int index, std::string_view meaning) {
    const double value = get(block, index, meaning);
    if (value == 0) fail("{}: {} ({} {}) must not be zero", card_.name(), meaning, block, index);
    return value;
  }

  void refuse_quark_mixing() {
    // MadGraph's name for the block, and SLHA 2's.
    for (const char* block : {"wolfenstein", "vckmin"}) {
      // The other parameters have no effect while the first is zero.
      for (const int index : {2, 3, 4}) used_.insert({block, {index}});
      if (find(block, 1, "the CKM parameter lambda").value_or(0) == 0) continue;
      fail("{}: block {} asks for quark mixing, but the model's CKM matrix is the identity; use the model sm-ckm",
           card_.name(), block);
    }
  }

  void warn_of_other_w_mass() {
    if (const auto given = find("mass", 24, "the mass of w+"); given && !ParamCard::agrees(*given, w_mass_)) {
      model_.warnings.push_back(fmt::format(
          "warning: {} gives the W mass (mass 24) as {} GeV, but {:.8g} GeV is used, which follows from aEWM1, Gf and "
          "the Z mass as in MadGraph; change aEWM1 to move it",
          card_.name(), *given, w_mass_));
    }
  }

  void derive_w_mass(double alpha) {
    const double fermi = positive("sminputs", 2, "the Fermi constant Gf");
    const double z_squared = z_mass_ * z_mass_;
    const double discriminant = z_squared * z_squared / 4 - pi * alpha * z_squared / (sqrt2 * fermi);
    if (!(discriminant >= 0)) fail("{}: aEWM1, Gf and the mass of z leave no real mass for the W", card_.name());
    w_mass_ = std::sqrt(z_squared / 2 + std::sqrt(discriminant));
    warn_of_other_w_mass();
  }

  /// The mass that stands in couplings.
  Number mass_of(int index) const {
    const Particle& particle = model_.particles[index];
    return variant_.has_complex_masses ? std::sqrt(particle.mass * Number(particle.mass, -particle.width))
                                       : particle.mass;
  }

  void derive_couplings() {
    model_.alpha_s = positive("sminputs", 3, "the strong coupling aS");
    cos_weak_ = mass_of(w_) / mass_of(z_);
    sin_weak_ = std::sqrt(1.0 - cos_weak_ * cos_weak_);
    weak_ = electric_ / sin_weak_;
    vev_ = 2.0 * mass_of(w_) / weak_;
    // Generators with Tr(t^a t^b) = delta^ab are larger than the usual ones by sqrt(2).
    strong_ = std::sqrt(4 * pi * model_.alpha_s) / sqrt2;
  }

  int add_neutral(Particle particle) {
    particle.antiparticle = static_cast<int>(model_.particles.size());
    model_.particles.push_back(particle);
    return particle.antiparticle;
  }

  int add_with_antiparticle(Particle particle, const char* antiname, double charge) {
    particle.charge = charge;
    const int index = static_cast<int>(model_.particles.size());
    particle.antiparticle = index + 1;
    model_.particles.push_back(particle);
    particle.name = antiname;
    particle.pdg = -particle.pdg;
    particle.charge = -charge;
    particle.antiparticle = index;
    if (particle.colour == Colour::triplet) particle.colour = Colour::antitriplet;
    model_.particles.push_back(particle);
    return index;
  }

  int anti(int particle) const { return model_.particles[particle].antiparticle; }

  double width_of(int pdg, std::string_view name) {
    const std::string meaning = fmt::format("the width of {}", name);
    return variant_.has_widths ? get("decay", pdg, meaning) : 0;
  }

  void add_bosons() {
    const double alpha = 1 / positive("sminputs", 1, "the inverse electromagnetic coupling aEWM1");
    electric_ = std::sqrt(4 * pi * alpha);
    z_mass_ = positive("mass", 23, "the mass of z");
    if (variant_.has_complex_masses) {
      w_mass_ = positive("mass", 24, "the mass of w+");
      if (w_mass_ >= z_mass_) fail("{}: the mass of w+ must be below that of z", card_.name());
    } else {
      derive_w_mass(alpha);
    }
    const double higgs_mass = get("mass", 25, "the mass of h");
    gluon_ = add_neutral({"g", 21, 0, Spin::vector, Colour::octet});
    photon_ = add_neutral({"a", 22, 0, Spin::vector});
    z_ = add_neutral({"z", 23, 0, Spin::vector, Colour::singlet, z_mass_, width_of(23, "z")});
    w_ = add_with_antiparticle({"w+", 24, 0, Spin::vector, Colour::singlet, w_mass_, width_of(24, "w+")}, "w-", 1);
    higgs_ = add_neutral({"h", 25, 0, Spin::scalar, Colour::singlet, higgs_mass, width_of(25, "h")});
  }

  void add_vertex(std::vector<int> particles, Lorentz lorentz, Powers powers, const ComplexCouplings& couplings,
                  const std::vector<VertexFlow>& colour = {VertexFlow{}}) {
    if (couplings == ComplexCouplings{}) return;
    add_fused_vertex(model_, {std::move(particles), lorentz, {powers.qcd, powers.qed}, powers.qcd}, colour, couplings);
  }

  void add_gluon_vertices() {
    const int g = gluon_;
    const double square = strong_ * strong_;
    add_vertex({g, g, g}, Lorentz::vvv, {.qcd = 1}, {-strong_}, commutator_trace());
    add_vertex({g, g, g, g}, Lorentz::vvvv, {.qcd = 2}, {0, square, -square}, commutator_pair(0, 1, 2, 3));
    add_vertex({g, g, g, g}, Lorentz::vvvv, {.qcd = 2}, {square, 0, -square}, commutator_pair(0, 2, 1, 3));
    add_vertex({g, g, g, g}, Lorentz::vvvv, {.qcd = 2}, {square, -square, 0}, commutator_pair(0, 3, 1, 2));
  }

  void add_weak_boson_vertices() {
    const std::pair<int, Number> neutral[] = {{photon_, electric_}, {z_, weak_ * cos_weak_}};
    for (int first = 0; first < 2; ++first) {
      add_vertex({w_, anti(w_), neutral[first].first}, Lorentz::vvv, {.qed = 1}, {-neutral[first].second});
      for (int second = first; second < 2; ++second) {
        const Number product = neutral[first].second * neutral[second].second;
        add_vertex({w_, anti(w_), neutral[first].first, neutral[second].first}, Lorentz::vvvv, {.qed = 2},
                   {-2.0 * product, product, product});
      }
    }
    const Number square = weak_ * weak_;
    add_vertex({w_, w_, anti(w_), anti(w_)}, Lorentz::vvvv, {.qed = 2}, {2.0 * square, -square, -square});
  }

  void add_higgs_vertices() {
    const auto over_vev_squared = [&](int boson) { return mass_of(boson) * mass_of(boson) / (vev_ * vev_); };
    for (const int boson : {w_, z_}) {
      const Number coupling = 2.0 * over_vev_squared(boson);
      add_vertex({boson, anti(boson), higgs_}, Lorentz::vv_scalars, {.qed = 1}, {coupling * vev_});
      add_vertex({boson, anti(boson), higgs_, higgs_}, Lorentz::vv_scalars, {.qed = 2}, {coupling});
    }
    const Number quartic = -3.0 * over_vev_squared(higgs_);
    add_vertex({higgs_, higgs_, higgs_}, Lorentz::scalars, {.qed = 1}, {quartic * vev_});
    add_vertex({higgs_, higgs_, higgs_, higgs_}, Lorentz::scalars, {.qed = 2}, {quartic});
  }

  /// An entry that the restriction has as a parameter must be in the card, and one that it removes must not be. The
  /// others are zero unless the card says otherwise.
  double fermion_entry(const std::string& block, const FermionData& data, std::string_view what, bool required) {
    if (std::ranges::count(variant_.massless, data.pdg) > 0) return 0;
    const std::string meaning = fmt::format("the {} of {}", what, data.name);
    return required ? get(block, data.pdg, meaning) : find(block, data.pdg, meaning).value_or(0);
  }

  /// From the barred slot to the other, perhaps through the boson's.
  std::vector<VertexFlow> fermion_line(int fermion, bool has_gluon = false) const {
    VertexFlow flow;
    if (model_.particles[fermion].colour == Colour::triplet) flow.next[0] = has_gluon ? 2 : 1;
    if (has_gluon) flow.next[2] = 1;
    return {flow};
  }

  void add_fermion(const FermionData& data, double isospin) {
    const bool is_quark = data.pdg <= 6;
    const bool is_heavy =
        data.pdg == 5 || data.pdg == 6 || data.pdg == 15 || std::ranges::count(variant_.massive, data.pdg) > 0;
    const double mass = fermion_entry("mass", data, "mass", is_heavy);
    const double width = mass > 0 && variant_.has_widths ? fermion_entry("decay", data, "width", data.pdg == 6) : 0;
    const double yukawa_mass =
        fermion_entry("yukawa", data, "Yukawa mass", is_heavy && mass > 0 && !variant_.has_complex_masses);
    const int fermion = add_with_antiparticle(
        {data.name, data.pdg, 0, Spin::fermion, is_quark ? Colour::triplet : Colour::singlet, mass, width},
        data.antiname, data.charge);
    const auto couple = [&](int boson, Lorentz lorentz, Powers powers, Number on_left, Number on_right) {
      add_vertex({anti(fermion), fermion, boson}, lorentz, powers, {on_left, on_right},
                 fermion_line(fermion, boson == gluon_));
    };
    if (is_quark) couple(gluon_, Lorentz::ffv, {.qcd = 1}, strong_, strong_);
    const Number z_right = -weak_ / cos_weak_ * sin_weak_ * sin_weak_ * data.charge;
    const Number yukawa = (variant_.has_complex_masses ? mass_of(fermion) : yukawa_mass) / vev_;
    couple(photon_, Lorentz::ffv, {.qed = 1}, electric_ * data.charge, electric_ * data.charge);
    couple(z_, Lorentz::ffv, {.qed = 1}, weak_ / cos_weak_ * isospin + z_right, z_right);
    couple(higgs_, Lorentz::ffs, {.qed = 1}, -yukawa, -yukawa);
  }

  /// Wolfenstein's form, to the third order in lambda.
  std::array<std::array<Number, 3>, 3> quark_mixing() {
    const auto parameter = [&](int index, std::string_view name) {
      used_.insert({"wolfenstein", {index}});
      const std::optional<double> value = card_.value({"wolfenstein", {index}}, name);
      if (!value) fail("{}: the CKM parameter {} (wolfenstein {}) is missing", card_.name(), name, index);
      return *value;
    };
    if (!variant_.has_quark_mixing) {
      refuse_quark_mixing();
      return {{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
    }
    const double lambda = parameter(1, "lambda"), second = parameter(2, "A") * lambda * lambda;
    const double rho = parameter(3, "rho"), eta = parameter(4, "eta");
    const double cosine = 1 - lambda * lambda / 2;
    return {{{cosine, lambda, second * lambda * Number(rho, -eta)},
             {-lambda, cosine, second},
             {second * lambda * Number(1 - rho, -eta), -second, 1}}};
  }

  void add_charged_currents() {
    const auto couple = [&](int upper_code, int lower_code, Number mixing) {
      const int upper = particle_with_code(model_, upper_code), lower = particle_with_code(model_, lower_code);
      add_vertex({anti(upper), lower, w_}, Lorentz::ffv, {.qed = 1}, {weak_ / sqrt2 * mixing}, fermion_line(upper));
      add_vertex({anti(lower), upper, anti(w_)}, Lorentz::ffv, {.qed = 1}, {weak_ / sqrt2 * std::conj(mixing)},
                 fermion_line(upper));
    };
    const auto mixing = quark_mixing();
    for (int upper = 0; upper < 3; ++upper) {
      for (int lower = 0; lower < 3; ++lower) couple(2 * upper + 2, 2 * lower + 1, mixing[upper][lower]);
      couple(2 * upper + 12, 2 * upper + 11, 1);
    }
  }

  void add_effective_couplings() {
    constexpr int code = 9000006;
    const int top = particle_with_code(model_, 6);
    if (model_.particles[top].mass == 0) fail("{}: heft needs a mass for the top quark", card_.name());
    add_neutral(
        {"h1", code, 0, Spin::scalar, Colour::singlet, get("mass", code, "the mass of h1"), width_of(code, "h1")});
    add_effective_higgs_vertices(model_, {mass_of(higgs_), mass_of(top), mass_of(w_), vev_, electric_});
  }

  const BuiltInModel& variant_;
  const ParamCard& card_;
  std::set<ParamCard::Key> used_;
  Model model_;
  double z_mass_ = 0, w_mass_ = 0, electric_ = 0, strong_ = 0;
  Number cos_weak_, sin_weak_, vev_, weak_;
  int gluon_ = 0, photon_ = 0, z_ = 0, w_ = 0, higgs_ = 0;
};

}  // namespace

Model BuiltInModel::model(const ParamCard& card) const { return StandardModelBuilder(*this, card).take(); }

}  // namespace kaon::detail::amplitude

kaon::Model kaon::standard_model(const ParamCard& card) { return detail::amplitude::BuiltInModel{}.model(card); }
