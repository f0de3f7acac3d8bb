#include "kaon/bindings/python/models.hpp"

#include "kaon/bindings/python/work.hpp"
#include "kaon/events/decay_widths.hpp"
#include "kaon/events/script/card_edits.hpp"

namespace kaon::detail::python {

void report_particle(const Particle& particle, int place, cli::Report& report) {
  const std::string entry = fmt::format("particles/{}/", place);
  report.set(entry + "name", particle.name);
  report.set(entry + "pdg", particle.pdg);
  report.set(entry + "mass", particle.mass);
  report.set(entry + "width", particle.width);
  report.set(entry + "spin", static_cast<int>(particle.spin) / 2.0);
  report.set(entry + "colours", particle.colour_states());
  report.set(entry + "charge", particle.charge);
}

void load_model(Call& call, int session, const std::string& name, const Words& folders, bool complex_masses,
                const Words& definitions, const std::string& card, const Words& settings) {
  Session& own = Session::numbered(session);
  Context& context = own.context();
  const ModelSource source(context.communicator(), {name, folders, complex_masses});
  ParamCard values = card.empty() ? source.default_card() : ParamCard::read(context.communicator(), card);
  for (const std::string& setting : settings)
    events::CardEdit({"set param_card " + setting, "parameters"}, source, values).apply_to(values);
  auto loaded = std::make_unique<LoadedModel>(own, source, definitions, with_automatic_widths(context, source, values));

  const Model& model = *loaded->model;
  int place = 0;
  for (const Particle& particle : model.particles) {
    if (!particle.is_colour_trace) report_particle(particle, place++, call.report);
  }
  call.report.set("card", completed_card(loaded->card, model).text());
  call.report.set("location", source.location());
  call.report.set("alpha_s", model.alpha_s);
  for (const std::string& warning : model.warnings) call.report.warn(warning);
  call.made = own.adopt(std::move(loaded));
}

void compute_decays(Call& call, const Handle& model, int parent) {
  const auto& loaded = model.as<LoadedModel>();
  ParamCard card = loaded.card;
  const DecayTable table = compute_widths(loaded.session.context(), loaded.source, card, {parent}).at(0);
  call.report.set_list("decays");
  for (std::size_t place = 0; place < table.decays.size(); ++place) {
    const PartialWidth& decay = table.decays[place];
    call.report.set(fmt::format("decays/{}/width_gev", place), decay.width);
    for (std::size_t daughter = 0; daughter < decay.daughters.size(); ++daughter)
      call.report.set(fmt::format("decays/{}/daughters/{}", place, daughter), decay.daughters[daughter]);
  }
}

}  // namespace kaon::detail::python
