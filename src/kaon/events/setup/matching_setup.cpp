#include "kaon/events/setup/setup_steps.hpp"

namespace kaon::detail::events {

void adjust_cuts_to_matching(RunSetup& setup) {
  RunCard& card = setup.run_card;
  const double least = card.number("xqcut");
  if (least <= 0) return;
  const auto adjust = [&](const char* key, double value) {
    if (card.has(key) && card.number(key) > value) {
      setup.notices.push_back(fmt::format("with xqcut = {:g}, {} is {:g} and not {:g}, as in MadEvent", least, key,
                                          value, card.number(key)));
    }
    card.set(key, fmt::format("{}", value), "following xqcut");
  };
  const auto tie = [&](const char* key, bool follows) {
    if (follows && card.number(key) >= 0) return adjust(key, least);
    if (card.number(key) > least) adjust(key, 0);
  };
  tie("ptj", card.flag("auto_ptj_mjj") && card.integer("ktscheme") == 1);
  tie("mmjj", card.flag("auto_ptj_mjj"));
  for (const char* key : {"drjj", "drjl"}) adjust(key, 0);
}

void choose_clustering(RunSetup& setup) {
  const RunCard& card = setup.run_card;
  const auto choice = [&](const char* key, int first, int second) {
    if (card.integer(key) != first && card.integer(key) != second)
      card.refuse(key, fmt::format("the choices are {} and {}", first, second));
    return card.integer(key);
  };
  for (const char* key : {"d", "alpsfact"}) {
    if (card.number(key) <= 0) card.refuse(key, "it must be positive");
  }
  if (card.number("ktdurham") > 0 && setup.beams.hadrons > 0 && card.number("dparameter") <= 0)
    card.refuse("dparameter", "with ktdurham it must be positive");
  Scales& scales = setup.scales;
  ClusteringRules& rules = scales.clustering;
  rules = {.matches = choice("ickkw", 0, 1) == 1,
           .follows_channel = card.flag("chcluster"),
           .weighs_by_squares = choice("sde_strategy", 1, 2) == 1,
           .has_pythias_distance = choice("ktscheme", 1, 2) == 2,
           .has_hadrons = setup.beams.hadrons > 0,
           .least_jet_scale = card.number("xqcut"),
           .least_central_scale = std::abs(card.number("xmtcentral")),
           .radius = card.number("d"),
           .emission_factor = card.number("alpsfact"),
           .resonance_window = card.number("bwcutoff"),
           .jet_flavours = setup.jet_flavours,
           .parton_flavours = static_cast<int>(card.integer("asrwgtflavor"))};
  rules.reweights_densities = rules.matches && card.flag("pdfwgt");
  for (const char* key : {"ickkw", "xqcut", "xmtcentral"}) {
    if (card.number(key) > 0 && setup.is_decay) card.refuse(key, "a decay is not clustered");
    rules.is_needed |= card.number(key) > 0;
  }
  if (card.number("ptlund") > 0 && setup.beams.hadrons < 2)
    card.refuse("ptlund", "it is for two hadrons; try ktdurham");
  if (rules.matches && card.flag("use_syst") && rules.emission_factor != 1) {
    setup.notices.emplace_back("with use_syst, alpsfact is 1, as in MadEvent");
    rules.emission_factor = 1;
  }
  bool has_dynamic_scale = scales.renormalisation == 0;
  for (const int beam : {0, 1})
    has_dynamic_scale |= scales.factorisation[beam] == 0 && (setup.beams.hadron[beam] != 0 || setup.beams.hadrons == 0);
  rules.is_needed |= has_dynamic_scale && scales.dynamic == DynamicScale::clustering;
}

}  // namespace kaon::detail::events
