#include "kaon/events/processes/flavour_choices.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "kaon/amplitude/model/default_orders.hpp"
#include "kaon/amplitude/recursion/diagrams.hpp"

namespace kaon::detail::events {
namespace {

using amplitude::ParticleWord;
using amplitude::ParticleWords;
using amplitude::ProcessSyntax;

constexpr std::size_t most_subprocesses = 100'000;
constexpr std::size_t most_tries = 20'000'000;

[[noreturn]] void refuse_number() {
  fail("the process stands for too many subprocesses: the limit is {}", most_subprocesses);
}

/// The same for any order of the outgoing particles. A part has one decay for each parent, in their order.
std::string unordered_key(const ProcessSyntax& part) {
  std::vector<std::string> keys;
  auto decay = part.decays.begin();
  for (const ParticleWord& word : part.outgoing) {
    keys.push_back(word.name + "{" + word.polarisation);
    if (decay != part.decays.end() && decay->incoming[0].particles == word.particles)
      keys.back() += unordered_key(*decay++);
  }
  std::ranges::sort(keys);
  for (const ParticleWord& word : part.incoming) keys.push_back(word.name);
  return fmt::format("({})", fmt::join(keys, " "));
}

/// Tries every assignment of particles to the words of one part.
class Assignments {
 public:
  Assignments(const Model& model, const ConservationLaws& laws, const ProcessSyntax& syntax)
      : model_(model), laws_(laws), bare_(syntax), words_(syntax.incoming), incoming_(syntax.incoming.size()) {
    bare_.decays.clear();
    words_.insert(words_.end(), syntax.outgoing.begin(), syntax.outgoing.end());
    choose_next();
  }

  std::vector<ProcessSyntax> take() { return std::move(found_); }

 private:
  bool are_alike(std::size_t first, std::size_t second) const {
    return words_[first].name == words_[second].name && words_[first].polarisation == words_[second].polarisation;
  }

  void choose_next() {
    const std::size_t leg = particles_.size();
    if (leg == words_.size()) return consider();
    const bool repeats = leg > incoming_ && are_alike(leg, leg - 1);
    for (const int particle : words_[leg].particles) {
      if (repeats && particle < particles_.back()) continue;
      particles_.push_back(particle);
      choose_next();
      particles_.pop_back();
    }
  }

  void consider() {
    if (++tries_ > most_tries || found_.size() > most_subprocesses) refuse_number();
    std::vector<int> crossed = particles_;
    for (std::size_t leg = incoming_; leg < crossed.size(); ++leg)
      crossed[leg] = model_.particles[crossed[leg]].antiparticle;
    if (!laws_.allow(crossed)) return;
    ProcessSyntax choice = bare_;
    for (std::size_t leg = 0; leg < words_.size(); ++leg) {
      (leg < incoming_ ? choice.incoming[leg] : choice.outgoing[leg - incoming_]) =
          amplitude::word_for(model_, particles_[leg], words_[leg].polarisation);
    }
    if (seen_.insert(unordered_key(choice)).second) found_.push_back(std::move(choice));
  }

  const Model& model_;
  const ConservationLaws& laws_;
  ProcessSyntax bare_;
  ParticleWords words_;
  std::size_t incoming_;
  std::vector<int> particles_;
  std::size_t tries_ = 0;
  std::set<std::string> seen_;
  std::vector<ProcessSyntax> found_;
};

/// The least WEIGHTED of a decay's diagrams, or 0 if it has orders of its own. Nothing if it has no diagram.
std::optional<int> lowest_order(const ProcessPattern& pattern, ProcessSyntax decay) {
  const bool has_limits = !decay.limits.empty();
  if (!has_limits) decay.limits = {{.power = 1000}};
  try {
    const Process process = pattern.process_of(decay);
    const int least = amplitude::weighted_range(amplitude::find_diagrams(process, false)).first;
    return has_limits ? 0 : least;
  } catch (const amplitude::NoDiagram&) {
    return std::nullopt;
  }
}

}  // namespace

FlavourChoices::FlavourChoices(const ProcessPattern& pattern)
    : pattern_(pattern), laws_(pattern.model()), core_decays_(decays_in(pattern.syntax())) {}

FlavourChoices::Choices FlavourChoices::assignments(const ProcessSyntax& syntax) const {
  return Assignments(pattern_.model(), laws_, syntax).take();
}

std::vector<FlavourChoices::WrittenDecay> FlavourChoices::decays_in(const ProcessSyntax& syntax) const {
  std::vector<WrittenDecay> decays;
  for (const ProcessSyntax& decay : syntax.decays) decays.push_back({decay.incoming[0].particles, open_decays(decay)});
  return decays;
}

FlavourChoices::Choices FlavourChoices::open_decays(const ProcessSyntax& decay) const {
  std::map<int, Choices> by_order;
  for (ProcessSyntax& choice : assignments(decay)) {
    if (const std::optional<int> order = lowest_order(pattern_, choice)) by_order[*order].push_back(std::move(choice));
  }
  if (by_order.empty()) fail("the decay '{}' has no tree-level diagram", decay.text(pattern_.model()));
  const std::vector<WrittenDecay> further = decays_in(decay);
  Choices choices;
  const int bound = std::max(by_order.begin()->first, amplitude::first_weighted_bound(pattern_.model(), decay));
  for (auto open = by_order.begin(); open != by_order.upper_bound(bound); ++open) {
    for (ProcessSyntax& choice : open->second) {
      if (decay.limits.empty() && amplitude::first_weighted_bound(pattern_.model(), choice) > bound)
        choice.limits = {{.power = bound}};
      std::ranges::move(attach(choice, further), std::back_inserter(choices));
    }
  }
  return choices;
}

// With as many written decays as parents they pair in order, and otherwise each parent takes all of them.
FlavourChoices::Choices FlavourChoices::attach(const ProcessSyntax& part, const std::vector<WrittenDecay>& decays) {
  Choices chains{part};
  std::map<int, std::size_t> earlier_parents;
  for (const ParticleWord& word : part.outgoing) {
    const int parent = word.particles[0];
    std::vector<const WrittenDecay*> written;
    for (const WrittenDecay& decay : decays) {
      if (std::ranges::count(decay.parents, parent) > 0) written.push_back(&decay);
    }
    if (written.empty()) continue;
    if (std::ssize(written) == std::ranges::count(part.outgoing, word.particles, &ParticleWord::particles))
      written = {written[earlier_parents[parent]++]};
    for (const ProcessSyntax& shorter : std::exchange(chains, {})) {
      for (const WrittenDecay* decay : written) {
        for (const ProcessSyntax& choice : decay->choices) {
          if (choice.incoming[0].particles[0] == parent) chains.emplace_back(shorter).decays.push_back(choice);
        }
      }
      if (chains.size() > most_subprocesses) refuse_number();
    }
  }
  std::set<std::string> seen;
  if (!decays.empty())
    std::erase_if(chains, [&](const ProcessSyntax& chain) { return !seen.insert(unordered_key(chain)).second; });
  return chains;
}

}  // namespace kaon::detail::events
