#include "kaon/events/sampling/integration.hpp"

#include <algorithm>
#include <numeric>

#include "kaon/core/kernel.hpp"
#include "kaon/core/launch/host_tasks.hpp"
#include "kaon/events/adaptation/adaptation.hpp"
#include "kaon/events/adaptation/weight_scales.hpp"
#include "kaon/events/guess/guess_trainer.hpp"
#include "kaon/events/sampling/point_shares.hpp"
#include "kaon/events/sampling/weight_tally.hpp"
#include "kaon/events/unweighting/maximum_weights.hpp"

namespace kaon::detail::events {
namespace {

/// A group's share of a round is at least what gives it some weights, within these limits. One that rarely passes the
/// cuts may still matter.
constexpr double least_weights_for_group = 25, least_points_for_group = 100, most_points_for_rare_group = 10'000;
constexpr double first_points_for_group = 1500;
constexpr double round_growth = 1.3;
constexpr int least_adapting_rounds = 6;
/// Adaptation ends once it has cost this share of the work that is left, or has this many points for each parameter.
constexpr double adaptation_share = 0.5;
constexpr double most_points_for_alternative = 1000;
constexpr double most_points_in_round = 1 << 23;
/// With so many points and none that passes, the cuts are taken to leave nothing.
constexpr GlobalIndex most_fruitless_points = 10'000'000;
constexpr double most_points = 1e14;

class Integrator {
 public:
  Integrator(Context& context, const RunSetup& setup, std::vector<Integrand>& integrands, PointBatch& batch,
             const GeneratorMonitor& monitor)
      : context_(context),
        setup_(setup),
        integrands_(integrands),
        batch_(batch),
        monitor_(monitor),
        groups_(integrands.size()),
        typical_(integrands.size()),
        next_point_(integrands.size()),
        trainer_(context, integrands) {}

  Integration run() {
    adapt();
    const GlobalIndex adaptation_points = spent_;
    const double adaptation_seconds = context_.wall_seconds(stopwatch_);
    const Integral::Ending ending = stopped_ ? Integral::Ending::interrupted : refine();
    Integral integral = integral_of(groups_);
    integral.ending = ending;
    integral.adaptation_points = adaptation_points;
    integral.adaptation_seconds = adaptation_seconds;
    Integration found{integral, groups_};
    if (promising_.empty() || stopped_) return found;
    found.maxima = maxima();
    for (std::size_t group = 0; group < promising_.size(); ++group) {
      found.known.push_back(
          promising_[group].known(context_.communicator(), groups_[group].points, found.maxima.weights[group]));
    }
    return found;
  }

 private:
  /// Rounds of growing length. Each one updates the sampling, and only its own points count in groups_.
  void adapt() {
    std::vector<int> counts;
    counts.reserve(integrands_.size());
    for (const Integrand& integrand : integrands_) counts.push_back(integrand.sampler().channels().alternatives());
    const double alternatives = std::accumulate(counts.begin(), counts.end(), 0.0);
    WeightTally tally(units_of_weight(), counts);
    // Groups learn from each other, so many of them need fewer points each.
    double points = first_points_for_group * std::pow(static_cast<double>(integrands_.size()), 0.7);
    for (int rounds = 0;; points = std::min(points * growth_after(points, rounds), most_points_in_round)) {
      tally.restart(units_of_weight());
      std::vector<GlobalIndex> shares = share_out(points, 0.15);
      for (GlobalIndex& share : shares) share = std::min(share, WeightTally::most_adapting_points);
      if (!run_round(shares, tally)) return;
      adapt_samplers();
      for (std::size_t group = 0; group < groups_.size(); ++group) {
        const WeightTotals& totals = groups_[group];
        if (totals.nonzero > 0) typical_[group] = totals.magnitude / static_cast<double>(totals.nonzero);
      }
      // The scales that judge a round must not have seen it.
      scales_ = scale_history_.values();
      scales_.resize(groups_.size());
      scale_history_.add_round(groups_);
      point_shares_ = PointShares(groups_);
      const Estimate estimate(groups_);
      require_some_weight(estimate);
      if (estimate.nonzero < 100 && spent_ <= 10 * most_fruitless_points) continue;
      const std::vector<PointDemand> demands = demands_for(static_cast<double>(setup_.planned_events));
      points_left_ = points_in(demands);
      const bool has_cost_enough = static_cast<double>(spent_) > adaptation_share * points_left_;
      const bool is_saturated =
          points > std::min(most_points_for_alternative * alternatives, 0.99 * most_points_in_round);
      const bool is_last = ++rounds >= least_adapting_rounds && (has_cost_enough || is_saturated);
      trainer_.update(groups_, maxima().weights, demands, is_last);
      if (is_last) return;
    }
  }

  /// A round has fixed costs for each group, so rounds grow faster while they are negligible beside the last ones.
  double growth_after(double points, int rounds) const {
    return rounds > 1 && 40 * points < adaptation_share * points_left_ ? 2 : round_growth;
  }

  void adapt_samplers() {
    const KernelTimer timer(context_, context_.device(), {"kaon::events::adapt"});
    const auto count = static_cast<int>(groups_.size());
    kinds_.resize(count);
    std::vector<std::optional<AdaptationStep>> steps(count);
    run_host_tasks(count, [&](int group) {
      const ChannelSampler& sampler = integrands_[group].sampler();
      if (!kinds_[group]) kinds_[group].emplace(setup_.groups[group], sampler.channels());
      // The moments of a first round are in an arbitrary unit, and may be clipped.
      if (typical_[group] > 0)
        steps[group].emplace(sampler.channels(), *kinds_[group], groups_[group].moments, sampler.probabilities());
    });
    AdaptationStep::Consensuses consensuses;
    for (const std::optional<AdaptationStep>& step : steps) {
      if (step) step->add_to(consensuses);
    }
    std::vector<std::vector<Probability>> adapted(count);
    run_host_tasks(count, [&](int group) {
      if (steps[group]) adapted[group] = std::move(*steps[group]).probabilities(consensuses);
    });
    for (int group = 0; group < count; ++group) {
      if (steps[group]) integrands_[group].sampler().set_probabilities(std::move(adapted[group]));
    }
  }

  /// With the sampling frozen, adds rounds until the error is small enough, and there are enough points to place the
  /// maximum weights. A round at most doubles the points.
  Integral::Ending refine() {
    status_.stage = GeneratorStatus::Stage::integrating;
    scales_ = scale_history_.values();
    const double events = std::min(static_cast<double>(setup_.planned_events), events_for_maxima());
    // Beyond that many events, the integral is a small part of the work, and each group's own tail is known.
    if (setup_.events > 0 && !setup_.is_for_grid && static_cast<double>(setup_.events) <= events_for_maxima())
      share_points_with_events();
    WeightTally tally(units_of_weight(), std::vector<int>(groups_.size()));
    // The first round is long enough for its error to mean something.
    const double least = 10 * first_points_for_group * std::sqrt(static_cast<double>(groups_.size()));
    std::vector<GlobalIndex> shares =
        share_out(std::clamp(points_in(demands_for(0)) / 2, least, most_points_in_round), even_share_of_integral);
    while (run_round(shares, tally)) {
      const Estimate estimate(groups_);
      const auto taken = static_cast<double>(estimate.points);
      const double variance_ratio = square(estimate.error / (setup_.relative_tolerance * estimate.scale()));
      if (!(taken * variance_ratio < most_points)) return Integral::Ending::unreachable;
      std::vector<double> missing;
      for (PointDemand demand : demands_for(events)) {
        demand.for_error *= variance_ratio > 1 ? 1.03 : 0;
        missing.push_back(std::max(demand.points() - static_cast<double>(groups_[missing.size()].points), 0.0));
      }
      const double all_missing = std::accumulate(missing.begin(), missing.end(), 0.0);
      // Unweighting can make up for a few.
      if (variance_ratio <= 1 && all_missing < 0.03 * taken) return Integral::Ending::converged;
      const double part = std::min({1.0, taken / all_missing, most_points_in_round / all_missing});
      for (std::size_t group = 0; group < shares.size(); ++group)
        shares[group] = static_cast<GlobalIndex>(std::ceil(1.05 * part * missing[group]));
      points_left_ = std::max(all_missing, points_in(demands_for(static_cast<double>(setup_.events))) - taken);
    }
    return Integral::Ending::interrupted;
  }

  /// The maximum weights are found from the largest weights, which are rare. The points for so many events hold enough
  /// of them, in all groups.
  double events_for_maxima() const {
    return std::clamp(1.5 * static_cast<double>(groups_.size()), 30.0, 300.0) / excess_share;
  }

  /// The maximum weights, in the ratios that adaptation found. The number of a group's points follows from them, and
  /// would bias its mean if it depended on those points' own weights.
  MaximumWeights maxima() const { return {groups_, scales_}; }

  void share_points_with_events() {
    std::ranges::fill(next_point_, 0);
    const MaximumWeights expected = maxima();
    for (const double maximum : expected.weights) {
      const double points = maximum > 0 ? 10 * static_cast<double>(setup_.events) * maximum / expected.covered : 0;
      promising_.emplace_back(maximum / 3, static_cast<GlobalIndex>(std::min(points, most_points)));
    }
  }

  /// Each group's points for the tolerance and for so many events, going by the last totals.
  std::vector<PointDemand> demands_for(double events) const {
    const MaximumWeights found = maxima();
    std::vector<PointDemand> demands;
    for (const double points : point_shares_.for_error(groups_, setup_.relative_tolerance * Estimate(groups_).scale()))
      demands.push_back({points, events * found.weights[demands.size()] / found.covered});
    return demands;
  }

  static double points_in(const std::vector<PointDemand>& demands) {
    double points = 0;
    for (const PointDemand& demand : demands) points += demand.points();
    return points;
  }

  std::vector<double> units_of_weight() const {
    // A group that has had no nonzero weight yet may have one now.
    const double fallback = std::ranges::max(typical_) > 0 ? 1e-3 * std::ranges::max(typical_) : 1;
    std::vector<double> units = typical_;
    std::ranges::replace(units, 0.0, fallback);
    return units;
  }

  /// The points for each group: `even_part` of them are shared evenly, and the rest by the standard deviations.
  std::vector<GlobalIndex> share_out(double points, double even_part) const {
    const double total = Estimate(groups_).deviation;
    std::vector<GlobalIndex> shares;
    for (const WeightTotals& group : groups_) {
      const double even = 1 / static_cast<double>(groups_.size());
      const double share = total > 0 ? (1 - even_part) * group.deviation() / total + even_part * even : even;
      const double least =
          least_weights_for_group * static_cast<double>(group.points) / (static_cast<double>(group.nonzero) + 0.1);
      shares.push_back(static_cast<GlobalIndex>(
          std::max(share * points, std::clamp(least, least_points_for_group, most_points_for_rare_group))));
    }
    return shares;
  }

  /// False if it was stopped; the totals then are those of the round before.
  bool run_round(const std::vector<GlobalIndex>& shares, WeightTally& tally) {
    const Communicator& ranks = context_.communicator();
    const bool adapts = status_.stage == GeneratorStatus::Stage::adapting;
    ranks.agree([&] {
      for (std::size_t group = 0; group < shares.size(); ++group) {
        const IndexRange mine = even_share(shares[group], ranks.rank(), ranks.size());
        const Integrand& integrand = integrands_[group];
        for (GlobalIndex begin = mine.begin; begin < mine.end && keep_going(); begin += integrand.batch_size()) {
          const GlobalIndex count = std::min<GlobalIndex>(integrand.batch_size(), mine.end - begin);
          const GlobalIndex first = next_point_[group] + begin;
          integrand.evaluate(promising_.empty() ? StreamPurpose::integration : StreamPurpose::events,
                             IndexRange{first, first + count}, batch_,
                             adapts ? Precision::mixed : Precision::double_precision);
          tally.add(context_, static_cast<int>(group), batch_, count);
          if (adapts) trainer_.take_samples(static_cast<int>(group), batch_, shares[group]);
          if (!promising_.empty()) promising_[group].note(context_, integrand, batch_, first);
          done_in_round_ += count * ranks.size();
        }
        next_point_[group] += shares[group];
      }
    });
    stopped_ = ranks.any(stopped_);
    if (stopped_) return false;
    spent_ += std::accumulate(shares.begin(), shares.end(), GlobalIndex{0});
    done_in_round_ = 0;
    groups_ = tally.end_round(context_);
    const Estimate estimate(groups_);
    require_finite_weights(estimate);
    status_.value = estimate.value;
    status_.error = estimate.error;
    return true;
  }

  void require_some_weight(const Estimate& estimate) const {
    if (estimate.nonzero > 0 || spent_ <= most_fruitless_points) return;
    fail(
        "'{}' is zero at all of {} points: the cuts ({}) leave no phase space, or the couplings or parton "
        "densities vanish there",
        setup_.process, spent_, cuts_text(setup_.cuts));
  }

  /// A point that falls on a pole by rounding may be left out, but only while all such points together could not move
  /// the result by a tenth of its tolerance.
  void require_finite_weights(const Estimate& estimate) const {
    const double allowed = 1 + 0.1 * setup_.relative_tolerance * static_cast<double>(estimate.nonzero);
    if (static_cast<double>(estimate.nonfinite) <= allowed && std::isfinite(estimate.error)) return;
    fail(
        "the weights of '{}' are beyond the range of double precision; a width, a mass, a coupling or a cut is too "
        "extreme",
        setup_.process);
  }

  bool keep_going() {
    const auto done = static_cast<double>(done_in_round_);
    status_.seconds_left =
        stopwatch_.seconds() * std::max(points_left_ - done, 0.0) / (static_cast<double>(spent_) + done + 1);
    stopped_ = stopped_ || (monitor_ && !monitor_(status_));
    return !stopped_;
  }

  Context& context_;
  const RunSetup& setup_;
  std::vector<Integrand>& integrands_;
  PointBatch& batch_;
  const GeneratorMonitor& monitor_;
  /// Of the last round of adaptation, and then of all rounds after it.
  std::vector<WeightTotals> groups_;
  /// Each group's mean nonzero weight, or 0 until it has one.
  std::vector<double> typical_;
  /// Each group's first point that no round has used.
  std::vector<GlobalIndex> next_point_;
  GuessTrainer trainer_;
  std::vector<std::optional<ChoiceKinds>> kinds_;
  WeightScales scale_history_;
  std::vector<double> scales_;
  /// From the last round of adaptation.
  PointShares point_shares_;
  /// Empty unless the integral's points are to become events.
  std::vector<PromisingPoints> promising_;
  GlobalIndex spent_ = 0;
  GlobalIndex done_in_round_ = 0;
  double points_left_ = 0;
  bool stopped_ = false;
  GeneratorStatus status_;
  Stopwatch stopwatch_;
};

}  // namespace

Integration integrate(Context& context, const RunSetup& setup, std::vector<Integrand>& integrands, PointBatch& batch,
                      const GeneratorMonitor& monitor) {
  return Integrator(context, setup, integrands, batch, monitor).run();
}

}  // namespace kaon::detail::events
