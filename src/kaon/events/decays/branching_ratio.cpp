#include "kaon/events/decays/branching_ratio.hpp"

#include <algorithm>
#include <cmath>

#include "kaon/amplitude/model/model_assembly.hpp"

namespace kaon::detail::events {
namespace {

bool stands_for(const amplitude::ParticleWord& word, int particle) {
  return std::ranges::count(word.particles, particle) > 0;
}

/// `products` are sorted.
double ratio_of_products(const Model& model, const std::vector<int>& products, const amplitude::ProcessSyntax& decay,
                         const DecayTables& tables) {
  double ratio = 1;
  for (auto product = products.begin(); product != products.end();
       product = std::ranges::upper_bound(products, *product)) {
    std::vector<std::pair<std::string, double>> written;
    for (const amplitude::ProcessSyntax& further : decay.decays) {
      if (stands_for(further.incoming[0], *product))
        written.emplace_back(further.text(model), branching_ratio(model, *product, further, tables));
    }
    if (!written.empty())
      ratio *= ratio_of_identical(written, static_cast<int>(std::ranges::count(products, *product)));
  }
  return ratio;
}

}  // namespace

double ratio_of_identical(const std::vector<std::pair<std::string, double>>& decays, int parents) {
  double sum = 0, product = 1;
  for (auto decay = decays.begin(); decay != decays.end(); ++decay) {
    sum += decay->second;
    product *= decay->second * static_cast<double>(decay - decays.begin() + 1) /
               static_cast<double>(std::count(decays.begin(), decay + 1, *decay));
  }
  return std::ssize(decays) == parents ? product : std::pow(sum, parents);
}

double branching_ratio(const Model& model, int parent, const amplitude::ProcessSyntax& decay,
                       const DecayTables& tables) {
  const int code = model.particles[parent].pdg;
  double ratio = 0;
  for (const ParamCard::Branching& branching : tables(std::abs(code))) {
    std::vector<int> products;
    for (const int daughter : branching.daughters) {
      const int particle = amplitude::particle_with_code(model, daughter);
      products.push_back(particle >= 0 && code < 0 ? model.particles[particle].antiparticle : particle);
    }
    if (products.size() != decay.outgoing.size()) continue;
    std::ranges::sort(products);
    std::vector<int> order = products;
    bool is_written = false;
    do is_written = std::ranges::equal(decay.outgoing, order, stands_for);
    while (!is_written && std::ranges::next_permutation(order).found);
    if (is_written) ratio += branching.ratio * ratio_of_products(model, products, decay, tables);
  }
  return ratio;
}

}  // namespace kaon::detail::events
