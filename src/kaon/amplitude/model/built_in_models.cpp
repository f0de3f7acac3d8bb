#include "kaon/amplitude/model/built_in_models.hpp"

#include <fmt/ranges.h>

#include "kaon/core/text/text.hpp"

namespace kaon::detail::amplitude {
namespace {

/// The values that MadGraph's models have without a restriction.
constexpr const char* full_sm_card =
    "Block sminputs\n1 132.50698\n2 1.16639e-5\n3 0.118\nBlock wolfenstein\n1 0.2253\n2 0.808\n3 0.132\n4 0.341\n"
    "Block mass\n4 1.27\n5 4.7\n6 172\n11 5.11e-4\n13 0.10566\n15 1.777\n23 91.188\n25 125\n"
    "Block yukawa\n4 1.27\n5 4.2\n6 164.5\n11 5.11e-4\n13 0.10566\n15 1.777\n"
    "Decay 6 1.50833649\nDecay 15 2.27e-12\nDecay 23 2.44140351\nDecay 24 2.04759951\nDecay 25 6.38233934e-3\n";
constexpr const char* full_heft_card =
    "Block sminputs\n1 132.50698\n2 1.16637e-5\n3 0.118\nBlock wolfenstein\n1 0\n2 0\n3 0\n4 0\n"
    "Block mass\n5 4.7\n6 172\n15 1.777\n23 91.1876\n25 125\n9000006 120\nBlock yukawa\n5 4.7\n6 172\n15 1.777\n"
    "Decay 6 1.4611\nDecay 15 2.27e-12\nDecay 23 2.44140351\nDecay 24 2.04759951\nDecay 25 6.38233934e-3\n"
    "Decay 9000006 5.75308848e-3\n";

BuiltInModel restricted_by(const ParamCard& card) {
  BuiltInModel model{.has_quark_mixing = card.find("wolfenstein", 1, "lambda").value_or(0) != 0,
                     .own_card = card.text()};
  for (const int pdg : {4, 5, 11, 13, 15}) {
    const bool is_massive = card.find("mass", pdg, "a fermion's mass").value_or(0) > 0;
    if (is_massive != (pdg == 5 || pdg == 15)) (is_massive ? model.massive : model.massless).push_back(pdg);
  }
  return model;
}

std::map<std::string, BuiltInModel, std::less<>> restrictions() {
  return {{"default", {}},
          {"c_mass", {.massive = {4}}},
          {"ckm", {.has_quark_mixing = true}},
          {"ckm_no_b_mass", {.has_quark_mixing = true, .massless = {5}}},
          {"full", {.has_quark_mixing = true, .massive = {4, 11, 13}, .own_card = full_sm_card}},
          {"lepton_masses", {.massive = {11, 13}}},
          {"no_b_mass", {.massless = {5}}},
          {"no_masses", {.massless = {5, 15}}},
          {"no_tau_mass", {.massless = {15}}},
          {"no_widths", {.has_widths = false}},
          {"zeromass_ckm", {.has_quark_mixing = true, .massless = {5, 15}}}};
}

}  // namespace

std::optional<BuiltInModel> BuiltInModel::named(std::string_view name, const std::string& own_restriction) {
  const std::size_t dash = name.find('-');
  const std::string_view base = name.substr(0, dash);
  if (base != "sm" && base != "loop_sm" && base != "heft") return std::nullopt;
  const std::string_view restriction = dash == std::string_view::npos ? "default" : name.substr(dash + 1);
  auto known = restrictions();
  if (base == "heft") known["full"] = {.has_quark_mixing = true, .own_card = full_heft_card};
  if (!own_restriction.empty())
    known[std::string(restriction)] = restricted_by({own_restriction, fmt::format("the restriction {}", restriction)});
  const auto found = known.find(restriction);
  if (found == known.end()) {
    std::vector<std::string> names;
    for (const auto& entry : known) names.push_back(entry.first);
    fail("the built-in model {} has no restriction {}; it has {}. For a folder of that name, give its path", base,
         quote(restriction), fmt::join(names, ", "));
  }
  BuiltInModel model = found->second;
  model.has_effective_couplings = base == "heft";
  return model;
}

std::optional<ParamCard::Key> BuiltInModel::key_named(std::string_view name) {
  static const ParamCard names(
      "Block sminputs\n1 0 # aEWM1\n2 0 # Gf\n3 0 # aS\n"
      "Block wolfenstein\n1 0 # lamWS\n2 0 # AWS\n3 0 # rhoWS\n4 0 # etaWS\n"
      "Block mass\n4 0 # MC\n5 0 # MB\n6 0 # MT\n11 0 # Me\n13 0 # MM\n15 0 # MTA\n23 0 # MZ\n24 0 # MW\n25 0 # MH\n"
      "9000006 0 # MP\nBlock yukawa\n4 0 # ymc\n5 0 # ymb\n6 0 # ymt\n11 0 # yme\n13 0 # ymm\n15 0 # ymtau\n"
      "Decay 6 0 # WT\nDecay 15 0 # WTau\nDecay 23 0 # WZ\nDecay 24 0 # WW\nDecay 25 0 # WH\nDecay 9000006 0 # WH1\n",
      "");
  return names.key_named(name);
}

// The values are those of MadGraph's restrictions.
ParamCard BuiltInModel::default_card() const {
  if (!own_card.empty()) return {own_card, "the default card"};
  ParamCard card = ParamCard::standard();
  const auto set_mass = [&](int pdg, double mass) {
    for (const char* block : {"mass", "yukawa"}) card.set(block, pdg, mass);
  };
  if (has_effective_couplings || !has_widths) {
    card.set("yukawa", 5, 4.2);
    card.set("yukawa", 6, 164.5);
  }
  if (has_effective_couplings) {
    card.set("mass", 9000006, 125.0001);
    card.set("decay", 9000006, has_widths ? 6.382339e-3 : 0);
  }
  if (!has_widths) {
    card.set("mass", 25, 120);
    for (const int pdg : {6, 23, 24, 25}) card.set("decay", pdg, 0);
  }
  for (const int pdg : massless) set_mass(pdg, 0);
  for (const int pdg : massive) set_mass(pdg, pdg == 4 ? 1.55 : pdg == 11 ? 5.11e-4 : 0.10566);
  if (std::ranges::count(massive, 11) > 0) card.set("decay", 15, 2.27e-12);
  constexpr double wolfenstein[] = {0.2253, 0.808, 0.132, 0.341};
  for (int index = 0; index < 4 && has_quark_mixing; ++index) card.set("wolfenstein", index + 1, wolfenstein[index]);
  if (has_complex_masses) card.set("mass", 24, 80.419);
  return card;
}

}  // namespace kaon::detail::amplitude
