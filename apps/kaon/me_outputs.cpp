#include "me_outputs.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace kaon::cli {

EventOutputs::EventOutputs(Context& context, const Process& process, const EventOutputPaths& paths, std::uint64_t seed)
    : context_(context), process_(process), seed_(seed) {
  const Communicator& ranks = context.communicator();
  if (!paths.values.empty()) values_.emplace(ranks, paths.values);
  if (!paths.momenta.empty()) {
    momenta_.emplace(ranks, paths.momenta);
    momenta_->write(fmt::format("# process: {}\n# E px py pz for each particle, then the value\n", process.name()));
  }
  if (!paths.helicities.empty()) {
    helicities_.emplace(ranks, paths.helicities);
    std::string header = "# helicities:";
    for (int combination = 0; combination < process.helicity_combinations(); ++combination) {
      header += ' ';
      for (const int helicity : process.helicities(combination)) header += "-0+"[helicity + 1];
    }
    helicities_->write(header + '\n');
  }
  if (!paths.draws.empty()) {
    draws_.emplace(ranks, paths.draws);
    draws_->write("# helicity, colour line and anticolour line for each particle\n");
  }
  if (helicities_ || draws_) ranks.agree([&] { detailed_.emplace(context, process); });
}

LocalIndex EventOutputs::largest_batch() const {
  return detailed_ ? static_cast<LocalIndex>(std::max(1.0, 2e8 / detailed_->detail_bytes_for_event())) : INT32_MAX;
}

void EventOutputs::write(GlobalIndex first_event, const Momenta& momenta, const DeviceView<double>& values) {
  if (values_ || momenta_) {
    const auto host_values = on_host(context_, values);
    if (values_) values_->write_numbers(span_of(host_values));
    if (momenta_) write_momenta(momenta, span_of(host_values));
  }
  if (!detailed_) return;
  const EventDetails details =
      detailed_->evaluate(momenta, allocate<DeviceView<double>>("kaon::me::totals", values.size()));
  if (helicities_) helicities_->write_numbers(details.helicity_values(context_), details.helicities());
  if (draws_) write_draws(first_event, details);
}

void EventOutputs::write_momenta(const Momenta& momenta, std::span<const double> values) {
  const std::vector<double> components = momenta.to_host(context_);
  const int count = 4 * momenta.legs();
  std::vector<double> table;
  auto next = components.begin();
  for (const double value : values) {
    table.insert(table.end(), next, next + count);
    table.push_back(value);
    next += count;
  }
  momenta_->write_numbers(table, count + 1);
}

void EventOutputs::write_draws(GlobalIndex first_event, const EventDetails& details) {
  const std::vector<EventDetails::Draw> draws = download(context_, details.draw(context_, seed_, first_event));
  context_.communicator().agree([&] {
    for (std::size_t event = 0; event < draws.size(); ++event) {
      if (draws[event].helicity >= 0 && draws[event].flow >= 0) continue;
      fail("the value of event {} is zero or not finite, so nothing can be drawn for it", first_event + event + 1);
    }
  });
  draws_->write_in_rank_order(details.events(), [&](IndexRange range, std::string& text) {
    for (GlobalIndex event = range.begin; event < range.end; ++event) {
      const std::vector<int> helicities = process_.helicities(draws[event].helicity);
      for (int leg = 0; leg < process_.legs(); ++leg) {
        text +=
            fmt::format("{:2} {}{}", helicities[leg], fmt::join(detailed_->colour_flows()[draws[event].flow][leg], " "),
                        leg + 1 < process_.legs() ? "  " : "\n");
      }
    }
  });
}

void EventOutputs::commit() {
  for (std::optional<OutputFile>* file : {&values_, &momenta_, &helicities_, &draws_}) {
    if (*file) (*file)->commit();
  }
}

}  // namespace kaon::cli
