#include "kaon/amplitude/model/process.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "kaon/amplitude/model/default_orders.hpp"
#include "kaon/core/text/text.hpp"

namespace kaon {

using namespace detail;
using amplitude::ParticleWord;
using amplitude::ParticleWords;
using amplitude::ProcessSyntax;

namespace {

constexpr std::size_t most_alternatives = 10'000;

int only_particle(const ParticleWord& word) {
  if (word.particles.size() != 1)
    fail("the multiparticle {} stands for several processes; name one particle", quote(word.name));
  return word.particles[0];
}

std::vector<int> all_particles(const ParticleWords& words) {
  std::vector<int> particles;
  for (const ParticleWord& word : words)
    particles.insert(particles.end(), word.particles.begin(), word.particles.end());
  return particles;
}

/// A multiparticle among required s-channels means any one of its members.
std::vector<std::vector<int>> alternatives_of(const std::vector<ParticleWords>& required) {
  std::vector<std::vector<int>> alternatives;
  for (const ParticleWords& words : required) {
    std::vector<std::vector<int>> lists{{}};
    for (const ParticleWord& word : words) {
      if (lists.size() * word.particles.size() > most_alternatives)
        fail("the required s-channels have too many alternatives");
      for (const std::vector<int>& shorter : std::exchange(lists, {})) {
        for (const int particle : word.particles) lists.emplace_back(shorter).push_back(particle);
      }
    }
    alternatives.insert(alternatives.end(), lists.begin(), lists.end());
  }
  return alternatives;
}

/// A bit for each state. L and R are the helicities -1 and 1, as are - and +, and T is both. A digit is that helicity,
/// which for a fermion is doubled.
unsigned polarised_states(const Particle& particle, const std::string& polarisation) {
  unsigned states = 0;
  const auto add = [&](int helicity) {
    int state = 0;
    while (state < particle.spin_states() && particle.helicity(state) != helicity) ++state;
    if (state == particle.spin_states()) fail("{} has no polarisation {}", particle.name, quote(polarisation));
    states |= 1U << state;
  };
  const auto is_digit = [&](std::size_t place) { return polarisation[place] >= '0' && polarisation[place] <= '9'; };
  for (std::size_t place = 0; place < polarisation.size(); ++place) {
    const char letter = polarisation[place];
    const bool is_sign = letter == '-' || letter == '+';
    if (is_digit(place) || (is_sign && is_digit(place + 1))) {
      place += is_sign ? 1 : 0;
      add((letter == '-' ? -1 : 1) * (polarisation[place] - '0'));
    } else if (letter == 'T' && particle.spin == Spin::vector) {
      add(-1);
      add(1);
    } else {
      add(letter == 'L' || letter == '-' ? -1 : letter == 'R' || letter == '+' ? 1 : INT32_MAX);
    }
  }
  return states;
}

}  // namespace

/// Walks the tree of decays, and numbers the legs as it meets them.
class Process::Builder {
 public:
  explicit Builder(Process& process) : process_(process), model_(process.model()) {}

  void add_core(const ProcessSyntax& syntax) {
    ProcessPart core;
    process_.incoming_ = static_cast<int>(syntax.incoming.size());
    for (const ParticleWord& word : syntax.incoming) {
      core.members.push_back(add_leg(word));
      const Particle& particle = model_.particles[only_particle(word)];
      const unsigned states = states_of(word);
      process_.divisor_ *= (states != 0 ? std::popcount(states) : particle.spin_states()) * particle.colour_states();
    }
    add_part(syntax, std::move(core));
  }

 private:
  unsigned states_of(const ParticleWord& word) const {
    return polarised_states(model_.particles[only_particle(word)], word.polarisation);
  }

  std::uint32_t add_leg(const ParticleWord& word) {
    if (process_.legs() == process_.incoming() + most_legs_in_part) amplitude::refuse_too_many_particles();
    process_.particles_.push_back(only_particle(word));
    process_.states_.push_back(states_of(word));
    return 1U << (process_.legs() - 1);
  }

  /// Each outgoing particle's decay, or null. One decay serves all its parents, and as many as parents pair in order.
  static std::vector<const ProcessSyntax*> pair_decays(const ProcessSyntax& syntax) {
    std::map<int, std::vector<const ProcessSyntax*>> by_parent;
    for (const ProcessSyntax& decay : syntax.decays) by_parent[only_particle(decay.incoming[0])].push_back(&decay);
    std::vector<const ProcessSyntax*> paired(syntax.outgoing.size(), nullptr);
    for (const auto& [parent, decays] : by_parent) {
      const ParticleWord& word = decays[0]->incoming[0];
      std::size_t parents = 0;
      for (std::size_t place = 0; place < paired.size(); ++place) {
        if (only_particle(syntax.outgoing[place]) == parent) paired[place] = decays[parents++ % decays.size()];
      }
      if (parents == 0) amplitude::refuse_missing_parent(word);
      if (decays.size() != 1 && decays.size() != parents)
        fail("{} decays of {} for {} such particles stand for several processes", decays.size(), word.name, parents);
      for (const ProcessSyntax* decay : decays) {
        if (!decay->incoming[0].polarisation.empty())
          fail("polarise {} where it is produced, not where it decays", word.name);
      }
    }
    return paired;
  }

  /// Returns a key that is the same for parts whose products are identical particles with identical decays.
  std::string add_part(const ProcessSyntax& syntax, ProcessPart part) {
    const std::vector<const ProcessSyntax*> decays = pair_decays(syntax);
    std::vector<std::string> keys;
    for (std::size_t place = 0; place < decays.size(); ++place) {
      const ParticleWord& word = syntax.outgoing[place];
      keys.push_back(fmt::format("{}:{}", only_particle(word), states_of(word)));
      if (decays[place] != nullptr) keys.back() += add_decay(*decays[place], word);
      part.members.push_back(decays[place] != nullptr ? process_.parts_.back().legs : add_leg(word));
      process_.divisor_ *= static_cast<double>(std::ranges::count(keys, keys.back()));
    }
    for (const std::uint32_t member : part.members) part.legs |= member;
    part.limits = syntax.limits;
    part.first_weighted_bound = amplitude::first_weighted_bound(model_, syntax);
    part.excluded = all_particles(syntax.excluded);
    part.forbidden = all_particles(syntax.forbidden);
    part.off_shell = all_particles(syntax.off_shell);
    part.required = alternatives_of(syntax.required);
    process_.parts_.push_back(std::move(part));
    std::ranges::sort(keys);
    return fmt::format("({})", fmt::join(keys, " "));
  }

  std::string add_decay(const ProcessSyntax& syntax, const ParticleWord& parent) {
    const Particle& particle = model_.particles[only_particle(parent)];
    if (!parent.polarisation.empty() && (particle.has_high_spin() || particle.propagator))
      fail("a polarised particle that decays must have a spin of at most 1 and the usual propagator, unlike {}",
           parent.name);
    return add_part(syntax, {.parent = only_particle(parent), .parent_states = states_of(parent)});
  }

  Process& process_;
  const Model& model_;
};

Process::Process(Model model, std::string_view text) : Process(std::make_shared<const Model>(std::move(model)), text) {}

Process::Process(std::shared_ptr<const Model> model, std::string_view text) : model_(std::move(model)) {
  const ProcessSyntax syntax = amplitude::parse_process(*model_, text);
  name_ = syntax.text(*model_);
  Builder(*this).add_core(syntax);
  if (parts_.size() > 1 && has_squared_orders()) fail("a process with decays cannot have squared orders ('^2')");
}

const ProcessPart* Process::decay_to(std::uint32_t legs) const {
  const auto found = std::ranges::find(parts_, legs, &ProcessPart::legs);
  return found != parts_.end() && found->parent >= 0 ? &*found : nullptr;
}

bool Process::has_squared_orders() const {
  return std::ranges::any_of(
      parts_, [](const ProcessPart& part) { return std::ranges::any_of(part.limits, &OrderLimit::is_squared); });
}

Process Process::without_squared_orders() const {
  Process squared = *this;
  for (OrderLimit& limit : squared.parts_.back().limits) {
    if (limit.is_squared)
      limit = {.order = limit.order, .power = limit.relation == OrderLimit::Relation::above ? INT16_MAX : limit.power};
  }
  return squared;
}

Process Process::with_off_shell_window(double widths) const {
  if (widths < 0 || !std::isfinite(widths)) fail("a window around a resonance cannot have {} widths", widths);
  Process windowed = *this;
  windowed.off_shell_window_ = widths;
  return windowed;
}

int Process::helicity_combinations() const {
  int count = 1;
  for (int leg = 0; leg < legs(); ++leg) count *= particle(leg).spin_states();
  return count;
}

std::vector<int> Process::helicities(int combination) const {
  std::vector<int> values(legs());
  for (int leg = legs() - 1; leg >= 0; --leg) {
    const int states = particle(leg).spin_states();
    values[leg] = particle(leg).helicity(combination % states);
    combination /= states;
  }
  return values;
}

}  // namespace kaon
