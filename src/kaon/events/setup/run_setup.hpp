#pragma once

#include <optional>
#include <string>
#include <vector>

#include "kaon/amplitude/model/model_source.hpp"
#include "kaon/events/cuts/cut_rules.hpp"
#include "kaon/events/pdf/pdf_set.hpp"
#include "kaon/events/pdf/strong_coupling.hpp"
#include "kaon/events/scales/scales.hpp"
#include "kaon/events/setup/beams.hpp"
#include "kaon/events/setup/run_card.hpp"
#include "kaon/events/setup/subprocess_group.hpp"

namespace kaon {

/// A card that is read once the model is known. An empty one is none.
struct CardText {
  /// As a file has it.
  std::string text;
  /// What messages call it, usually its path.
  std::string name;
};

/// The settings of an EventGenerator. What is given here overrides the run card.
struct GeneratorOptions {
  /// The beams' energy in GeV, in their centre-of-mass frame.
  std::optional<double> sqrt_s;
  /// A PDF set, named as for PdfSet::read. Beams of partons then are protons.
  std::string pdf;
  /// A fixed scale in GeV, for renormalisation and factorisation.
  std::optional<double> scale;
  /// A fixed strong coupling.
  std::optional<double> alpha_s;
  /// The random seed. Without it, the run card's iseed is used, where 0 asks for a fresh one; without that, 1.
  std::optional<std::uint64_t> seed;
  /// How many events to make. More of them merit a longer adaptation, so this also changes the points that are drawn.
  std::optional<GlobalIndex> events;
  /// The relative statistical error that the cross section must reach.
  double relative_tolerance = 0.002;
  /// The cuts, beams, scales and all other settings.
  RunCard run_card;
  /// The model that the parameter card is for.
  ModelSource model = ModelSource();
  /// Whether what the run card lacks follows the card that MadGraph writes for the process, as in `kaon run`. The
  /// multiparticles p and j then do not depend on maxjetflavor.
  bool has_madgraph_defaults = false;
  /// Whether the grid will be saved, and so must serve more events than this run makes.
  bool is_for_grid = false;
  /// MadSpin's card, whose decays the events get.
  CardText madspin_card;
  /// MadGraph's reweight card, for whose parameter points the events get further weights.
  CardText reweight_card;
};

/// Whether event weights have the cross section as their mean, or as their sum, or are near one.
enum class EventNorm { average, sum, unity };

/// A run with its options, cards and defaults resolved, as EventGenerator::setup returns it. The members whose types
/// are in `detail` are internal.
struct RunSetup {
  /// Takes the arguments of EventGenerator's constructor. Throws Error for bad input. Collective.
  RunSetup(const Communicator& communicator, std::string_view process_text, const ParamCard& card,
           const GeneratorOptions& options);

  /// The processes as Kaon read them, with " ; " between two.
  std::string process;
  /// The same in MadGraph's commands, with the model and the multiparticles.
  std::string process_card;
  /// The run card, with the values that the run uses in place of those that were given.
  RunCard run_card;
  /// Whether it has one incoming particle, so that its integral is a width.
  bool is_decay = false;
  /// The beams' particles and energies.
  detail::events::Beams beams;
  /// The renormalisation and factorisation scales.
  detail::events::Scales scales;
  /// A bit for each leg in whose rest frame helicities are taken; none for that of the collision.
  std::uint32_t helicity_frame = 0;
  /// The parton densities, if a beam is a hadron.
  std::optional<PdfSet> pdf;
  /// The strong coupling.
  StrongCoupling coupling;
  /// The electromagnetic coupling, or -1 if the model has none.
  double alpha_qed = 0;
  /// The parameter card, with the derived values that the run uses.
  ParamCard param_card;
  /// Quarks up to this PDG code are cut as jets.
  int jet_flavours = 4;
  /// The model's name, with its restriction.
  std::string model;
  /// The subprocesses, in groups that share a matrix element.
  std::vector<detail::events::SubprocessGroup> groups;
  /// The cuts in force: the settings, defaults among them, that act on some subprocess.
  std::vector<CutSetting> cuts;

  /// The seed in force, with which the run can be repeated.
  std::uint64_t seed = 1;
  /// How many events to make.
  GlobalIndex events = 0;
  /// How many the sampling is adapted for.
  GlobalIndex planned_events = 0;
  /// As in GeneratorOptions.
  bool is_for_grid = false;
  /// As in GeneratorOptions.
  double relative_tolerance = 0;
  /// The run card's event_norm.
  EventNorm norm = EventNorm::average;
  /// Events list a resonance that is within this many widths of its mass. The parents of a chain's decays must be.
  double resonance_window = 0;

  /// The rules that turn the run card's cuts into those of a process. They refer to this object.
  detail::events::CutRules cut_rules() const;

  /// Where the run departs from what was asked, or rests on a doubtful default.
  std::vector<std::string> notices;
};

}  // namespace kaon
