#include "kaon/events/script/script.hpp"

#include <algorithm>
#include <set>

#include "kaon/core/text/text.hpp"

namespace kaon::detail::events {
namespace {

/// Commands and options that steer MadGraph's own machinery, and change no result.
constexpr std::string_view idle_commands = "output display save history open help tutorial convert install draw";
constexpr std::string_view idle_options =
    "group_subprocesses loop_optimized_output loop_color_flows max_npoint_for_channel max_t_for_channel nb_core "
    "run_mode automatic_html_opening notification_center stdout_level auto_update auto_convert_model crash_on_error "
    "timeout text_editor web_browser eps_viewer fortran_compiler f2py_compiler cpp_compiler output_dependencies "
    "lhapdf lhapdf_py2 lhapdf_py3 fastjet ninja collier golem samurai pjfry olp amcfast applgrid pineappl emela "
    "low_mem_multicore_nlo_generation include_lepton_initiated_processes nlo_mixed_expansion acknowledged_v3.1_syntax";
constexpr std::string_view off_words = "off false f 0 no none not avail.";

std::set<std::string> members_of(const std::string& definition) {
  const CommandLine members{definition.substr(definition.find('=') + 1), ""};
  std::set<std::string> names;
  for (std::size_t index = 0; index < members.words(); ++index) names.insert(members.word(index));
  return names;
}

/// A new model gives such a p or j the b quark or takes it away, as its mass asks.
bool is_usual_parton_list(const std::string& definition) {
  std::set<std::string> members = members_of(definition);
  members.erase("b");
  members.erase("b~");
  return is_among(assigned_name(definition), "p j") &&
         (members == members_of("= g u c d s u~ c~ d~ s~") || members == members_of("= p"));
}

/// MadGraph's own scripts may spell these out after the process that first used them.
bool is_usual_in_sm(const std::string& definition) {
  constexpr const char* usual[] = {
      "p = g u c d s u~ c~ d~ s~", "j = g u c d s u~ c~ d~ s~", "l+ = e+ mu+", "l- = e- mu-", "vl = ve vm vt",
      "vl~ = ve~ vm~ vt~"};
  return std::ranges::any_of(usual, [&](const std::string& known) {
    return assigned_name(known) == assigned_name(definition) && members_of(known) == members_of(definition);
  });
}

bool mentions(const CommandLine& process, const std::string& name) {
  std::string text = lower_case(process.text);
  std::ranges::replace_if(
      text, [](char letter) { return std::string_view(",()>/$|{}@").find(letter) != std::string_view::npos; }, ' ');
  return is_among(name, text);
}

}  // namespace

Script::Script(const CardText& card) {
  const std::vector<CommandLine> lines = command_lines(card);
  for (const CommandLine& line : lines) {
    if (is_among(line.word(0), "exit quit")) break;
    if (line.text.starts_with('!') || line.word(0) == "shell")
      line.refuse("Kaon runs no commands, and this one might change the cards");
    is_launched_ ? add_answer(line) : add_command(line);
  }
  if (processes.empty()) fail("{} has no process; a script has a line like 'generate p p > t t~'", card.name);
}

void Script::add_command(const CommandLine& line) {
  const std::string command = line.word(0);
  if (command == "import") return import_model(line);
  if (command == "define") return define(line);
  if (command == "set") return set_option(line);
  if (command == "add" && line.word(1) == "process") return add_process(line, 2);
  if (command == "add") line.refuse("only processes can be added; give Kaon one whole model");
  if (command == "generate") {
    processes.clear();
    return add_process(line, 1);
  }
  is_launched_ = command == "launch";
  if (!is_launched_ && !is_among(command, idle_commands))
    line.refuse("expected import model, define, generate, add process, set, output or launch");
}

void Script::import_model(const CommandLine& line) {
  if (line.word(1) != "model" || line.words() < 3)
    line.refuse("only a UFO model can be imported, as in 'import model sm'");
  for (std::size_t index = 3; index < line.words(); ++index) {
    if (!is_among(line.word(index), "-modelname --modelname")) line.refuse("the only option of a model is --modelname");
  }
  const std::string rest = line.from_word(2);
  model.name = rest.substr(0, rest.find(' '));
  std::erase_if(model.definitions, is_usual_parton_list);
  processes.clear();
}

void Script::define(const CommandLine& line) {
  const std::string definition = definition_in(line);
  const auto is_earlier = [&](const std::string& other) { return assigned_name(other) == assigned_name(definition); };
  const auto earlier = std::find_if(model.definitions.rbegin(), model.definitions.rend(), is_earlier);
  const bool is_repeated = earlier != model.definitions.rend() ? members_of(*earlier) == members_of(definition)
                                                               : model.name == "sm" && is_usual_in_sm(definition);
  if (!is_repeated && std::ranges::any_of(processes, [&](const CommandLine& process) {
        return mentions(process, assigned_name(definition));
      }))
    line.refuse("an earlier process uses that multiparticle; give the new one another name");
  model.definitions.push_back(definition);
}

void Script::add_process(const CommandLine& line, std::size_t first_word) {
  std::string text = line.from_word(first_word);
  if (const std::size_t open = text.find('['); open != std::string::npos) {
    const std::string inside = lower_case(text.substr(open));
    line.refuse(inside.find("noborn") != std::string::npos || inside.find("sqrvirt") != std::string::npos
                    ? "loop-induced processes are not supported"
                    : "NLO and loop-induced processes are not supported");
  }
  // Options such as --no_warning=duplicate come last. One of them is Python code that picks diagrams.
  if (text.find("--diagram_filter") != std::string::npos)
    line.refuse("a diagram filter is code, which Kaon does not run");
  text = text.substr(0, text.find(" --"));
  if (text.empty()) line.refuse("the process is missing");
  processes.push_back({text, line.place});
}

void Script::set_option(const CommandLine& line) {
  const std::string name = line.word(1), value = line.word(line.word(2) == "=" ? 3 : 2);
  if (is_among(name, idle_options) || name.ends_with("_path") || name.starts_with("cluster_")) return;
  if (name == "complex_mass_scheme") {
    model.complex_masses = !is_among(value, off_words);
  } else if (name == "zerowidth_tchannel") {
    notices.push_back(
        fmt::format("{}: zerowidth_tchannel has no effect; Kaon's widths keep gauge invariance", line.place));
  } else if (name == "gauge" || name == "default_unset_couplings" || name == "ignore_six_quark_processes") {
    const std::string_view usual = name == "gauge" ? "unitary" : name == "default_unset_couplings" ? "99" : "false";
    if (value != usual) line.refuse(fmt::format("only {} is supported", usual));
  } else {
    line.refuse("that is no option of MadGraph's that Kaon knows; a card's settings belong after 'launch'");
  }
}

void Script::add_answer(const CommandLine& line) {
  const std::string command = line.word(0);
  if (is_among(command, "done 0 update print_results") || is_among(command, idle_commands)) return;
  if (is_among(command, "launch generate add import define"))
    line.refuse("a script may make one run; put the next in another");
  const std::size_t equals = line.text.find('=');
  if (command == "set" ||
      (equals == std::string::npos && line.words() == 1 && line.text.find_first_of("./") != std::string::npos))
    return answers.push_back(line);
  if (command == "compute_widths") {
    for (std::size_t index = 1; index < line.words(); ++index) {
      if (!parse_integer(line.word(index))) line.refuse("give each particle by its PDG code");
      answers.push_back({fmt::format("set decay {} auto", line.word(index)), line.place});
    }
    return;
  }
  const std::string name = assigned_name(line.text);
  const std::string value = equals == std::string::npos ? "" : lower_case(trimmed(line.text.substr(equals + 1)));
  const bool is_on = !is_among(value, off_words);
  if (value.empty() || !is_among(name, "madspin reweight shower detector analysis order"))
    line.refuse("after 'launch', expected set, a card's path, a switch such as shower=OFF, or done");
  if (name == "order" && value != "lo") line.refuse("NLO is not supported");
  if (name == "madspin" && is_on && value != "on") line.refuse("set spinmode in the MadSpin card");
  if (name == "madspin") madspin = {line, is_on};
  if (name == "reweight") reweighting = {line, is_on};
  if (is_on && is_among(name, "shower detector analysis"))
    notices.push_back(fmt::format("{}: Kaon writes partons' events, and runs no {}", line.place, name));
}

}  // namespace kaon::detail::events
