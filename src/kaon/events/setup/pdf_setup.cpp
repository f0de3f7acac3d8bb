
#include "kaon/amplitude/model/model_assembly.hpp"
#include "kaon/core/text/text.hpp"
#include "kaon/events/pdf/madgraph_sets.hpp"
#include "kaon/events/setup/setup_steps.hpp"

namespace kaon::detail::events {
namespace {

/// Subgrids meet at the quarks' masses, which are all below this, in GeV.
constexpr double highest_threshold = 200;

std::string label_key(const Beams& beams, const RunCard& card) {
  if (beams.hadrons == 2 && card.has("pdlabel1") && card.has("pdlabel2") &&
      card.word("pdlabel1") != card.word("pdlabel2")) {
    card.refuse("pdlabel2", "a different PDF for each beam is not supported");
  }
  const std::string own = for_beam("pdlabel", beams.hadron[0] != 0 ? 0 : 1);
  return card.has(own) ? own : "pdlabel";
}

void require_usable(const PdfSet& pdf, const Beams& beams, const ProcessPattern& pattern) {
  if (!pdf.info.has("QMax") && pdf.most_scale() < highest_threshold) {
    fail(
        "the grid of {} ends at {:g} GeV, as that of a member truncated after a subgrid does; if it is whole, give it "
        "a .info file with QMax",
        pdf.path, pdf.most_scale());
  }
  for (const int beam : {0, 1}) {
    const std::vector<int>& members = pattern.legs()[beam].particles;
    for (const int member : members) {
      // A proton need not have every light quark, but its b quarks were asked for.
      const Particle& parton = pattern.model().particles[member];
      const bool is_needed = member == members[0] || parton.pdg == 5 || parton.pdg == 22;
      if (beams.hadron[beam] != 0 && is_needed && !pdf.has_parton(parton_of(parton.pdg))) {
        fail("{} has no density for {}", pdf.path, quote(parton.name));
      }
    }
  }
}

/// Returns MadGraph's own set if the PDF was asked for by MadGraph's label, and otherwise null.
const MadGraphSet* read_pdf(RunSetup& setup, const Communicator& communicator, const GeneratorOptions& options) {
  const RunCard& card = setup.run_card;
  const std::string key = label_key(setup.beams, card);
  const std::string label = card.word(key);
  const MadGraphSet* labelled = madgraph_set(label);
  const std::string named = label == "lhapdf"     ? std::to_string(card.integer("lhaid"))
                            : labelled != nullptr ? std::string(labelled->name)
                                                  : label;
  if (options.pdf.empty()) {
    if (!PdfSet::exists(communicator, named)) {
      const std::string reason = fmt::format(
          "the set {} is not in LHAPDF_DATA_PATH or under LHAPDF's prefix; name a PDF with --pdf, or set lpp1 and lpp2 "
          "to 0 for beams of partons",
          quote(named));
      if (!card.has(key)) fail("the default PDF is {}, but {}", label, reason);
      card.refuse(key, reason);
    }
    if (label != "lhapdf" && card.integer("lhaid") != RunCard().integer("lhaid") &&
        madgraph_set(std::to_string(card.integer("lhaid"))) != labelled) {
      setup.notices.push_back(fmt::format("lhaid has no effect unless {} is lhapdf; {} is used", key, quote(named)));
    }
    setup.pdf = PdfSet::read(communicator, named);
    return labelled;
  }
  const PdfSet& pdf = setup.pdf.emplace(PdfSet::read(communicator, options.pdf));
  const bool is_the_cards = lower_case(pdf.name) == lower_case(named) || std::to_string(pdf.id) == named;
  if (card.has(key) && !is_the_cards && (label != "lhapdf" || card.has("lhaid"))) {
    setup.notices.push_back(fmt::format("--pdf overrides the run card's set, {}", quote(named)));
  }
  const MadGraphSet* given = madgraph_set(options.pdf);
  if (given != nullptr && options.pdf == given->label && given->label != given->name) return given;
  return card.has(key) && is_the_cards ? labelled : nullptr;
}

}  // namespace

void choose_pdf(RunSetup& setup, const Communicator& communicator, const std::vector<ProcessPattern>& patterns,
                const GeneratorOptions& options) {
  const MadGraphSet* labelled = nullptr;
  if (setup.beams.hadrons > 0) {
    labelled = read_pdf(setup, communicator, options);
    for (const ProcessPattern& pattern : patterns) require_usable(*setup.pdf, setup.beams, pattern);
  }
  if (options.alpha_s) {
    setup.coupling = StrongCoupling::fixed(*options.alpha_s);
  } else if (!setup.pdf) {
    const Model& model = patterns[0].model();
    setup.coupling = StrongCoupling::running_from(model.alpha_s, amplitude::scale_of_alpha_s(model));
  } else if (labelled != nullptr) {
    setup.coupling = labelled->coupling();
  } else if (auto fitted = setup.pdf->coupling()) {
    setup.coupling = std::move(*fitted);
  } else {
    fail(
        "the strong coupling that {} was fitted with is unknown; put the set's {}.info, with its AlphaS entries, "
        "beside it, or give --alpha-s",
        setup.pdf->path, setup.pdf->name);
  }
}

}  // namespace kaon::detail::events
