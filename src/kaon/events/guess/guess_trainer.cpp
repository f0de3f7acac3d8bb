#include "kaon/events/guess/guess_trainer.hpp"

#include <algorithm>

#include "kaon/core/kernel.hpp"
#include "kaon/core/launch/host_tasks.hpp"

namespace kaon::detail::events {
namespace {

/// The work of training once on one sample, in the unit of PointCosts.
/// Training runs on the host, which a GPU far outpaces.
constexpr double work_for_pass = on_gpu ? 4e5 : 1.5e4;
/// Training may cost this share of what the guess saves.
constexpr double training_share = 0.08;
constexpr double least_passes = 2e4, most_passes = 1.5e6, most_passes_for_sample = 40;
constexpr double least_samples = 1000, samples_in_round = 15000, most_samples = 60000;
/// The NetworkFit::shortfall() that is assumed of a guess before it is trained.
constexpr double usual_shortfall = 2;

}  // namespace

GuessTrainer::GuessTrainer(Context& context, std::vector<Integrand>& integrands)
    : context_(context), integrands_(integrands), groups_(integrands.size()) {}

void GuessTrainer::take_samples(int group, const PointBatch& batch, GlobalIndex points) {
  Group& own = groups_[group];
  if (own.typical == 0) return;
  const double rate = std::min(samples_in_round / (own.weighted_share * static_cast<double>(points)), 4.0);
  integrands_[group].add_samples(batch, own.typical, rate, own.fresh);
}

void GuessTrainer::collect_samples(int group) {
  const Communicator& ranks = context_.communicator();
  Group& own = groups_[group];
  TrainingSamples fresh = std::exchange(own.fresh, {});
  own.sample_count += static_cast<double>(ranks.sum(static_cast<GlobalIndex>(fresh.size())));
  const int trainer = group % ranks.size();
  const auto numbers = ranks.exchange<GlobalIndex>({{trainer, std::move(fresh.numbers)}});
  const auto rows = ranks.exchange<float>({{trainer, std::move(fresh.rows)}});
  for (const auto& [rank, own_numbers] : numbers) own.samples.append(own_numbers, rows.at(rank));
  if (own.samples.size() > 2 * most_samples) own.samples.keep_newest(most_samples);
}

void GuessTrainer::train(std::vector<int> groups) {
  const Communicator& ranks = context_.communicator();
  std::ranges::stable_sort(groups, {}, [&](int group) { return -groups_[group].due_passes; });
  ranks.agree([&] {
    const KernelTimer timer(context_, context_.device(), {"kaon::events::train_guess"});
    run_host_tasks(static_cast<int>(groups.size()), [&](int index) {
      if (groups[index] % ranks.size() != ranks.rank()) return;
      Group& own = groups_[groups[index]];
      own.samples.keep_newest(most_samples);
      if (!own.fit) own.fit.emplace(own.samples);
      own.fit->train(own.samples, own.due_passes);
      own.parameters = own.fit->parameters();
      own.shortfall = own.fit->shortfall(own.samples);
    });
  });
  for (const int group : groups) {
    Group& own = groups_[group];
    own.passes += own.due_passes;
    // All other ranks add zeros.
    if (group % ranks.size() != ranks.rank())
      own.parameters.assign(NetworkLayout{integrands_[group].first_stage().inputs()}.size(), 0);
    ranks.reduce_in_place(std::span(own.parameters), MPI_SUM);
    ranks.broadcast(own.shortfall, group % ranks.size());
  }
}

void GuessTrainer::update(std::span<const WeightTotals> totals, std::span<const double> maxima,
                          std::span<const PointDemand> demands, bool is_last) {
  const auto thinning = [&](int group, const PointDemand& demand, double shortfall) {
    return Thinning(totals[group], maxima[group], integrands_[group].costs(), demand, shortfall);
  };
  std::vector<int> due;
  for (int group = 0; group < std::ssize(groups_); ++group) {
    Group& own = groups_[group];
    if (own.typical > 0) collect_samples(group);
    const double saving = integrands_[group].can_guess() ? thinning(group, demands[group], usual_shortfall).saving : 0;
    const double affordable = std::min(training_share * saving / work_for_pass, most_passes);
    // The later samples are the better ones, so half of the training waits for the last.
    own.due_passes = std::min(affordable / (is_last ? 1 : 2), most_passes_for_sample * own.sample_count) - own.passes;
    if (own.sample_count >= least_samples &&
        own.due_passes > std::max(least_passes / 2, own.passes * (is_last ? 0.3 : 2)))
      due.push_back(group);
    const WeightTotals& round = totals[group];
    const bool wants_samples = affordable > std::max(least_passes, own.passes) && round.nonzero > 0;
    own.typical = wants_samples ? round.magnitude / static_cast<double>(round.weighed) : 0;
    own.weighted_share = round.mean(static_cast<double>(round.weighed));
  }
  if (!due.empty()) train(due);
  for (int group = 0; group < std::ssize(groups_); ++group) {
    const Group& own = groups_[group];
    if (own.parameters.empty()) continue;
    // Adaptation needs the moments of the weights, as an integral does.
    const Thinning best = thinning(group, is_last ? demands[group] : PointDemand{.for_error = 1}, own.shortfall);
    integrands_[group].first_stage().set_guess(
        best.ceiling > 0 ? ElementGuess{own.parameters, best.ceiling, best.least_survival} : ElementGuess());
  }
}

}  // namespace kaon::detail::events
