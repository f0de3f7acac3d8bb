#include "kaon/bindings/c/text_generator.hpp"

#include "kaon/bindings/c/c_calls.hpp"
#include "kaon/core/io/file_endings.hpp"
#include "kaon/core/text/choice.hpp"

namespace kaon::detail {
namespace {

enum class GeneratorOption {
  process,
  script,
  model,
  models,
  complex_mass,
  define,
  card,
  run_card,
  set,
  madspin_card,
  reweight_card,
  pdf,
  sqrt_s,
  scale,
  alpha_s,
  seed,
  events,
  rtol,
  grid,
  save_grid
};
constexpr std::string_view generator_option_names[] = {"process",       "script", "model",    "models", "complex-mass",
                                                       "define",        "card",   "run-card", "set",    "madspin-card",
                                                       "reweight-card", "pdf",    "sqrt-s",   "scale",  "alpha-s",
                                                       "seed",          "events", "rtol",     "grid",   "save-grid"};

double positive_number(std::string_view name, std::string_view value) {
  const std::optional<double> number = parse_real(value);
  if (!number || !(*number > 0)) fail("{} must be a positive number, not {}", name, quote(value));
  return *number;
}

std::int64_t whole_number(std::string_view name, std::string_view value) {
  const std::optional<std::int64_t> number = parse_integer(value);
  // That reads no 1e6, and parse_count nothing beyond 32 bits.
  return number && *number >= 0 ? *number : parse_count(name, value, INT32_MAX);
}

/// The program knows all its inputs, and refuses to write over one. Here an ending that no card has must do that.
void require_output_name(const std::string& path, std::initializer_list<std::string_view> endings) {
  if (std::ranges::count(endings, format_ending(path)) == 0)
    fail("the name {} must end in one of {}", quote(path), fmt::join(endings, ", "));
}

}  // namespace

void TextGenerator::set_option(std::string_view name, std::string_view value) {
  using Option = GeneratorOption;
  c_calls::require_same_option(context_.communicator(), name, value);
  name = trimmed(name);
  const std::string text(trimmed(value));
  switch (parse_choice<Option>("option", generator_option_names, name)) {
    case Option::process: processes_.push_back(text); break;
    case Option::script: script_ = text; break;
    case Option::model: overrides_.model.name = text; break;
    case Option::models: overrides_.model.folders.push_back(text); break;
    case Option::complex_mass: overrides_.model.complex_masses = c_calls::parse_switch(name, text); break;
    case Option::define: overrides_.model.definitions.push_back(text); break;
    case Option::card: overrides_.param_card = text; break;
    case Option::run_card: overrides_.run_card = text; break;
    case Option::set: overrides_.settings.push_back(text); break;
    case Option::madspin_card: overrides_.madspin_card = text; break;
    case Option::reweight_card: overrides_.reweight_card = text; break;
    case Option::pdf: options_.pdf = text; break;
    case Option::sqrt_s: options_.sqrt_s = positive_number(name, text); break;
    case Option::scale: options_.scale = positive_number(name, text); break;
    case Option::alpha_s: options_.alpha_s = positive_number(name, text); break;
    case Option::seed: options_.seed = whole_number(name, text); break;
    case Option::events: options_.events = whole_number(name, text); break;
    case Option::rtol: options_.relative_tolerance = positive_number(name, text); break;
    case Option::grid: grid_ = text; break;
    case Option::save_grid:
      if (!text.empty()) require_output_name(text, {".json"});
      saved_grid_ = text;
      options_.is_for_grid = !text.empty();
      break;
  }
  stream_.reset();
  integral_ = nullptr;
  generator_.reset();
}

events::ProductionCards TextGenerator::read_cards() const {
  if (processes_.empty() == script_.empty()) fail("a generator needs either the option process or the option script");
  events::CardOverrides overrides = overrides_;
  const Communicator& ranks = context_.communicator();
  if (!script_.empty()) return events::ProductionCards::of_script(ranks, script_, overrides, options_);
  if (overrides.model.name.empty()) overrides.model.name = ModelOptions().name;
  return events::ProductionCards::of_processes(ranks, processes_, overrides, options_);
}

EventGenerator& TextGenerator::generator() {
  if (generator_) return *generator_;
  const events::ProductionCards cards = read_cards();
  card_notices_ = cards.notices;
  generator_.emplace(context_, cards.process, cards.param_card, cards.options);
  try {
    if (!grid_.empty()) generator_->load_grid(grid_);
  } catch (...) {
    // Otherwise the next call would go on without the grid.
    generator_.reset();
    throw;
  }
  return *generator_;
}

const Integral& TextGenerator::integrate() {
  if (integral_ != nullptr) return *integral_;
  const Integral& integral = generator().integrate();
  if (!saved_grid_.empty()) generator_->save_grid(saved_grid_);
  integral_ = &integral;
  return integral;
}

const Event* TextGenerator::next_event() {
  if (!stream_) {
    generator().check_events();
    integrate();
    stream_.emplace(generator_->events());
    next_in_round_ = round_size_ = 0;
    has_ended_ = false;
  }
  while (next_in_round_ == round_size_) {
    has_ended_ = has_ended_ || !stream_->next();
    if (has_ended_) return nullptr;
    next_in_round_ = 0;
    round_size_ = stream_->size();
  }
  stream_->get(next_in_round_++, event_);
  return &event_;
}

void TextGenerator::write_events(const std::string& path) {
  c_calls::require_same_option(context_.communicator(), "path", path);
  require_output_name(path, {".lhe", ".lhef", ".h5", ".hdf5"});
  generator().check_events(path);
  integrate();
  stream_.reset();
  generator_->write_events(path);
}

std::vector<std::string> TextGenerator::warnings() const {
  if (!generator_) return {};
  std::vector<std::string> sentences = card_notices_;
  std::ranges::copy(integral_ != nullptr ? integral_->warnings : generator_->setup().notices,
                    std::back_inserter(sentences));
  return sentences;
}

}  // namespace kaon::detail
