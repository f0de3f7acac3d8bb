#include "me_outputs.hpp"

#include <fmt/format.h>

#include "kaon/core/io/file_endings.hpp"

namespace kaon::detail::cli {
namespace {

/// -, 0 or +, and with its digit if it is larger, as for a spin of 3/2 or 2.
std::string helicity_name(int helicity) {
  return std::abs(helicity) > 1 ? fmt::format("{:+}", helicity) : std::string(1, "-0+"[helicity + 1]);
}

/// Such as E1,px1,py1,pz1,E2 and so on.
std::string names_by_particle(std::initializer_list<std::string_view> names, int legs, char separator) {
  std::string header;
  for (int leg = 1; leg <= legs; ++leg) {
    for (const std::string_view name : names) header += fmt::format("{}{}{}", name, leg, separator);
  }
  header.pop_back();
  return header;
}

}  // namespace

EventOutputs::TableFile::TableFile(const Communicator& ranks, const std::string& path)
    : OutputFile(ranks, path), separator(separator_for(path)) {}

EventOutputs::EventOutputs(Context& context, const Process& process, const EventOutputPaths& paths, std::uint64_t seed)
    : context_(context), process_(process), seed_(seed) {
  const Communicator& ranks = context.communicator();
  // Plain text explains its columns in a comment, and CSV in a header row.
  if (!paths.values.empty()) values_.emplace(ranks, paths.values);
  if (!paths.momenta.empty()) {
    const char separator = momenta_.emplace(ranks, paths.momenta).separator;
    momenta_->write(separator == ' '
                        ? fmt::format("# process: {}\n# E px py pz for each particle, then the value\n", process.name())
                        : names_by_particle({"E", "px", "py", "pz"}, process.legs(), separator) + separator +
                              "value\n");
  }
  if (!paths.helicities.empty()) {
    const char separator = helicities_.emplace(ranks, paths.helicities).separator;
    std::string header = separator == ' ' ? "# helicities: " : "";
    for (int combination = 0; combination < process.helicity_combinations(); ++combination) {
      // A spreadsheet would take a cell that starts with a sign for a formula.
      if (separator != ' ') header += 'h';
      for (const int helicity : process.helicities(combination)) header += helicity_name(helicity);
      header += separator;
    }
    header.back() = '\n';
    helicities_->write(header);
  }
  if (!paths.draws.empty()) {
    const char separator = draws_.emplace(ranks, paths.draws).separator;
    draws_->write(separator == ' '
                      ? "# helicity, colour line and anticolour line for each particle\n"
                      : names_by_particle({"helicity", "colour", "anticolour"}, process.legs(), separator) + '\n');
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
  if (helicities_)
    helicities_->write_numbers(details.helicity_values(context_), details.helicities(), helicities_->separator);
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
  momenta_->write_numbers(table, count + 1, momenta_->separator);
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
        const auto& lines = detailed_->colour_flows()[draws[event].flow][leg];
        text += draws_->separator == ' '
                    ? fmt::format("{:2} {} {} ", helicities[leg], lines[0], lines[1])
                    : fmt::format("{1}{0}{2}{0}{3}", draws_->separator, helicities[leg], lines[0], lines[1]);
        text += draws_->separator;
      }
      text.resize(text.find_last_not_of(draws_->separator) + 1);
      text += '\n';
    }
  });
}

void EventOutputs::commit() {
  const auto files = {&values_, &momenta_, &helicities_, &draws_};
  for (std::optional<TableFile>* file : files) {
    if (*file) (*file)->finish();
  }
  for (std::optional<TableFile>* file : files) {
    if (*file) (*file)->commit();
  }
}

}  // namespace kaon::detail::cli
