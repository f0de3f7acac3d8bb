#include "kaon/amplitude/model/model_assembly.hpp"

#include <optional>

namespace kaon::detail::amplitude {
namespace {

using Number = std::complex<double>;

/// Couplings that a model's formulas make equal differ by this much.
constexpr double rounding = 1e-14;

/// The phase that makes a number real, with a real part that is not negative.
Number phase_of(Number value) {
  if (std::abs(value.imag()) <= rounding * std::abs(value.real())) return 1;
  if (std::abs(value.real()) <= rounding * std::abs(value.imag())) return {0, 1};
  return (value.real() < 0 ? -value : value) / std::abs(value);
}

bool share_phase(const ComplexCouplings& couplings, Number phase) {
  return std::ranges::all_of(
      couplings, [&](Number value) { return std::abs((value / phase).imag()) <= rounding * std::abs(value); });
}

Number largest_of(const ComplexCouplings& couplings) {
  return std::ranges::max(couplings, {}, [](Number value) { return std::abs(value); });
}

/// The parts of a vertex share its operands' products, so four gluons' three colour structures become one vertex.
void add_part(Model& model, Vertex vertex, Vertex::Part part) {
  Vertex* last = model.vertices.empty() ? nullptr : &model.vertices.back();
  const auto kind = [](const Vertex& of) {
    return std::tie(of.particles, of.lorentz, of.orders, of.strong_power, of.phase);
  };
  if (last == nullptr || vertex.lorentz == Lorentz::general || kind(*last) != kind(vertex))
    last = &model.vertices.emplace_back(std::move(vertex));
  last->parts.push_back(std::move(part));
}

/// A fused structure's terms: each with the coupling that multiplies it, and its sign.
struct FusedForm {
  struct Term {
    LorentzTerm term;
    int coupling = 0;
    double sign = 1;
  };

  Lorentz lorentz = Lorentz::scalars;
  std::vector<Term> terms;
};

std::array<VectorSymbol, 2> fields(int first, int second) {
  return {{{VectorSymbol::field, std::min(first, second)}, {VectorSymbol::field, std::max(first, second)}}};
}

/// Lorentz::vvv has incoming momenta, and a term outgoing ones.
FusedForm triple_form() {
  FusedForm form{Lorentz::vvv};
  for (int slot = 0; slot < 3; ++slot) {
    const int next = (slot + 1) % 3;
    for (const int momentum : {slot, next}) {
      LorentzTerm term{
          {fields(slot, next), {{{VectorSymbol::field, (slot + 2) % 3}, {VectorSymbol::momentum, momentum}}}}};
      std::ranges::sort(term.dots);
      form.terms.push_back({term, 0, momentum == slot ? -1.0 : 1.0});
    }
  }
  return form;
}

std::optional<FusedForm> fused_form_for(const Model& model, const std::vector<int>& particles) {
  std::string spins;
  for (const int particle : particles) spins += "sfvrt"[static_cast<int>(model.particles[particle].spin)];
  const auto chiral = [](Lorentz lorentz, const std::vector<VectorSymbol>& gammas) {
    return FusedForm{lorentz,
                     {{{.chains = {{0, 1, left, gammas}}}, left}, {{.chains = {{0, 1, right, gammas}}}, right}}};
  };
  const auto pairing = [](int a, int b, int c, int d) { return LorentzTerm{{fields(a, b), fields(c, d)}}; };
  if (spins == "ffv") return chiral(Lorentz::ffv, {{VectorSymbol::field, 2}});
  if (spins == "ffs") return chiral(Lorentz::ffs, {});
  if (spins == "vvv") return triple_form();
  if (spins == "vvvv")
    return FusedForm{Lorentz::vvvv, {{pairing(0, 1, 2, 3), 0}, {pairing(0, 2, 1, 3), 1}, {pairing(0, 3, 1, 2), 2}}};
  if (spins == "vvs" || spins == "vvss") return FusedForm{Lorentz::vv_scalars, {{LorentzTerm{{fields(0, 1)}}}}};
  if (spins == "sss" || spins == "ssss") return FusedForm{Lorentz::scalars, {{LorentzTerm{}}}};
  return std::nullopt;
}

/// The couplings with which the form is the whole structure, if there are any.
std::optional<ComplexCouplings> couplings_in(const FusedForm& form, LorentzStructure structure) {
  ComplexCouplings couplings{};
  for (const auto& [term, coupling, sign] : form.terms) {
    if (structure.terms.contains(term)) couplings[coupling] = sign * structure.terms.at(term);
  }
  for (const auto& [term, coupling, sign] : form.terms) structure.terms[term] -= sign * couplings[coupling];
  const Number largest = largest_of(couplings);
  const auto is_rounding = [&](Number value) { return std::abs(value) <= rounding * std::abs(largest); };
  for (const auto& remainder : structure.terms) {
    if (!is_rounding(remainder.second)) return std::nullopt;
  }
  const bool fits_quartic =
      is_rounding(couplings[0] + couplings[1] + couplings[2]) && share_phase(couplings, phase_of(largest));
  return form.lorentz != Lorentz::vvvv || fits_quartic ? std::optional(couplings) : std::nullopt;
}

}  // namespace

void add_fused_vertex(Model& model, Vertex pattern, const std::vector<VertexFlow>& colour,
                      const ComplexCouplings& couplings) {
  pattern.phase = phase_of(largest_of(couplings));
  const bool is_chiral = pattern.lorentz == Lorentz::ffv || pattern.lorentz == Lorentz::ffs;
  if (is_chiral && !share_phase(couplings, pattern.phase)) {
    add_fused_vertex(model, pattern, colour, {couplings[left], 0});
    return add_fused_vertex(model, pattern, colour, {0, couplings[right]});
  }
  Vertex::Part part{colour};
  std::ranges::transform(couplings, part.couplings.begin(),
                         [&](Number value) { return (value / pattern.phase).real(); });
  add_part(model, std::move(pattern), std::move(part));
}

void add_vertex(Model& model, Vertex pattern, const std::vector<VertexFlow>& colour, LorentzStructure structure) {
  const std::optional<FusedForm> form = fused_form_for(model, pattern.particles);
  if (const auto couplings = form ? couplings_in(*form, structure) : std::nullopt) {
    pattern.lorentz = form->lorentz;
    return add_fused_vertex(model, std::move(pattern), colour, *couplings);
  }
  const Couplings couplings{structure.terms.empty() ? 0.0 : 1.0};
  pattern.lorentz = Lorentz::general;
  pattern.structure = std::make_shared<const LorentzStructure>(std::move(structure));
  add_part(model, std::move(pattern), {colour, couplings});
}

void add_usual_multiparticles(Model& model, bool with_bottom) {
  std::vector<int> partons{21, 1, -1, 2, -2, 3, -3, 4, -4};
  if (with_bottom) partons.insert(partons.end(), {5, -5});
  const std::pair<const char*, std::vector<int>> usual[] = {{"p", partons},       {"j", partons},
                                                            {"l+", {-11, -13}},   {"l-", {11, 13}},
                                                            {"vl", {12, 14, 16}}, {"vl~", {-12, -14, -16}}};
  for (const auto& [name, codes] : usual) {
    if (std::ranges::count(model.particles, std::string_view(name), &Particle::name) > 0) continue;
    for (const int code : codes) {
      if (const int particle = particle_with_code(model, code); particle >= 0)
        model.multiparticles[name].push_back(particle);
    }
  }
}

double scale_of_alpha_s(const Model& model) {
  const int z = particle_with_code(model, 23);
  return z >= 0 && model.particles[z].mass > 0 ? model.particles[z].mass : 91.188;
}

int particle_with_code(const Model& model, int pdg) {
  const auto found = std::ranges::find(model.particles, pdg, &Particle::pdg);
  return found == model.particles.end() ? -1 : static_cast<int>(found - model.particles.begin());
}

}  // namespace kaon::detail::amplitude
