#pragma once

#include <optional>

#include "kaon/core/context.hpp"
#include "kaon/events/generator.hpp"
#include "kaon/events/script/production_cards.hpp"

namespace kaon::detail {

/// An EventGenerator with the options of `kaon generate` and `kaon run` as text, which gives its events one by one.
/// Every member but warnings() is collective.
class TextGenerator {
 public:
  explicit TextGenerator(MPI_Comm ranks) : context_(ranks) { overrides_.model.name.clear(); }

  /// Discards all that has been computed.
  void set_option(std::string_view name, std::string_view value);

  /// The first call after an option reads the cards and builds the matrix elements.
  EventGenerator& generator();
  const Integral& integrate();
  /// This rank's next event, or null after its last. Ranks communicate only between rounds, so each must ask until
  /// there is none.
  const Event* next_event();
  /// Reading starts again from the first event afterwards.
  void write_events(const std::string& path);

  /// All that the run has had to warn of.
  std::vector<std::string> warnings() const;

 private:
  events::ProductionCards read_cards() const;

  Context context_;
  std::vector<std::string> processes_;
  std::string script_, grid_, saved_grid_;
  events::CardOverrides overrides_;
  GeneratorOptions options_;

  std::optional<EventGenerator> generator_;
  std::vector<std::string> card_notices_;
  const Integral* integral_ = nullptr;
  std::optional<EventStream> stream_;
  GlobalIndex next_in_round_ = 0, round_size_ = 0;
  bool has_ended_ = false;
  Event event_;
};

}  // namespace kaon::detail
