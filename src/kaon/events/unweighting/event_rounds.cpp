#include "kaon/events/unweighting/event_rounds.hpp"

#include <algorithm>
#include <cmath>

#include "kaon/core/launch/host_tasks.hpp"
#include "kaon/events/unweighting/maximum_weights.hpp"

namespace kaon::detail::events {
namespace {

/// A round aims to last this long, unless its events would take too much memory.
constexpr double seconds_for_round = 0.2, seconds_for_long_round = 20;
/// But it lasts at least this long for each group, whose kernels take some time however few points they have.
constexpr double seconds_for_group = on_gpu ? 0.05 : 0.005;
/// A stopped run still formats its last round, so that may be longer only with more threads.
constexpr double most_events_for_thread = 1 << 14;
constexpr int most_counted_threads = 8;
constexpr GlobalIndex mean_share = 1 << 10;

}  // namespace

EventRounds::EventRounds(Context& context, const RunSetup& setup, const std::vector<Integrand>& integrands,
                         PointBatch& batch, const Integration& integration, EventFinisher& finisher)
    : context_(context),
      setup_(setup),
      integrands_(integrands),
      batch_(batch),
      finisher_(finisher),
      known_(integration.known),
      share_(mean_share),
      shares_before_(mean_share * context.communicator().rank()),
      all_shares_(mean_share * context.communicator().size()),
      status_{GeneratorStatus::Stage::unweighting, integration.integral.value, integration.integral.error} {
  totals_.interrupted = integration.integral.ending == Integral::Ending::interrupted;
  if (totals_.interrupted) return;
  const MaximumWeights& maxima = integration.maxima;
  if (setup.norm != EventNorm::unity) usual_weight_ = maxima.covered;
  if (setup.norm == EventNorm::sum) usual_weight_ /= static_cast<double>(std::max<GlobalIndex>(setup.events, 1));
  context.communicator().agree([&] {
    for (int group = 0; group < std::ssize(integrands); ++group) {
      unweighters_.emplace_back(context, setup, group, integrands[group], maxima.weights[group]);
      rates_.push_back(maxima.weights[group] / maxima.covered);
    }
    const double own_events = static_cast<double>(setup.events) / context.communicator().size();
    std::vector<Unweighter*> likely;
    for (std::size_t group = 0; group < unweighters_.size(); ++group) {
      const WeightTotals& totals = integration.groups[group];
      if (own_events * totals.mean(totals.magnitude) > maxima.covered) likely.push_back(&unweighters_[group]);
    }
    Unweighter::prepare(likely);
  });
  const Communicator& ranks = context.communicator();
  longest_round_ = most_events_for_thread * ranks.sum(std::min(backend::task_threads(), most_counted_threads));
  round_length_ = std::min(ranks.sum(maxima.efficiency * integrands[0].batch_size()), longest_round_);
  // All ranks must have the very same length.
  ranks.broadcast(round_length_);
}

double EventRounds::position_of(const KeptPoint& point) const {
  return (static_cast<double>(point.number) + 0.5) / rates_[point.group];
}

GlobalIndex EventRounds::points_before(std::size_t group, double position) const {
  return std::llround(position * rates_[group]);
}

bool EventRounds::next(const GeneratorMonitor& monitor) {
  const Communicator& ranks = context_.communicator();
  kept_.clear();
  histories_.clear();
  round_ = std::make_shared<EventRound>(0);
  if (totals_.interrupted || totals_.events >= setup_.events) return false;
  // Three standard deviations more than the missing events make it likely that this round is the last.
  const auto missing = static_cast<double>(setup_.events - totals_.events);
  const double length = std::min(round_length_, missing + 3 * std::sqrt(missing));
  const auto edge = [&](GlobalIndex shares) {
    return round_start_ + length * (static_cast<double>(shares) / static_cast<double>(all_shares_));
  };
  bool is_complete = false;
  double fill_seconds = 0;
  double busy_seconds = 0;
  ranks.agree([&] {
    const Stopwatch filling;
    is_complete = fill(edge(shares_before_), edge(shares_before_ + share_), monitor);
    fill_seconds = filling.seconds();
    busy_seconds = since_last_round_.seconds();
  });
  // A part of a round would favour the groups that come first.
  totals_.interrupted = ranks.any(!is_complete);
  if (totals_.interrupted) return false;

  put_in_order();
  ranks.agree([&] { finisher_.complete(*round_); });
  round_start_ = edge(all_shares_);
  add_to_totals(round_start_);
  balance(busy_seconds);
  const double seconds = std::max(seconds_for_round, seconds_for_group * static_cast<double>(rates_.size()));
  const double growth = finisher_.prefers_long_rounds()
                            ? seconds_for_long_round / ranks.max(fill_seconds)
                            : std::min(seconds / ranks.max(fill_seconds), on_gpu ? 16.0 : 4.0);
  round_length_ = std::clamp(length * growth, 1.0 * ranks.size(), longest_round_);
  status_.events = totals_.events;
  status_.seconds_left = stopwatch_.seconds() / round_start_ * static_cast<double>(setup_.events - totals_.events);
  since_last_round_ = {};
  return true;
}

void EventRounds::put_in_order() {
  std::vector<std::pair<double, std::size_t>> order;
  order.reserve(kept_.size());
  for (std::size_t index = 0; index < kept_.size(); ++index) {
    if (kept_[index].weight != 0) order.emplace_back(position_of(kept_[index]), index);
  }
  std::ranges::sort(order);
  const GlobalIndex size = std::ssize(order);
  order.resize(std::clamp<GlobalIndex>(
      setup_.events - totals_.events - context_.communicator().sum_of_lower_ranks(size), 0, size));
  round_ = std::make_shared<EventRound>(order.size());
  round_->histories.resize(histories_.empty() ? 0 : order.size());
  run_host_tasks(most_counted_threads, [&](int task) {
    const IndexRange own = even_share(std::ssize(order), task, most_counted_threads);
    for (GlobalIndex index = own.begin; index < own.end; ++index) {
      round_->points[index] = kept_[order[index].second];
      if (!histories_.empty()) round_->histories[index] = histories_[order[index].second];
    }
  });
}

void EventRounds::balance(double busy_seconds) {
  const Communicator& ranks = context_.communicator();
  // A rank's share goes with the inverse of its time. The square root halves that step, so that one disturbed round
  // does not upset the next.
  const double gain = std::sqrt(ranks.sum(busy_seconds) / ranks.size() / std::max(busy_seconds, 1e-9));
  const double relative = static_cast<double>(share_ * ranks.size()) / static_cast<double>(all_shares_);
  share_ = std::llround(mean_share * std::clamp(relative * gain, 1.0 / 32, 2.0));
  shares_before_ = ranks.sum_of_lower_ranks(share_);
  all_shares_ = ranks.sum(share_);
}

bool EventRounds::fill(double begin, double end, const GeneratorMonitor& monitor) {
  for (std::size_t group = 0; group < rates_.size(); ++group) {
    GlobalIndex first = points_before(group, begin);
    const GlobalIndex last = points_before(group, end), step = integrands_[group].batch_size();
    const auto add = [&](const PointNumbers& points) {
      if (monitor && !monitor(status_)) return false;
      unweighters_[group].add_events(points, batch_, kept_, histories_);
      return true;
    };
    if (!known_.empty() && first < known_[group].end) {
      const std::vector<GlobalIndex>& kept = known_[group].kept;
      for (std::span rest(std::ranges::lower_bound(kept, first), std::ranges::lower_bound(kept, last));
           !rest.empty();) {
        const std::vector<GlobalIndex> numbers(rest.begin(), rest.begin() + std::min(step, std::ssize(rest)));
        if (!add(upload(context_, "kaon::events::known_points", numbers))) return false;
        rest = rest.subspan(numbers.size());
      }
      first = known_[group].end;
    }
    for (; first < last; first += step) {
      if (!add(IndexRange{first, std::min(first + step, last)})) return false;
    }
  }
  return true;
}

void EventRounds::add_to_totals(double end) {
  const Communicator& ranks = context_.communicator();
  const std::span<const KeptPoint> points = round_->points;
  GlobalIndex counts[] = {std::ssize(points), 0, 0};
  double excess = 0;
  for (const KeptPoint& point : points) {
    const double weight = point.weight;
    counts[1] += std::abs(weight) > 1 ? 1 : 0;
    counts[2] += weight < 0 ? 1 : 0;
    excess += std::abs(weight) - 1;
    totals_.largest_weight = std::max(totals_.largest_weight, std::abs(weight));
  }
  ranks.reduce_in_place(std::span<GlobalIndex>(counts), MPI_SUM);
  totals_.events += counts[0];
  totals_.overweight += counts[1];
  totals_.negative += counts[2];
  totals_.excess += ranks.sum(excess);
  totals_.largest_weight = ranks.max(totals_.largest_weight);
  if (totals_.events == setup_.events) end = ranks.max(points.empty() ? 0 : position_of(points.back()));
  double rate = 0;
  for (const double of_group : rates_) rate += of_group;
  totals_.points = std::max(static_cast<GlobalIndex>(end * rate), totals_.events);
}

void EventRounds::get(const EventRound& round, std::size_t index, Event& event) const {
  const KeptPoint& point = round.points[index];
  if (round.has_decayed(index)) {
    event = round.decayed[index];
  } else {
    unweighters_[point.group].describe(point, event);
  }
  event.weight = usual_weight_ * point.weight;
  finisher_.finish(round, index, event);
}

}  // namespace kaon::detail::events
