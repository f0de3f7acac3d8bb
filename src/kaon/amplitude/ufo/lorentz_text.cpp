// The text is first multiplied out into products of tensors with labelled indices. Each product then loses its metrics,
// and its spinor matrices are strung together from each barred leg.

#include "kaon/amplitude/ufo/lorentz_text.hpp"

#include "kaon/amplitude/ufo/tensor_products.hpp"
#include "kaon/core/text/text.hpp"

namespace kaon::detail::ufo {
namespace {

using amplitude::Chirality;
using amplitude::LorentzStructure;
using amplitude::LorentzTerm;
using amplitude::VectorSymbol;

/// Turns one product of tensors into terms.
class Contraction {
 public:
  Contraction(TensorProduct product, const StructureLegs& legs) : product_(std::move(product)), legs_(legs) {
    while (absorb_a_metric()) {
    }
  }

  void add_to(LorentzStructure& structure) {
    LorentzTerm bosonic;
    for (const Tensor& tensor : product_.tensors) {
      const std::vector<int>& labels = tensor.vector_labels;
      if (labels.size() == 2)
        std::ranges::sort(bosonic.dots.emplace_back(std::array{symbol(labels[0]), symbol(labels[1])}));
      if (labels.size() == 4)
        bosonic.epsilons.push_back({symbol(labels[0]), symbol(labels[1]), symbol(labels[2]), symbol(labels[3])});
    }
    std::ranges::sort(bosonic.dots);
    std::vector<std::pair<LorentzTerm, Number>> terms{{bosonic, product_.coefficient}};
    for (int leg = legs_.mass_and_width ? 1 : 2; leg <= std::ssize(legs_.spins); leg += 2) {
      if (is_fermion(leg)) terms = with_chain_from(leg, terms);
    }
    require_each_index_once();
    for (const auto& [term, coefficient] : terms) structure.add(term, coefficient);
  }

 private:
  bool absorb_a_metric() {
    std::vector<Tensor>& tensors = product_.tensors;
    const auto metric = std::ranges::find_if(
        tensors, [](const Tensor& tensor) { return tensor.is_metric() && std::ranges::min(tensor.vector_labels) < 0; });
    if (metric == tensors.end()) return false;
    const auto [dummy, other] = std::ranges::minmax(metric->vector_labels);
    tensors.erase(metric);
    std::ptrdiff_t partners = dummy == other ? 1 : 0;
    if (dummy == other) product_.coefficient *= 4;
    for (Tensor& tensor : tensors) {
      partners += std::ranges::count(tensor.vector_labels, dummy);
      std::ranges::replace(tensor.vector_labels, dummy, other);
    }
    if (partners != 1) fail("a summed index does not occur twice");
    return true;
  }

  bool is_leg(int leg) const { return leg >= 1 && leg <= std::ssize(legs_.spins); }
  Spin spin_of(int leg) const { return legs_.spins[leg - 1]; }
  bool is_fermion(int leg) const { return spin_of(leg) == Spin::fermion || spin_of(leg) == Spin::vector_spinor; }
  int slot_of(int leg) const { return legs_.slots.empty() ? leg - 1 : legs_.slots[leg - 1]; }

  VectorSymbol symbol(int label) {
    ++vector_uses_[label];
    if (label < 0) return {VectorSymbol::dummy, dummies_.try_emplace(label, dummies_.size()).first->second};
    if (label == time_label) return {VectorSymbol::axis, 0};
    // A propagator's denominator has no legs but the momentum of its line.
    if (label == momentum_labels + 1 && legs_.spins.empty()) return {VectorSymbol::momentum, 0};
    if (is_leg(label - momentum_labels)) return {VectorSymbol::momentum, slot_of(label - momentum_labels)};
    const int leg = label % 1000, index = label / 1000;
    if (is_leg(leg) && index == 0 && spin_of(leg) == Spin::vector) return {VectorSymbol::field, slot_of(leg)};
    if (is_leg(leg) && index == 0 && spin_of(leg) == Spin::vector_spinor)
      return {VectorSymbol::outer_index, slot_of(leg)};
    if (is_leg(leg) && (index == 1 || index == 2) && spin_of(leg) == Spin::tensor)
      return {index == 1 ? VectorSymbol::outer_index : VectorSymbol::field, slot_of(leg)};
    fail("it has an index or a momentum that none of its particles has");
  }

  /// The matrices from a barred leg on, and the leg at which they end. A diagonal one may be written either way round.
  std::pair<std::vector<Tensor>, int> follow_chain(int leg) {
    std::vector<Tensor> chain;
    int label = leg;
    do {
      const auto next = std::ranges::find_if(product_.tensors, [&](const Tensor& tensor) {
        const std::vector<int>& ends = tensor.spinor_labels;
        return !ends.empty() && (ends[0] == label || (tensor.vector_labels.empty() && ends[1] == label));
      });
      if (next == product_.tensors.end())
        fail("no chain of spinor matrices leads from the barred leg {} to another", leg);
      label = next->spinor_labels[next->spinor_labels[0] == label ? 1 : 0];
      chain.push_back(*next);
      product_.tensors.erase(next);
    } while (label < 0);
    if (!is_leg(label) || !is_fermion(label) || label % 2 == leg % 2 || ++spinor_uses_[label] > 1)
      fail("the chain of spinor matrices from leg {} ends at no unbarred fermion", leg);
    ++spinor_uses_[leg];
    return {chain, label};
  }

  std::vector<std::pair<LorentzTerm, Number>> with_chain_from(
      int leg, const std::vector<std::pair<LorentzTerm, Number>>& terms) {
    const auto [matrices, end] = follow_chain(leg);
    amplitude::SpinorChain chain{slot_of(leg), slot_of(end)};
    for (const Tensor& matrix : matrices) {
      if (!matrix.vector_labels.empty()) chain.gammas.push_back(symbol(matrix.vector_labels[0]));
    }
    std::vector<std::pair<LorentzTerm, Number>> longer;
    for (const Chirality chirality : {amplitude::left, amplitude::right}) {
      Chirality half = chain.chirality = chirality;
      double weight = 1;
      for (auto matrix = matrices.rbegin(); matrix != matrices.rend(); ++matrix) {
        weight *= matrix->diagonal[half];
        if (!matrix->vector_labels.empty()) half = opposite(half);
      }
      if (weight == 0) continue;
      for (const auto& [term, coefficient] : terms)
        longer.emplace_back(term, weight * coefficient).first.chains.push_back(chain);
    }
    return longer;
  }

  void require_each_index_once() {
    const auto has_spinor_index = [](const Tensor& tensor) { return !tensor.spinor_labels.empty(); };
    bool fits = std::ranges::none_of(product_.tensors, has_spinor_index);
    for (const auto& dummy : dummies_) fits = fits && vector_uses_[dummy.first] == 2;
    for (int leg = 1; leg <= std::ssize(legs_.spins); ++leg) {
      const Spin spin = spin_of(leg);
      if (is_fermion(leg)) fits = fits && spinor_uses_[leg] == 1;
      if (spin == Spin::vector || spin == Spin::vector_spinor) fits = fits && vector_uses_[leg] == 1;
      if (spin == Spin::tensor) fits = fits && vector_uses_[1000 + leg] == 1 && vector_uses_[2000 + leg] == 1;
    }
    if (!fits) fail("a term does not have each of its particles' indices once, and each summed index twice");
  }

  TensorProduct product_;
  const StructureLegs& legs_;
  std::map<int, int> dummies_;
  std::map<int, int> vector_uses_;
  std::map<int, int> spinor_uses_;
};

}  // namespace

LorentzStructure parse_lorentz(std::string_view text, const StructureLegs& legs, const Formulas& formulas) {
  LorentzStructure structure;
  for (TensorProduct& product : multiplied_out(parse_expression(text), legs, formulas)) {
    if (!std::isfinite(std::abs(product.coefficient))) fail("it divides by zero");
    Contraction(std::move(product), legs).add_to(structure);
  }
  return structure;
}

LorentzStructure parse_lorentz(std::string_view text, const StructureLegs& legs) {
  const std::map<std::string, Function> no_functions;
  return parse_lorentz(text, legs, Formulas(no_functions));
}

}  // namespace kaon::detail::ufo
