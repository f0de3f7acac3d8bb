#include "kaon/events/unweighting/event_rounds.hpp"

#include <algorithm>
#include <cmath>

#include "kaon/events/unweighting/maximum_weights.hpp"

namespace kaon::detail::events {
namespace {

/// A round aims to last this long, unless its events would take too much memory.
constexpr double seconds_for_round = 0.2, seconds_for_long_round = 20;
constexpr double most_events_for_rank = 1 << 14;
constexpr GlobalIndex mean_share = 1 << 10;

}  // namespace

EventRounds::EventRounds(Context& context, const RunSetup& setup, const std::vector<Integrand>& integrands,
                         PointBatch& batch, const Integration& integration, EventFinisher& finisher)
    : context_(context),
      setup_(setup),
      integrands_(integrands),
      batch_(batch),
      finisher_(finisher),
      share_(mean_share),
      shares_before_(mean_share * context.communicator().rank()),
      all_shares_(mean_share * context.communicator().size()),
      status_{GeneratorStatus::Stage::unweighting, integration.integral.value, integration.integral.error} {
  totals_.interrupted = integration.integral.ending == Integral::Ending::interrupted;
  if (totals_.interrupted) return;
  const MaximumWeights maxima(integration.groups);
  if (setup.norm != EventNorm::unity) usual_weight_ = maxima.covered;
  if (setup.norm == EventNorm::sum) usual_weight_ /= static_cast<double>(std::max<GlobalIndex>(setup.events, 1));
  context.communicator().agree([&] {
    for (int group = 0; group < std::ssize(integrands); ++group) {
      unweighters_.emplace_back(context, setup, group, integrands[group], maxima.weights[group]);
      rates_.push_back(maxima.weights[group] / maxima.covered);
    }
  });
  round_length_ = maxima.efficiency * integrands[0].batch_size() * context.communicator().size();
  round_length_ = std::min(context.communicator().min(round_length_), most_events_for_rank);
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
  ranks.agree([&] { finisher_.start_round(kept_, std::move(histories_)); });
  round_start_ = edge(all_shares_);
  add_to_totals(round_start_);
  balance(busy_seconds);
  const double growth = finisher_.prefers_long_rounds() ? seconds_for_long_round / ranks.max(fill_seconds)
                                                        : std::min(seconds_for_round / ranks.max(fill_seconds), 4.0);
  round_length_ = std::clamp(length * growth, 1.0 * ranks.size(), most_events_for_rank * ranks.size());
  status_.events = totals_.events;
  status_.seconds_left = stopwatch_.seconds() / round_start_ * static_cast<double>(setup_.events - totals_.events);
  since_last_round_ = {};
  return true;
}

void EventRounds::put_in_order() {
  std::vector<std::pair<double, std::size_t>> order;
  order.reserve(kept_.size());
  for (std::size_t index = 0; index < kept_.size(); ++index) order.emplace_back(position_of(kept_[index]), index);
  std::ranges::sort(order);
  order.resize(std::clamp<GlobalIndex>(
      setup_.events - totals_.events - context_.communicator().sum_of_lower_ranks(size()), 0, size()));
  const auto reorder = [&]<class Item>(std::vector<Item>& items) {
    std::vector<Item> sorted;
    sorted.reserve(items.size());
    for (const auto& entry : order) sorted.push_back(items[entry.second]);
    items = std::move(sorted);
  };
  reorder(kept_);
  if (!histories_.empty()) reorder(histories_);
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
    const GlobalIndex last = points_before(group, end);
    const GlobalIndex step = integrands_[group].batch_size();
    for (GlobalIndex first = points_before(group, begin); first < last; first += step) {
      if (monitor && !monitor(status_)) return false;
      unweighters_[group].add_events({first, std::min(first + step, last)}, batch_, kept_, histories_);
    }
  }
  return true;
}

void EventRounds::add_to_totals(double end) {
  const Communicator& ranks = context_.communicator();
  GlobalIndex counts[] = {size(), 0, 0};
  double excess = 0;
  for (const KeptPoint& point : kept_) {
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
  if (totals_.events == setup_.events) end = ranks.max(kept_.empty() ? 0 : position_of(kept_.back()));
  double rate = 0;
  for (const double of_group : rates_) rate += of_group;
  totals_.points = std::max(static_cast<GlobalIndex>(end * rate), totals_.events);
}

void EventRounds::get(GlobalIndex index, Event& event) const {
  const KeptPoint& point = kept_[index];
  if (const Event* decayed = finisher_.decayed(index)) {
    event = *decayed;
  } else {
    unweighters_[point.group].describe(point, event);
  }
  event.weight = usual_weight_ * point.weight;
  finisher_.finish(index, point, event);
}

}  // namespace kaon::detail::events
