#include "kaon/events/unweighting/event_stream.hpp"

#include "kaon/events/unweighting/event_rounds.hpp"

namespace kaon {

EventStream::EventStream(std::unique_ptr<detail::events::EventRounds> rounds) : rounds_(std::move(rounds)) {}
EventStream::EventStream(EventStream&& other) noexcept = default;
EventStream::~EventStream() = default;

bool EventStream::next(const GeneratorMonitor& monitor) { return rounds_->next(monitor); }
GlobalIndex EventStream::size() const { return std::ssize(rounds_->round()->points); }
void EventStream::get(GlobalIndex index, Event& event) const { rounds_->get(*rounds_->round(), index, event); }
double EventStream::usual_weight() const { return rounds_->usual_weight(); }
const StreamTotals& EventStream::totals() const { return rounds_->totals(); }

}  // namespace kaon
