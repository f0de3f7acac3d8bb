#include "kaon/amplitude/model/model_source.hpp"

#include <fmt/ranges.h>

#include <filesystem>

#include "kaon/amplitude/model/built_in_models.hpp"
#include "kaon/amplitude/model/process_syntax.hpp"
#include "kaon/amplitude/ufo/feynman_rules.hpp"
#include "kaon/amplitude/ufo/model_files.hpp"
#include "kaon/core/comm/from_root.hpp"
#include "kaon/core/text/text.hpp"

namespace kaon {

using namespace detail;

namespace {

/// As text_from_root(). Without `ranks`, which a program without MPI lacks, `work` just runs.
template <class Work>
std::string from_root(const Communicator* ranks, const Work& work) {
  return ranks != nullptr ? text_from_root(*ranks, work) : work();
}

/// Showers know the Standard Model's particles, and those of two Higgs doublets and of supersymmetry.
bool is_known_to_showers(int pdg) {
  const int family = pdg / 1'000'000, partner = pdg % 1'000'000;
  const bool is_fermion = (partner >= 1 && partner <= 6) || (partner >= 11 && partner <= 16);
  const bool is_boson = (partner >= 21 && partner <= 25) || partner == 35 || partner == 37;
  return (family <= 2 && is_fermion) || (family <= 1 && is_boson) || pdg == 36;
}

/// The block by which an SLHA card declares a particle to a shower.
std::string quantum_numbers_block(const Particle& particle, const Particle& antiparticle) {
  const bool is_own = &particle == &antiparticle;
  const bool is_conjugate = particle.colour == Colour::antitriplet || particle.colour == Colour::antisextet;
  return fmt::format(
      "Block qnumbers {}  # {}\n  1 {}  # 3 times the charge\n  2 {}  # 2 s + 1\n  3 {}  # colour\n"
      "  4 {}  # whether it has an antiparticle\n",
      particle.pdg, is_own ? particle.name : particle.name + " " + antiparticle.name, std::lround(3 * particle.charge),
      static_cast<int>(particle.spin) + 1, (is_conjugate ? -1 : 1) * particle.colour_states(), is_own ? 0 : 1);
}

}  // namespace

struct ModelSource::Contents {
  Contents(const Communicator* ranks, ModelOptions given)
      : options(std::move(given)),
        location(options.name),
        built_in(amplitude::BuiltInModel::named(options.name, options.restriction_card)) {
    if (built_in) {
      built_in->has_complex_masses = options.complex_masses;
    } else {
      read_files(ranks);
    }
  }

  void read_files(const Communicator* ranks) {
    if (options.complex_masses)
      fail("the complex-mass scheme is for the built-in models, and not for {}", options.name);
    ufo::ModelPlace place;
    std::optional<ufo::ModelFiles> files;
    place.path = from_root(ranks, [&] {
      place = ufo::ModelPlace::find(options.name, options.folders);
      files.emplace(place.path);
      return place.path;
    });
    place.restriction = from_root(ranks, [&] { return place.restriction; });
    location = std::filesystem::absolute(place.path).string() + "-" + place.restriction;
    // The final newline tells an empty file from a missing one.
    const ufo::FileReader read = [&](const std::string& name) {
      const std::string text = from_root(ranks, [&] {
        const std::optional<std::string> found = files.value().read(name);
        return found ? *found + "\n" : "";
      });
      return text.empty() ? std::nullopt : std::optional(text);
    };
    const auto read_card = [&](std::string_view kind) -> std::optional<ParamCard> {
      const std::string name = fmt::format("{}_{}.dat", kind, place.restriction);
      const std::optional<std::string> text = read(name);
      return text ? std::optional(ParamCard(*text, place.path + "/" + name)) : std::nullopt;
    };
    ufo = ufo::read_ufo_model(place.path, read);
    const std::optional<ParamCard> restriction =
        options.restriction_card.empty() ? read_card("restrict")
                                         : ParamCard(options.restriction_card, "the restriction " + place.restriction);
    if (!restriction && place.restriction != "default" && place.restriction != "full") {
      fail("{} has no restriction {}; it has {}", place.path, quote(place.restriction),
           from_root(ranks, [&] { return fmt::format("{}", fmt::join(files.value().restrictions(), ", ")); }));
    }
    inputs.emplace(ufo, restriction);
    if (!restriction || !options.restriction_card.empty()) return;
    // A restriction's values may be odd ones that only keep parameters apart. MadGraph takes the true ones from these.
    default_card = read_card("paramcard");
    if (!default_card) default_card = read_card("param");
  }

  ModelOptions options;
  std::string location;
  std::optional<amplitude::BuiltInModel> built_in;
  ufo::UfoModel ufo;
  std::optional<ufo::ModelInputs> inputs;
  /// The model's own default values for its restriction, if it has a file of them.
  std::optional<ParamCard> default_card;
};

ModelSource::ModelSource(const ModelOptions& options) : contents_(std::make_shared<Contents>(nullptr, options)) {}

ModelSource::ModelSource(const Communicator& communicator, const ModelOptions& options)
    : contents_(std::make_shared<Contents>(&communicator, options)) {}

ModelSource ModelSource::with_definitions(const std::vector<std::string>& definitions) const {
  ModelSource source = *this;
  source.more_definitions_.insert(source.more_definitions_.end(), definitions.begin(), definitions.end());
  return source;
}

const ModelOptions& ModelSource::options() const { return contents_->options; }

const std::string& ModelSource::location() const { return contents_->location; }

ParamCard ModelSource::default_card() const {
  if (contents_->built_in) return contents_->built_in->default_card();
  if (contents_->default_card) return *contents_->default_card;
  return {contents_->inputs.value().default_card(), "the default card"};
}

std::optional<ParamCard::Key> ModelSource::key_named(std::string_view name) const {
  if (contents_->built_in) return amplitude::BuiltInModel::key_named(name);
  return ParamCard(contents_->inputs.value().default_card(), "").key_named(name);
}

bool ModelSource::takes_width(int pdg) const {
  if (contents_->built_in) return contents_->built_in->has_widths;
  return contents_->inputs.value().is_free({"decay", {pdg}});
}

Model ModelSource::model(const ParamCard& card) const {
  Model model = contents_->built_in ? contents_->built_in->model(card)
                                    : ufo::feynman_rules(contents_->ufo, contents_->inputs.value(), card);
  for (const std::string& definition : contents_->options.definitions)
    amplitude::define_multiparticle(model, definition);
  for (const std::string& definition : more_definitions_) amplitude::define_multiparticle(model, definition);
  return model;
}

ParamCard completed_card(ParamCard card, const Model& model) {
  const bool declares_particles = lower_case(card.text()).find("qnumbers") != std::string::npos;
  std::string blocks;
  for (const Particle& particle : model.particles) {
    if (particle.pdg <= 0 || particle.is_colour_trace) continue;
    for (const auto& [block, value] : {std::pair("mass", particle.signed_mass()), std::pair("decay", particle.width)}) {
      const std::optional<double> written = card.value({block, {particle.pdg}}, particle.name);
      if (!written || (*written != value && particle.mass > 0)) card.set(block, particle.pdg, value);
    }
    if (!declares_particles && !is_known_to_showers(particle.pdg))
      blocks += quantum_numbers_block(particle, model.particles[particle.antiparticle]);
  }
  return blocks.empty() ? card : ParamCard(card.text() + "\n" + blocks, card.name());
}

}  // namespace kaon
