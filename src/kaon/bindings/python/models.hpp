#pragma once

#include "kaon/amplitude/model/model_source.hpp"
#include "kaon/bindings/python/session.hpp"

namespace kaon::detail::python {

/// A model with values for its parameters.
struct LoadedModel final : Resident {
  LoadedModel(Session& own, ModelSource read, const std::vector<std::string>& definitions, ParamCard values)
      : session(own),
        files(std::move(read)),
        source(files.with_definitions(definitions)),
        card(std::move(values)),
        model(std::make_shared<const Model>(source.model(card))) {}

  Session& session;
  /// Without the multiparticles, which in a run come after those of a script.
  ModelSource files;
  ModelSource source;
  ParamCard card;
  std::shared_ptr<const Model> model;
};

/// Sets the entry `particles/PLACE`.
void report_particle(const Particle& particle, int place, cli::Report& report);

}  // namespace kaon::detail::python
