#include "fuzz.hpp"
#include "kaon/amplitude/model/param_card.hpp"
#include "kaon/events/processes/process_pattern.hpp"

void kaon::detail::fuzz::read_input(std::string_view bytes) {
  static const auto model = std::make_shared<const Model>(standard_model(ParamCard::standard()));
  const events::ProcessPattern pattern(model, bytes);
  // The name of a pattern that was taken means the same.
  try {
    if (bytes.size() < 1000 && events::ProcessPattern(model, pattern.name()).name() != pattern.name()) std::abort();
  } catch (const Error&) {
    std::abort();
  }
  pattern.process_of(pattern.syntax());
}
