#include "kaon/events/generator.hpp"

#include "kaon/core/output_file.hpp"
#include "kaon/events/lhe_format.hpp"
#include "kaon/events/setup/divergences.hpp"

namespace kaon {

EventGenerator::EventGenerator(Context& context, std::string_view process, const ParamCard& card,
                               GeneratorOptions options)
    : context_(context),
      param_card_(card.text()),
      options_(std::move(options)),
      setup_(context.communicator(), process, card, options_) {
  context.communicator().agree([&] {
    const events::CutRules rules(options_.run_card, setup_.jet_flavours);
    for (const events::SubprocessGroup& group : setup_.groups) events::require_finite(group, setup_.beams, rules);
    densities_.emplace(context, setup_.pdf ? &*setup_.pdf : nullptr, setup_.coupling);
    integrands_.reserve(setup_.groups.size());
    LocalIndex room = 0;
    for (int group = 0; group < std::ssize(setup_.groups); ++group) {
      room = std::max(room, integrands_.emplace_back(context, setup_, group, *densities_).batch_size());
    }
    batch_.emplace(setup_.groups[0].process.legs(), room);
  });
}

const Integral& EventGenerator::integrate(const GeneratorMonitor& monitor) {
  if (!integral_) integral_ = events::integrate(context_, setup_, integrands_, *batch_, monitor);
  return *integral_;
}

EventStream EventGenerator::events() { return {context_, setup_, integrands_, *batch_, integrate()}; }

WrittenEvents EventGenerator::write_events(const std::string& path, std::string_view command,
                                           const GeneratorMonitor& monitor) {
  const Integral& integral = integrate(monitor);
  EventStream stream = events();
  OutputFile file(context_.communicator(), path);
  file.write(events::lhe_opening(setup_, {command, param_card_, options_.run_card}, integral.value, integral.error,
                                 stream.usual_weight()));
  double seconds = 0;
  Event event;
  while (stream.next(monitor)) {
    const Stopwatch writing;
    file.queue_in_rank_order([&](std::string& text) {
      for (GlobalIndex index = 0; index < stream.size(); ++index) {
        stream.get(index, event);
        events::append_lhe_event(event, text);
      }
    });
    seconds += writing.seconds();
  }
  const Stopwatch closing;
  file.write(events::lhe_closing);
  file.commit();
  return {stream.totals(), context_.communicator().max(seconds + closing.seconds())};
}

}  // namespace kaon
