#pragma once

// A run as MadGraph's users keep it: a script, with its cards beside it.

#include "kaon/events/setup/run_setup.hpp"

namespace kaon::detail::events {

/// What a command line says besides the script, which it overrides. Empty paths are not given.
struct CardOverrides {
  /// An empty name is not given, and the definitions come after the script's.
  ModelOptions model;
  std::string param_card, run_card, madspin_card, reweight_card;
  /// Each is "KEY=VALUE", for the run card or the parameter card.
  std::vector<std::string> settings;
  /// If not null, the model that `model` names, whose files are then not read again.
  const ModelSource* loaded_model = nullptr;
};

/// The arguments of an EventGenerator.
struct ProductionCards {
  /// For processes that are given as such. Collective.
  static ProductionCards of_processes(const Communicator& ranks, const std::vector<std::string>& processes,
                                      const CardOverrides& overrides, GeneratorOptions options);
  /// Reads the script at `path`. For NAME_proc_card.dat, it also takes NAME_run_card.dat and the like, and for a
  /// process folder's proc_card_mg5.dat, run_card.dat and the like. Collective.
  static ProductionCards of_script(const Communicator& ranks, const std::string& path, const CardOverrides& overrides,
                                   GeneratorOptions options);

  std::string process;
  ParamCard param_card;
  GeneratorOptions options;
  std::vector<std::string> notices;
};

}  // namespace kaon::detail::events
