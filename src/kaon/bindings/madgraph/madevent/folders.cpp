#include "kaon/bindings/madgraph/madevent/folders.hpp"

#include <algorithm>

#include "kaon/core/io/input_file.hpp"
#include "kaon/core/text/text.hpp"
#include "kaon/events/script/command_lines.hpp"

namespace kaon::detail::madgraph {

namespace fs = std::filesystem;

std::string text_of_file(const fs::path& path) { return InputFile(path).read(std::size_t{1} << 31); }

ProcessFolder::ProcessFolder(fs::path folder) : root(std::move(folder)) {
  for (const char* name : {"SubProcesses/subproc.mg", "Cards/proc_card_mg5.dat", "Source/MODEL"}) {
    if (!exists(root / name))
      fail("{} is no folder that MadGraph's 'output' wrote for MadEvent at leading order: it lacks {}", root.string(),
           name);
  }
  const fs::path card = root / "Cards/proc_card_mg5.dat";
  std::string gauge = "unitary";
  for (const events::CommandLine& line : events::command_lines({text_of_file(card), card})) {
    const bool is_on = !events::is_among(line.word(2), "false f .false. 0 off no");
    if (line.word(0) == "import" && line.word(1) == "model") model.name = line.word(2);
    if (line.word(0) != "set") continue;
    if (line.word(1) == "zerowidth_tchannel") t_channel_widths = is_on ? TChannelWidths::zero : TChannelWidths::kept;
    if (line.word(1) == "complex_mass_scheme") model.complex_masses = is_on;
    if (line.word(1) == "gauge") gauge = line.word(2);
  }
  if (gauge != "unitary") fail("{} sets the gauge {}, and Kaon has only the unitary one", card.string(), quote(gauge));
  // Only the built-in models have the complex-mass scheme.
  if (!model.complex_masses) model.name = root / "bin/internal/ufomodel";
}

std::vector<fs::path> ProcessFolder::subprocesses() const {
  const std::string list = text_of_file(root / "SubProcesses/subproc.mg");
  std::vector<fs::path> paths;
  for (Tokenizer words(list, "subproc.mg", "#"); words.next_line();) {
    const fs::path name = words.word("a subprocess's folder");
    if (name != name.filename() || !name.string().starts_with('P')) words.fail("expected a folder such as P1_gg_ttx");
    paths.push_back(root / "SubProcesses" / name);
  }
  if (paths.empty()) fail("{} has no subprocess", root.string());
  return paths;
}

ParamCard ProcessFolder::card(const std::string& name) const {
  return ParamCard(text_of_file(root / "Cards" / name), root / "Cards" / name).rounded();
}

SubprocessFolder::SubprocessFolder(fs::path path, Source source) : path_(std::move(path)) {
  const auto add_matrix = [&](const std::string& suffix) {
    // Helicity recycling rewrites matrixN_orig.f as matrixN_optim.f.
    for (const std::string& name : source == Source::copies
                                       ? std::vector{name_of_copy(suffix)}
                                       : std::vector{"matrix" + suffix + "_orig.f", "matrix" + suffix + ".f"}) {
      if (!exists(path_ / name)) continue;
      matrices_.emplace_back(text_of_file(path_ / name), path_ / name, suffix);
      return true;
    }
    return false;
  };
  const bool is_grouped = !add_matrix("");
  while (is_grouped && add_matrix(std::to_string(matrices_.size() + 1))) continue;
  if (matrices_.empty()) fail("{} has no matrix element", path_.string());
  for (const char* name : {"configs.inc", "config_subproc_map.inc", "coloramps.inc", "leshouche.inc"}) {
    tables_.read(fortran_statements(text_of_file(path_ / name)),
                 {"mapconfig", "iforest", "sprop", "tprid", "fake_id", "confsub", "icolamp", "idup", "icolup"},
                 path_ / name);
  }
}

bool SubprocessFolder::is_for(const MatrixFile& matrix, const Process& process) const {
  for (int flavour = 1; tables_("idup", {1, flavour, matrix.number()}) != 0; ++flavour) {
    const auto code_of = [&](int leg) { return tables_("idup", {leg + 1, flavour, matrix.number()}); };
    int leg = 0;
    while (leg < process.legs() && code_of(leg) == process.particle(leg).pdg) ++leg;
    if (leg == process.legs() && code_of(leg) == 0) return true;
  }
  return false;
}

CallerNumbering SubprocessFolder::numbering(const MatrixFile& matrix, const Process& process) const {
  if (!is_for(matrix, process))
    fail("{} does not have the particles of '{}' in that order", (path_ / "leshouche.inc").string(), process.name());
  if (matrix.has_windows)
    fail("this version of MadEvent takes the resonances after '$' out of their propagators, which Kaon cannot do");
  CallerNumbering numbering{.helicities = matrix.helicities, .diagrams = matrix.diagrams};
  for (std::vector<int>& helicities : numbering.helicities) helicities.resize(process.legs());
  for (int flow = 1; flow <= matrix.flows; ++flow) {
    std::vector<amplitude::ColourLines>& lines = numbering.flows.emplace_back();
    for (int leg = 1; leg <= process.legs(); ++leg)
      lines.push_back(
          {tables_("icolup", {1, leg, flow, matrix.number()}), tables_("icolup", {2, leg, flow, matrix.number()})});
  }
  std::map<int, int> configuration_of_diagram;
  for (int configuration = 1; tables_("mapconfig", {configuration}) != 0; ++configuration) {
    numbering.configurations.push_back(-1);
    const int diagram = matrix.suffix.empty() ? tables_("mapconfig", {configuration})
                                              : tables_("confsub", {matrix.number(), configuration});
    if (diagram != 0 && !configuration_of_diagram.emplace(diagram, configuration).second)
      fail("{} has two configurations for the diagram {} of {}", path_.string(), diagram, matrix.path);
  }
  for (const auto& [diagram, configuration] : configuration_of_diagram) {
    if (diagram < 1 || diagram > matrix.diagrams) fail("{} has no diagram {}", matrix.path, diagram);
    numbering.configurations[configuration - 1] = static_cast<int>(numbering.channels.size());
    numbering.channels.push_back(channel_at(configuration, matrix, process));
    numbering.channels.back().diagram = diagram - 1;
  }
  if (numbering.channels.empty()) fail("{} has no channel for {}", (path_ / "configs.inc").string(), matrix.path);
  return numbering;
}

// IFOREST joins two legs or earlier branches into the branches -1, -2 and so on. A last one may follow that is no new
// line. A vertex of four particles or more is taken apart by lines of a particle that does not exist.
Channel SubprocessFolder::channel_at(int configuration, const MatrixFile& matrix, const Process& process) const {
  const amplitude::LegSet all = (amplitude::LegSet{1} << process.legs()) - 1;
  std::map<int, amplitude::LegSet> legs_of;
  for (int leg = 0; leg < process.legs(); ++leg) legs_of[leg + 1] = amplitude::LegSet{1} << leg;
  Channel channel;
  for (int branch = -1; branch >= 3 - process.legs(); --branch) {
    const amplitude::LegSet legs = legs_of[tables_("iforest", {1, branch, configuration})] |
                                   legs_of[tables_("iforest", {2, branch, configuration})];
    legs_of[branch] = legs;
    const int timelike = tables_("sprop", {matrix.number(), branch, configuration});
    const int pdg = std::abs(timelike != 0 ? timelike : tables_("tprid", {branch, configuration}));
    if (pdg != tables_("fake_id")) channel.lines.push_back({amplitude::has_leg(legs, 0) ? all ^ legs : legs, pdg});
  }
  std::ranges::sort(channel.lines);
  for (int flow = 0; flow < matrix.flows; ++flow) {
    if (tables_("icolamp", {flow + 1, configuration, matrix.number()}) != 0) channel.flows.push_back(flow);
  }
  return channel;
}

}  // namespace kaon::detail::madgraph
