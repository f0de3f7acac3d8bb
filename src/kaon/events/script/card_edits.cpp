#include "kaon/events/script/card_edits.hpp"

#include <algorithm>
#include <cmath>

#include "kaon/core/text/text.hpp"
#include "kaon/events/setup/run_card_keys.hpp"

namespace kaon::detail::events {
namespace {

using Settings = std::vector<std::pair<std::string, std::string>>;

Settings for_both_beams(const std::string& key, const std::string& value) {
  return {{key + "1", value}, {key + "2", value}};
}

/// Those that MadGraph has for several settings at once; none if `name` is no shortcut.
Settings shortcut(const std::string& name, const std::string& value) {
  if (name == "ebeam" || name == "lpp") return for_both_beams(name, value);
  if (is_among(name, "lhc lep ilc lcc")) {
    // A proton collider's energy is given in TeV, and a lepton collider's in GeV.
    const bool has_protons = is_among(name, "lhc lcc");
    Settings settings = for_both_beams("ebeam", value + (has_protons ? "*1000/2" : "/2"));
    std::ranges::move(for_both_beams("lpp", has_protons ? "1" : "0"), std::back_inserter(settings));
    return settings;
  }
  if (name == "fixed_scale") {
    return {{"fixed_ren_scale", "T"},
            {"fixed_fac_scale", "T"},
            {"scale", value},
            {"dsqrt_q2fact1", value},
            {"dsqrt_q2fact2", value}};
  }
  return {};
}

}  // namespace

CardEdit::CardEdit(CommandLine written, const ModelSource& model, const ParamCard& card) : line(std::move(written)) {
  // An equals sign may stand before the value, and others within it.
  if (const std::size_t equals = line.text.find('='); equals < line.text.find("--")) line.text[equals] = ' ';
  const std::string named_card = is_among(line.word(1), "run_card param_card") ? line.word(1) : "";
  std::size_t next = named_card.empty() ? 1 : 2;
  const std::string name = line.word(next++);
  if (name.ends_with("_card")) line.refuse("only the run card and the parameter card can be changed");
  removes_cuts = name == "no_parton_cut" && named_card != "param_card";
  if (removes_cuts) return;
  if (named_card != "param_card") {
    value = line.from_word(next);
    settings = RunCard::is_setting(name) ? Settings{{name, value}} : shortcut(name, value);
    if (!settings.empty()) return;
    if (!named_card.empty()) line.refuse("the run card has no such setting");
  }
  ParamCard::Key key{name == "width" ? "decay" : name, {}};
  for (; next + 1 < line.words() && parse_integer(line.word(next)); ++next)
    key.second.push_back(parse_integer(line.word(next)).value_or(0));
  value = line.from_word(next);
  if (!key.second.empty()) {
    entry = key;
    return;
  }
  // A name may follow its block, as in `set mass mt 172`.
  const bool has_block = line.words() > next + 1;
  const std::string parameter = has_block ? line.word(next) : name;
  if (has_block) value = line.from_word(next + 1);
  entry = model.key_named(parameter);
  if (!entry) entry = card.key_named(parameter);
  if (!entry) line.refuse("neither the run card nor the model, with its restriction, has such a parameter");
}

void CardEdit::apply_to(ParamCard& card) const {
  if (!entry) return;
  const bool is_automatic = entry->first == "decay" && lower_case(value) == "auto";
  if (lower_case(value).starts_with("scan")) line.refuse("a scan is several runs; make one for each value");
  if (!is_automatic && !std::isfinite(parse_real(value).value_or(NAN)))
    line.refuse("expected a number; if that is a placeholder, fill it in, or override it as in --set 'mass 6=172.5'");
  line.placing_errors([&] { card.set(*entry, is_automatic ? "Auto" : value); });
}

void CardEdit::apply_to(RunCard& card, const std::vector<std::string>& overridden) const {
  const auto set = [&](const std::string& key, std::string_view text) {
    if (std::ranges::count(overridden, key) == 0) card.set(key, text, line.place);
  };
  for (const auto& [key, text] : settings) set(key, text);
  if (!removes_cuts) return;
  for (const auto& [name, key] : run_card_keys()) {
    if (!key.without_cut.empty() && card.value_of(name) != key.without_cut) set(name, key.without_cut);
  }
}

}  // namespace kaon::detail::events
