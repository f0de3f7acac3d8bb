#include "kaon/events/script/production_cards.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include "kaon/amplitude/model/process_syntax.hpp"
#include "kaon/core/io/input_file.hpp"
#include "kaon/core/text/text.hpp"
#include "kaon/events/script/card_edits.hpp"
#include "kaon/events/script/script.hpp"

namespace kaon::detail::events {
namespace {

CardText read_card(const Communicator& ranks, const std::string& path) {
  return {path.empty() ? "" : SharedInput(ranks, path).read_all(), path};
}

bool root_finds(const Communicator& ranks, const std::string& path) {
  std::error_code ignored;
  return ranks.any(ranks.is_root() && std::filesystem::exists(path, ignored));
}

/// Those of the run card that need not be readable, since options take their place.
std::vector<std::string> settings_replaced_by(const GeneratorOptions& options) {
  std::vector<std::string> keys;
  if (!options.pdf.empty()) keys.emplace_back("lhaid");
  if (options.seed) keys.emplace_back("iseed");
  if (options.events) keys.emplace_back("nevents");
  if (options.sqrt_s) keys.insert(keys.end(), {"ebeam1", "ebeam2"});
  if (options.scale) keys.insert(keys.end(), {"scale", "dsqrt_q2fact1", "dsqrt_q2fact2"});
  return keys;
}

/// The cards of a run, as they are gathered and changed.
class CardSet {
 public:
  CardSet(const Communicator& ranks, const CardOverrides& overrides, GeneratorOptions options)
      : ranks_(ranks), overrides_(overrides), replaced_(settings_replaced_by(options)), options_(std::move(options)) {
    for (const std::string& setting : overrides.settings) replaced_.push_back(assigned_name(setting));
  }

  /// `beside` gives the path of the card of a kind that no option names, or nothing.
  template <class Beside>
  void read(const ModelOptions& model, const Beside& beside) {
    const auto card = [&](const std::string& given, const char* kind) {
      return read_card(ranks_, given.empty() ? beside(kind) : given);
    };
    // A script may ask for another scheme, which only a built-in model has.
    const ModelSource* loaded = overrides_.loaded_model;
    const bool is_loaded = loaded != nullptr && loaded->options().complex_masses == model.complex_masses;
    options_.model = is_loaded ? loaded->with_definitions(model.definitions) : ModelSource(ranks_, model);
    const CardText parameters = card(overrides_.param_card, "param_card"), run = card(overrides_.run_card, "run_card");
    param_card_ = parameters.name.empty() ? options_.model.default_card() : ParamCard(parameters.text, parameters.name);
    if (!run.name.empty()) options_.run_card = RunCard(run.text, run.name, replaced_);
    options_.madspin_card = card(overrides_.madspin_card, "madspin_card");
    options_.reweight_card = card(overrides_.reweight_card, "reweight_card");
    for (const CardText* extra : {&options_.madspin_card, &options_.reweight_card}) {
      if (!extra->name.empty() && extra->text.empty()) fail("{} is empty", extra->name);
    }
    for (const std::string& setting : overrides_.settings) {
      const std::string key = assigned_name(setting);
      if (setting.find('=') != std::string::npos &&
          (key.find(' ') != std::string::npos || (!RunCard::is_setting(key) && options_.model.key_named(key))))
        given_parameters_.emplace_back(CommandLine{"set param_card " + setting, "--set"}, options_.model, param_card_);
      else
        given_settings_.push_back(setting);
    }
  }

  void follow(const CommandLine& answer) {
    if (answer.word(0) != "set") return replace_card(answer);
    const CardEdit edit(answer, options_.model, param_card_);
    edit.apply_to(options_.run_card, replaced_);
    if (std::ranges::count(given_parameters_, edit.entry, &CardEdit::entry) == 0) edit_parameter(edit);
  }

  ProductionCards finish(std::string process) {
    for (const CardEdit& edit : given_parameters_) edit_parameter(edit);
    for (const std::string& setting : given_settings_) options_.run_card.set(setting);
    return {std::move(process), param_card_, options_};
  }

  /// The entries of the parameter card that were set since it was read.
  const std::set<ParamCard::Key>& edited() const { return edited_; }

 private:
  void edit_parameter(const CardEdit& edit) {
    edit.apply_to(param_card_);
    if (edit.entry) edited_.insert(*edit.entry);
  }

  /// As in MadGraph, the content tells which card a file is.
  void replace_card(const CommandLine& path) {
    const CardText card = path.placing_errors([&] { return read_card(ranks_, path.text); });
    const std::vector<CommandLine> lines = command_lines(card);
    const auto has = [&](std::string_view command) {
      return std::ranges::any_of(lines, [&](const CommandLine& line) { return line.word(0) == command; });
    };
    if (has("block")) {
      if (!overrides_.param_card.empty()) return;
      param_card_ = ParamCard(card.text, card.name);
      edited_.clear();
    } else if (has("decay")) {
      if (overrides_.madspin_card.empty()) options_.madspin_card = card;
    } else if (has("launch")) {
      if (overrides_.reweight_card.empty()) options_.reweight_card = card;
    } else if (overrides_.run_card.empty()) {
      options_.run_card = RunCard(card.text, card.name, replaced_);
    }
  }

  const Communicator& ranks_;
  const CardOverrides& overrides_;
  std::vector<std::string> replaced_;
  GeneratorOptions options_;
  ParamCard param_card_ = ParamCard::standard();
  std::set<ParamCard::Key> edited_;
  std::vector<CardEdit> given_parameters_;
  std::vector<std::string> given_settings_;
};

ModelOptions model_of(const Script& script, const ModelOptions& given, const std::string& script_path) {
  ModelOptions model = script.model;
  if (!given.name.empty()) model.name = given.name;
  model.folders = given.folders;
  model.folders.push_back(std::filesystem::absolute(script_path).parent_path());
  model.complex_masses |= given.complex_masses;
  std::ranges::copy(given.definitions, std::back_inserter(model.definitions));
  return model;
}

/// Drops a card that the script switches off, unless an option has `given` it. One that is switched on must be there.
void obey(const std::optional<Script::Switch>& step, const std::string& given, std::string_view option,
          CardText& card) {
  if (!step) return;
  if (!step->is_on && given.empty()) card = {};
  if (step->is_on && card.text.empty())
    step->line.refuse(fmt::format("that step has no card; put one beside the script, or name one with {}", option));
}

/// A model that serves to look up particles' names. Its default card may have `Auto` widths, which those do not need.
Model model_for_names(const ModelSource& source) {
  ParamCard card = source.default_card();
  for (const int code : card.automatic_widths()) card.set("decay", code, 0);
  return source.model(card);
}

void collect_parents(const Model& model, const amplitude::ProcessSyntax& part, std::set<int>& codes) {
  for (const amplitude::ProcessSyntax& decay : part.decays) {
    for (const int parent : decay.incoming[0].particles) codes.insert(std::abs(model.particles[parent].pdg));
    collect_parents(model, decay, codes);
  }
}

/// A decay in a chain goes with its partial width over the card's total one, so the two must be for the same mass.
void warn_of_stale_widths(ProductionCards& cards, const std::set<ParamCard::Key>& edited) {
  if (edited.empty()) return;
  const Model model = model_for_names(cards.options.model);
  std::set<int> parents;
  for (const std::string_view process : pieces_of(cards.process, ';'))
    collect_parents(model, amplitude::parse_process(model, trimmed(process)), parents);
  for (const int code : parents) {
    const ParamCard::Key width{"decay", {code}};
    if (!edited.contains({"mass", {code}}) || edited.contains(width) || cards.param_card.is_automatic(width) ||
        !cards.options.model.takes_width(code))
      continue;
    cards.notices.push_back(
        fmt::format("warning: mass {0} is set and its width is not, so that particle's decays may have a wrong "
                    "branching ratio; also set 'decay {0}' to auto",
                    code));
  }
}

}  // namespace

ProductionCards ProductionCards::of_processes(const Communicator& ranks, const std::vector<std::string>& processes,
                                              const CardOverrides& overrides, GeneratorOptions options) {
  CardSet cards(ranks, overrides, std::move(options));
  cards.read(overrides.model, [](const char*) { return std::string(); });
  ProductionCards found = cards.finish(fmt::format("{}", fmt::join(processes, " ; ")));
  warn_of_stale_widths(found, cards.edited());
  return found;
}

ProductionCards ProductionCards::of_script(const Communicator& ranks, const std::string& path,
                                           const CardOverrides& overrides, GeneratorOptions options) {
  // MadGraph gives the script in a process folder the second name.
  const std::string_view ending = path.ends_with("proc_card.dat") ? "proc_card.dat" : "proc_card_mg5.dat";
  const auto beside = [&](const std::string& kind) {
    if (!path.ends_with(ending)) return std::string();
    const std::string other = fmt::format("{}{}.dat", path.substr(0, path.size() - ending.size()), kind);
    return root_finds(ranks, other) ? other : "";
  };
  Script script(read_card(ranks, path));
  for (const CommandLine& line : command_lines(read_card(ranks, beside("customizecards")))) script.add_answer(line);
  ModelOptions model = model_of(script, overrides.model, path);
  if (const std::size_t dash = model.name.rfind('-'); dash != std::string::npos)
    model.restriction_card = read_card(ranks, beside("restrict_" + model.name.substr(dash + 1))).text;

  options.has_madgraph_defaults = true;
  CardSet cards(ranks, overrides, std::move(options));
  cards.read(model, beside);
  for (const CommandLine& answer : script.answers) cards.follow(answer);
  std::vector<std::string_view> processes;
  for (const CommandLine& process : script.processes) processes.push_back(process.text);
  ProductionCards found = cards.finish(fmt::format("{}", fmt::join(processes, " ; ")));
  obey(script.madspin, overrides.madspin_card, "--madspin-card", found.options.madspin_card);
  obey(script.reweighting, overrides.reweight_card, "--reweight-card", found.options.reweight_card);
  found.notices = script.notices;

  // The generator would find a mistake in a process too, but not know its line.
  const Model names = model_for_names(found.options.model);
  for (const CommandLine& process : script.processes)
    process.placing_errors([&] { amplitude::parse_process(names, process.text); });
  warn_of_stale_widths(found, cards.edited());
  return found;
}

}  // namespace kaon::detail::events
