#include "kaon/events/output/lhe_header.hpp"

#include <fmt/ranges.h>

#include <cmath>

#include "kaon/core/config.hpp"
#include "kaon/core/text/text.hpp"
#include "kaon/core/text/xml.hpp"

namespace kaon::detail::events {
namespace {

std::string element(std::string_view tag, std::string_view content) {
  if (content.empty()) return "";
  return fmt::format("<{0}>\n{1}{2}</{0}>\n", tag, xml_text(content), content.ends_with('\n') ? "" : "\n");
}

/// MadGraph's tools take such a block line by line, and know no escapes.
std::string verbatim_element(std::string_view tag, const std::string& lines) {
  return fmt::format("<{0}>\n{1}\n</{0}>\n", tag, xml_verbatim("\n" + lines));
}

/// The run card, with what the run has settled by other means. Showers read the matching from it.
std::string madgraph_run_card(const RunSetup& setup) {
  std::map<std::string, std::string, std::less<>> settled{
      {"nevents", std::to_string(setup.events)},
      {"iseed", std::to_string(setup.seed)},
      {"maxjetflavor", std::to_string(setup.jet_flavours)},
      {"alpsfact", fmt::format("{}", setup.scales.clustering.emission_factor)},
      {"dynamical_scale_choice", std::to_string(static_cast<int>(setup.scales.dynamic))}};
  for (const char* key : {"ickkw", "xqcut", "bwcutoff"}) settled[key] = fmt::format("{}", setup.run_card.number(key));
  settled["event_norm"] = setup.run_card.word("event_norm");
  settled["use_syst"] = setup.run_card.flag("use_syst") ? "True" : "False";
  const auto set_scale = [&](const std::string& is_fixed, const std::string& key, double scale) {
    settled[is_fixed] = scale > 0 ? "True" : "False";
    if (scale > 0) settled[key] = fmt::format("{}", scale);
  };
  set_scale("fixed_ren_scale", "scale", setup.scales.renormalisation);
  for (const int beam : {0, 1}) {
    const std::string number = std::to_string(beam + 1);
    settled["lpp" + number] = std::to_string(setup.beams.hadron[beam]);
    settled["ebeam" + number] = fmt::format("{}", setup.beams.energy[beam]);
    set_scale("fixed_fac_scale" + number, "dsqrt_q2fact" + number, setup.scales.factorisation[beam]);
  }
  if (setup.pdf && setup.pdf->id > 0) settled.insert({{"pdlabel", "lhapdf"}, {"lhaid", std::to_string(setup.pdf->id)}});
  std::string card;
  for (const auto& [key, value] : settled) card += fmt::format(" {} = {} ! as used\n", value, key);
  const std::string given = setup.run_card.resolved_text();
  for (const std::string_view line : lines_of(given)) {
    const std::string_view key = line.substr(line.rfind(' ') + 1);
    const bool is_replaced = settled.contains(key) || key == "fixed_fac_scale" ||
                             (key.starts_with("pdlabel") && settled.contains("pdlabel"));
    if (!is_replaced) card += fmt::format("{} ! as given\n", line);
  }
  return card;
}

std::string weights_block(std::span<const WeightLabel> labels) {
  std::string text;
  for (std::size_t index = 0; index < labels.size(); ++index) {
    const WeightLabel& label = labels[index];
    if (index == 0 || labels[index - 1].group != label.group) {
      text += fmt::format(
          "<weightgroup name=\"{}\"{}>\n", xml_attribute(label.group),
          label.combination.empty() ? "" : fmt::format(" combine=\"{}\"", xml_attribute(label.combination)));
    }
    text += fmt::format("<weight id=\"{}\"", xml_attribute(label.id));
    for (const auto& [name, value] : label.attributes) text += fmt::format(" {}=\"{}\"", name, xml_attribute(value));
    text += fmt::format("> {}</weight>\n", xml_text(label.description));
    if (index + 1 == labels.size() || labels[index + 1].group != label.group) text += "</weightgroup>\n";
  }
  return labels.empty() ? "" : "<initrwgt>\n" + text + "</initrwgt>\n";
}

// Tools that merge files ask their headers to be equal, but for lines with a word such as iseed, nevents or .lhe.
std::string header_block(const LheHeader& header) {
  const RunSetup& setup = header.setup;
  std::string text = "<header>\n";
  text += element("command", header.command);
  text += element("process", setup.process);
  text += element("model", setup.model);
  text += fmt::format("<seed>{}</seed><!-- iseed -->\n", setup.seed);
  text += element("pdf", setup.pdf ? setup.pdf->path : "");
  text += element("run_card", setup.run_card.text());
  text += element("run_card_overrides", fmt::format("{}", fmt::join(setup.run_card.overrides(), "\n")));
  std::string cuts;
  for (const CutSetting& cut : setup.cuts) cuts += cut_text(cut) + '\n';
  text += element("cuts", cuts.empty() ? "none" : cuts);
  text += element("notices", fmt::format("{}", fmt::join(header.integral.warnings, "\n")));
  text += verbatim_element("MG5ProcCard", setup.process_card);
  text += verbatim_element("MGRunCard", madgraph_run_card(setup));
  text += element("slha", setup.param_card.text());
  text += element("MGGenerationInfo",
                  fmt::format("#  Number of Events        :       {}\n#  Integrated weight (pb)  :       {:.9g}",
                              setup.events, header.integral.value));
  return text + weights_block(header.labels) + "</header>\n";
}

}  // namespace

std::map<int, PartialIntegral> LheHeader::processes() const {
  std::map<int, PartialIntegral> sums;
  for (std::size_t group = 0; group < setup.groups.size(); ++group) {
    PartialIntegral& sum = sums[setup.groups[group].number];
    sum = {sum.value + integral.groups[group].value, std::hypot(sum.error, integral.groups[group].error)};
  }
  return sums;
}

std::vector<double> LheHeader::beam_line() const {
  const Beams& beams = setup.beams;
  const auto set_of = [&](int beam) { return beams.hadron[beam] != 0 && setup.pdf ? 1.0 * setup.pdf->id : 0.0; };
  // Readers take the weights as they are with strategy 4, and with 3 take the cross section from here. The minus sign
  // allows negative weights.
  const double strategy = setup.norm == EventNorm::average ? -4 : -3;
  return {1.0 * beams.pdg[0],
          1.0 * beams.pdg[1],
          beams.energy[0],
          beams.energy[1],
          0,
          0,
          set_of(0),
          set_of(1),
          strategy,
          static_cast<double>(processes().size())};
}

std::string lhe_opening(const LheHeader& header, double usual_weight) {
  std::string text = fmt::format("<LesHouchesEvents version=\"{:.1f}\">\n{}<init>\n{:.13g}\n",
                                 header.setup.run_card.number("lhe_version"), header_block(header),
                                 fmt::join(header.beam_line(), " "));
  for (const auto& [number, part] : header.processes())
    text += fmt::format("{:.12e} {:.12e} {:.12e} {}\n", part.value, part.error, usual_weight, number);
  // MadGraph's reader takes any line of four words here for a process.
  return text + "<generator name=\"Kaon\" version=\"" KAON_VERSION "\">events at leading order</generator>\n</init>\n";
}

}  // namespace kaon::detail::events
