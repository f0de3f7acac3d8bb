#include "kaon/amplitude/ufo/tensor_products.hpp"

#include "kaon/core/text/text.hpp"

namespace kaon::detail::ufo {
namespace {

using Kind = Expression::Kind;

constexpr std::size_t most_terms = 100'000;
constexpr std::size_t most_factors = 40;
constexpr int most_exponent = 8;
/// Labels from here down are dummies that have found their partner, and are unique. The text's own are above it.
constexpr int first_closed_label = -1'100'000'000;
constexpr int first_named_label = -1'000'000'000;

class Expander {
 public:
  Expander(const StructureLegs& legs, const Formulas& formulas) : legs_(legs), formulas_(formulas) {}

  TensorSum expand(const Expression& text) {
    if (!has_tensor(text)) return {{formulas_.value_of(text)}};
    if (text.kind == Kind::call) return of_call(text);
    TensorSum total;
    if (text.kind == Kind::sum) {
      for (const Expression& term : text.operands) append(total, expand(term), term.label == "-" ? -1 : 1);
      return total;
    }
    total.emplace_back();
    if (text.kind == Kind::product) {
      for (const Expression& factor : text.operands)
        total = times(total, factor.label == "/" ? TensorSum{{1.0 / constant(factor)}} : expand(factor));
      return total;
    }
    const int exponent = text.kind == Kind::power ? integer_of(text.operands[1]) : -1;
    if (exponent < 0 || exponent > most_exponent) refuse_form_factor();
    const TensorSum base = expand(text.operands[0]);
    for (int count = 0; count < exponent; ++count) total = times(total, with_new_closed_labels(base));
    return total;
  }

 private:
  [[noreturn]] static void refuse_form_factor() {
    fail("it is no polynomial in the momenta, of a power up to {}", most_exponent);
  }

  static bool has_tensor(const Expression& text) {
    constexpr std::string_view names[] = {"P",        "Metric",    "Epsilon", "Gamma", "Gamma5",
                                          "Identity", "IdentityL", "ProjM",   "ProjP", "Sigma",
                                          "C",        "PSlash",    "Mass",    "Width", "Time"};
    return (text.kind == Kind::call && std::ranges::count(names, text.text) > 0) ||
           std::ranges::any_of(text.operands, has_tensor);
  }

  Number constant(const Expression& text) {
    Number total = 0;
    for (const TensorProduct& term : expand(text)) {
      if (!term.tensors.empty()) refuse_form_factor();
      total += term.coefficient;
    }
    return total;
  }

  static void append(TensorSum& total, TensorSum terms, Number factor) {
    if (total.size() + terms.size() > most_terms) fail("it has over {} terms", most_terms);
    for (TensorProduct& term : terms) total.emplace_back(std::move(term)).coefficient *= factor;
  }

  TensorSum times(const TensorSum& first, const TensorSum& second) {
    work_ += first.size() * second.size();
    if (work_ > 20 * most_terms || first.size() * second.size() > most_terms) fail("it has over {} terms", most_terms);
    TensorSum products;
    for (const TensorProduct& one : first) {
      for (const TensorProduct& other : second) {
        TensorProduct& product = products.emplace_back(one);
        product.coefficient *= other.coefficient;
        product.tensors.insert(product.tensors.end(), other.tensors.begin(), other.tensors.end());
        if (product.tensors.size() > most_factors) fail("a term has over {} factors", most_factors);
        for (const auto labels : {&Tensor::vector_labels, &Tensor::spinor_labels}) rename_pairs(product, labels, false);
      }
    }
    return products;
  }

  /// Gives a new, closed label to each pair of dummies that is open, or with `closed` to each that is not. A text may
  /// use a label again once it has been summed over.
  void rename_pairs(TensorProduct& product, std::vector<int> Tensor::*labels, bool closed) {
    std::map<int, int*> unpaired;
    for (Tensor& tensor : product.tensors) {
      for (int& label : tensor.*labels) {
        if (label >= 0 || (label <= first_closed_label) != closed) continue;
        if (auto partner = unpaired.extract(label)) {
          label = *partner.mapped() = next_closed_label_--;
        } else {
          unpaired[label] = &label;
        }
      }
    }
  }

  TensorSum with_new_closed_labels(TensorSum terms) {
    for (TensorProduct& term : terms) {
      for (const auto labels : {&Tensor::vector_labels, &Tensor::spinor_labels}) rename_pairs(term, labels, true);
    }
    return terms;
  }

  int label_of(const Expression& index) {
    if (index.kind == Kind::name && index.text == "id" && legs_.mass_and_width) return 1;
    if (index.kind != Kind::string) return integer_of(index);
    return named_labels_.try_emplace(index.text, first_named_label - std::ssize(named_labels_)).first->second;
  }

  TensorSum of_call(const Expression& call) {
    const std::string& name = call.text;
    const auto is = [&](std::string_view wanted, std::size_t count) {
      return name == wanted && call.operands.size() == count;
    };
    const auto at = [&](int place) { return label_of(call.operands[place]); };
    const auto momentum = [&](int place) { return momentum_labels + std::clamp(at(place), 0, 1000); };
    const auto one = [](Tensor tensor) { return TensorSum{{1, {std::move(tensor)}}}; };
    if (is("P", 2)) return one({{at(0), momentum(1)}});
    if (is("Metric", 2) || is("IdentityL", 2)) return one({{at(0), at(1)}});
    if (is("Epsilon", 4)) return one({{at(0), at(1), at(2), at(3)}});
    if (is("Gamma", 3)) return one({{at(0)}, {at(1), at(2)}});
    if (is("PSlash", 3)) return one({{momentum(2)}, {at(0), at(1)}});
    if (is("Identity", 2)) return one({{}, {at(0), at(1)}});
    if (is("Gamma5", 2)) return one({{}, {at(0), at(1)}, {-1, 1}});
    if (is("ProjM", 2)) return one({{}, {at(0), at(1)}, {1, 0}});
    if (is("ProjP", 2)) return one({{}, {at(0), at(1)}, {0, 1}});
    if (is("Sigma", 4)) {
      // MadGraph's is i [gamma^mu, gamma^nu] / 4.
      const int inner = next_closed_label_--;
      return {{Number(0, 0.25), {{{at(0)}, {at(2), inner}}, {{at(1)}, {inner, at(3)}}}},
              {Number(0, -0.25), {{{at(1)}, {at(2), inner}}, {{at(0)}, {inner, at(3)}}}}};
    }
    if (legs_.mass_and_width && is("Time", 1)) return one({{at(0), time_label}});
    if (legs_.mass_and_width && is("Mass", 1)) return {{legs_.mass_and_width->first}};
    if (legs_.mass_and_width && is("Width", 1)) return {{legs_.mass_and_width->second}};
    if (name == "complex" && call.operands.size() == 2)
      return {{constant(call.operands[0]) + Number(0, 1) * constant(call.operands[1])}};
    fail("{} with {} arguments cannot be evaluated from the model's data; form factors are code", quote(name),
         call.operands.size());
  }

  const StructureLegs& legs_;
  const Formulas& formulas_;
  std::map<std::string, int> named_labels_;
  int next_closed_label_ = first_closed_label;
  std::size_t work_ = 0;
};

}  // namespace

TensorSum multiplied_out(const Expression& text, const StructureLegs& legs, const Formulas& formulas) {
  return Expander(legs, formulas).expand(text);
}

}  // namespace kaon::detail::ufo
