#include "kaon/events/script/script.hpp"

#include "fuzz.hpp"
#include "kaon/events/script/card_edits.hpp"
#include "kaon/events/script/madspin_card.hpp"
#include "kaon/events/script/reweight_card.hpp"

// The three kinds of card share their lines' syntax, and a word tells which one the bytes are most like.
void kaon::detail::fuzz::read_input(std::string_view bytes) {
  static const ModelSource model;
  const CardText card{std::string(bytes), "card"};
  ParamCard parameters = model.default_card();
  if (bytes.find("generate") != std::string_view::npos) {
    RunCard run_card;
    const events::Script script(card);
    for (const events::CommandLine& answer : script.answers) {
      const events::CardEdit edit(answer, model, parameters);
      edit.apply_to(parameters);
      edit.apply_to(run_card, {});
    }
  } else if (bytes.find("decay ") != std::string_view::npos) {
    const events::MadSpinCard decays(card);
  } else {
    const events::ReweightCard points(card, model, parameters);
  }
}
