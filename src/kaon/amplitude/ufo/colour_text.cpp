// With t^a = sqrt(2) T^a, each of UFO's tensors is a sum of strings and traces of matrices:
//
//   T(a,i,j) = (t^a)_ij / sqrt(2),   delta^ab = Tr(t^a t^b),
//   f^abc = -i Tr([t^a, t^b] t^c) / sqrt(2),   d^abc = Tr({t^a, t^b} t^c) / sqrt(2).
//
// Each place of an index is a node with a successor. A summed triplet index joins two strings, and a summed octet index
// follows the Fierz identity of colour/colour_flow.hpp. A sextet index is two triplet indices, in which
//
//   K6(m,i,j) = (delta^m1_i delta^m2_j + delta^m1_j delta^m2_i) / 2,   T6(a,m,n) = 2 K6(m,i,j) T(a,j,k) K6Bar(n,k,i).

#include "kaon/amplitude/ufo/colour_text.hpp"

#include <algorithm>
#include <numbers>
#include <optional>

#include "kaon/amplitude/ufo/formulas.hpp"
#include "kaon/core/text/text.hpp"

namespace kaon::detail::ufo {
namespace {

constexpr std::size_t most_colour_tensors = 8;

/// The place of an index in a tensor.
struct IndexNode {
  int label = 0;
  /// A triplet starts a string, and an antitriplet ends one.
  Colour colour = Colour::octet;
  /// The node's end in a VertexFlow, less its slot. A junction's has the label 0.
  int offset = 0;
};

/// Each node's successor, with a coefficient.
struct Strings {
  double coefficient = 1;
  std::map<int, int> next;

  /// Joins the node's neighbours. If it is its own, it was a closed loop.
  void bypass(int node) {
    const int successor = next.extract(node).mapped();
    if (successor == node) coefficient *= colour_count;
    for (auto& link : next) link.second = link.second == node ? successor : link.second;
  }
};

class ColourReader {
 public:
  explicit ColourReader(const std::vector<Colour>& colours) : colours_(colours) {}

  void multiply_by(const Expression& text) {
    if (text.kind == Expression::Kind::product) {
      for (const Expression& factor : text.operands) {
        if (factor.label == "/") fail("it has a quotient");
        multiply_by(factor);
      }
    } else if (text.kind == Expression::Kind::call) {
      std::vector<int> labels;
      for (const Expression& index : text.operands) labels.push_back(label_of(index));
      multiply_by_tensor(text.text, labels);
    } else {
      factor_ *= integer_of(text);
    }
  }

  ColourStructure in_slots(const std::vector<int>& slots) {
    std::map<std::pair<int, int>, std::vector<int>> places;
    for (int node = 0; node < std::ssize(nodes_); ++node)
      places[{nodes_[node].label, nodes_[node].offset}].push_back(node);
    for (const auto& [index, nodes] : places) {
      if (index.first >= 0) continue;
      if (nodes.size() != 2) fail("a summed index does not occur twice");
      sum_over(nodes[0], nodes[1]);
    }
    for (int leg = 1; leg <= std::ssize(colours_); ++leg) {
      if (colour_of(places[{leg, 0}], places[{leg, VertexFlow::second_index}]) != colours_[leg - 1])
        fail("it does not fit the colour of particle {}", leg);
    }
    const auto end_of = [&](int node) {
      return nodes_[node].offset + (nodes_[node].label > 0 ? slots[nodes_[node].label - 1] : 0);
    };
    std::map<VertexFlow::Links, double> merged;
    for (const Strings& term : terms_) {
      VertexFlow flow;
      for (const auto& [from, to] : term.next) flow.next[end_of(from)] = end_of(to);
      merged[flow.next] += term.coefficient;
    }
    ColourStructure structure{factor_};
    for (const auto& [next, coefficient] : merged) {
      if (std::abs(coefficient) > 1e-12) structure.flows.push_back({coefficient, next});
    }
    return structure;
  }

 private:
  /// Old models name their summed indices.
  int label_of(const Expression& index) {
    return index.kind == Expression::Kind::string ? named_labels_.try_emplace(index.text, own_label_--).first->second
                                                  : integer_of(index);
  }

  /// What the nodes of a leg's first and second index make of it; nothing if it has an index twice.
  std::optional<Colour> colour_of(const std::vector<int>& first, const std::vector<int>& second) const {
    if (first.size() != 1) return first.empty() ? std::optional(Colour::singlet) : std::nullopt;
    const Colour colour = nodes_[first[0]].colour;
    return second.empty() ? colour : colour == Colour::triplet ? Colour::sextet : Colour::antisextet;
  }

  /// Singlet for a summed index.
  Colour colour_at(int label) const {
    return label >= 1 && label <= std::ssize(colours_) ? colours_[label - 1] : Colour::singlet;
  }

  int add_node(int label, Colour colour, int offset = 0) {
    if (label == 0 || label > std::ssize(colours_)) fail("it has an index that none of its particles has");
    nodes_.push_back({label, colour, offset});
    return static_cast<int>(nodes_.size()) - 1;
  }

  void multiply_by_tensor(const std::string& name, std::vector<int> labels) {
    if (++tensors_ > most_colour_tensors) fail("it has over {} factors", most_colour_tensors);
    if (name == "Identity" && labels.size() == 2) return multiply_by_identity(labels[0], labels[1]);
    if (name == "T" && labels.size() >= 2 && labels.size() <= 2 + most_colour_tensors) {
      std::vector<int> string{add_node(labels.end()[-2], Colour::triplet)};
      for (auto octet = labels.begin(); octet != labels.end() - 2; ++octet) {
        string.push_back(add_node(*octet, Colour::octet));
        factor_ /= std::numbers::sqrt2;
      }
      string.push_back(add_node(labels.back(), Colour::antitriplet));
      return multiply_by_strings({{1, string}});
    }
    if ((name == "f" || name == "d") && labels.size() == 3) {
      for (int& label : labels) label = add_node(label, Colour::octet);
      const int a = labels[0], b = labels[1], c = labels[2];
      factor_ *= (name == "f" ? Number(0, -1) : 1) / std::numbers::sqrt2;
      return multiply_by_strings({{1, {a, b, c, a}}, {name == "f" ? -1.0 : 1.0, {b, a, c, b}}});
    }
    if ((name == "Epsilon" || name == "EpsilonBar") && labels.size() == 3)
      return multiply_by_epsilon(labels, name == "Epsilon");
    if ((name == "K6" || name == "K6Bar") && labels.size() == 3)
      return multiply_by_sextet(labels[0], labels[1], labels[2], name == "K6");
    if (name == "T6" && labels.size() == 3) {
      const int i = own_label_--, j = own_label_--, k = own_label_--;
      factor_ *= 2;
      multiply_by_sextet(labels[1], i, j, true);
      multiply_by_tensor("T", {labels[0], j, k});
      return multiply_by_sextet(labels[2], k, i, false);
    }
    fail("UFO has no colour tensor {} with {} indices", quote(name), labels.size());
  }

  /// Models disagree on which of the two is for triplets, so a particle settles that if it can.
  void multiply_by_epsilon(const std::vector<int>& labels, bool has_triplets) {
    if (const int leg = std::ranges::max(labels); leg > 0) has_triplets = colour_at(leg) == Colour::triplet;
    if (junction_end_ == VertexFlow::ends) fail("it has over {} epsilon tensors", most_junctions);
    for (const int label : labels) {
      const int index = add_node(label, has_triplets ? Colour::triplet : Colour::antitriplet);
      nodes_.push_back({.offset = junction_end_++});
      multiply_by_strings({{1, has_triplets ? std::vector{index, index + 1} : std::vector{index + 1, index}}});
    }
  }

  /// K6, whose lines start at the sextet, or its conjugate.
  void multiply_by_sextet(int sextet, int first, int second, bool starts) {
    const Colour own = starts ? Colour::triplet : Colour::antitriplet,
                 other = starts ? Colour::antitriplet : Colour::triplet;
    const int ends[] = {add_node(sextet, own), add_node(sextet, own, VertexFlow::second_index), add_node(first, other),
                        add_node(second, other)};
    std::vector<Strings> products;
    for (const Strings& term : terms_) {
      for (const int swapped : {0, 1}) {
        Strings& product = products.emplace_back(term);
        product.coefficient /= 2;
        for (const int line : {0, 1}) {
          const int near = ends[line], far = ends[2 + (line ^ swapped)];
          product.next[starts ? near : far] = starts ? far : near;
        }
      }
    }
    terms_ = std::move(products);
  }

  /// UFO's Identity does not name its representation, so that comes from the particle at one of its indices.
  void multiply_by_identity(int first, int second) {
    if (first < 0) std::swap(first, second);
    const Colour colour = colour_at(first);
    if (colour == Colour::antitriplet || colour == Colour::antisextet) std::swap(first, second);
    if (colour == Colour::sextet || colour == Colour::antisextet) {
      const int i = own_label_--, j = own_label_--;
      multiply_by_sextet(first, i, j, true);
      return multiply_by_sextet(second, i, j, false);
    }
    if (colour == Colour::triplet || colour == Colour::antitriplet) return multiply_by_tensor("T", {first, second});
    if (colour != Colour::octet) fail("an Identity has no coloured particle at either index");
    const int a = add_node(first, colour), b = add_node(second, colour);
    multiply_by_strings({{1, {a, b, a}}});
  }

  /// A trace repeats its first node at its end.
  void multiply_by_strings(const std::vector<std::pair<double, std::vector<int>>>& sum) {
    std::vector<Strings> products;
    for (const Strings& term : terms_) {
      for (const auto& [coefficient, string] : sum) {
        Strings& product = products.emplace_back(term);
        product.coefficient *= coefficient;
        for (std::size_t place = 1; place < string.size(); ++place) product.next[string[place - 1]] = string[place];
      }
    }
    terms_ = std::move(products);
  }

  void sum_over(int first, int second) {
    if (nodes_[first].colour == Colour::triplet) std::swap(first, second);
    const bool is_octet = nodes_[first].colour == Colour::octet;
    if (nodes_[second].colour != (is_octet ? Colour::octet : Colour::triplet) ||
        nodes_[first].colour == Colour::triplet)
      fail("a summed index joins representations that are not conjugate");
    if (terms_.size() > 10'000) fail("it has too many terms");
    if (is_octet) {
      std::vector<Strings> traces = terms_;
      for (Strings& term : terms_) std::swap(term.next[first], term.next[second]);
      for (Strings& term : traces) terms_.emplace_back(std::move(term)).coefficient /= -colour_count;
    }
    for (Strings& term : terms_) {
      if (!is_octet) term.next[first] = second;
      term.bypass(first);
      term.bypass(second);
    }
  }

  const std::vector<Colour>& colours_;
  Number factor_ = 1;
  std::size_t tensors_ = 0;
  int junction_end_ = VertexFlow::first_junction;
  /// For summed indices that the text does not number. Its own have at most nine digits.
  int own_label_ = -1'000'000'000;
  std::map<std::string, int> named_labels_;
  std::vector<IndexNode> nodes_;
  std::vector<Strings> terms_ = std::vector<Strings>(1);
};

}  // namespace

ColourStructure parse_colour(std::string_view text, const std::vector<Colour>& colours, const std::vector<int>& slots) {
  ColourReader reader(colours);
  reader.multiply_by(parse_expression(text));
  return reader.in_slots(slots);
}

}  // namespace kaon::detail::ufo
