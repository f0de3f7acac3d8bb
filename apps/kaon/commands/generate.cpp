#include "command.hpp"
#include "generate_report.hpp"
#include "kaon/core/io/file_endings.hpp"
#include "kaon/core/run_files.hpp"
#include "kaon/events/output/lheh5_file.hpp"
#include "kaon/events/script/production_cards.hpp"
#include "model_flags.hpp"
#include "stop_request.hpp"

namespace kaon::detail::cli {
namespace {

template <class T>
std::optional<T> if_given(T value) {
  return value >= 0 ? std::optional(value) : std::nullopt;
}

/// What `generate` and `run` share: all but where the processes and the cards come from.
class EventCommand : public Command {
 public:
  void declare(Arguments& arguments) override {
    arguments.number("--sqrt-s", sqrt_s_, "The beams' energy in GeV (default: the run card's)");
    model_.declare(arguments);
    arguments.count("--seed", seed_, 0, INT64_MAX,
                    "The seed (default: the run card's, or 1; iseed = 0 draws a fresh one)");
    arguments.option("--pdf", "PATH", options_.pdf,
                     "For protons: an LHAPDF6 set's folder or name, or a member's .dat file");
    arguments.number("--scale", scale_, "A fixed scale in GeV (default: one from the event)");
    arguments.number("--alpha-s", alpha_s_,
                     "A fixed strong coupling (default: the PDF's, else the card's, run to the scale)");
    arguments.option("--run-card", "FILE", overrides_.run_card, "MadGraph's run card: beams, scales, seed and cuts");
    arguments.repeated(
        "--set", "KEY=VALUE", overrides_.settings,
        "One setting of the run card or one parameter, such as ptj=30 or 'mass 6=172.5'; may be repeated");
    arguments.option("--madspin-card", "FILE", overrides_.madspin_card,
                     "Decay the events' particles, with spin correlations");
    arguments.option("--reweight-card", "FILE", overrides_.reweight_card,
                     "Give the events weights for other parameters");
    arguments.option("--save-grid", "FILE", saved_grid_, "Keep what adaptation and integration find");
    arguments.option("--grid", "FILE", grid_, "Take such a file in place of adapting and integrating");
    arguments.flag("--dry-run", is_dry_, "Read and check everything, and list the subprocesses");
    arguments.count("--events", events_, 0, 1'000'000'000'000'000,
                    "How many to write (default: the run card's, or 10000)");
    arguments.option("-o,--output", "FILE", output_, "Write unweighted events as .lhe, .lhe.gz or .hdf5");
    arguments.number("--rtol", options_.relative_tolerance, "The relative error to reach on the cross section");
    command_line_ = arguments.command_line();
  }

  void plan(RunFiles& files) override {
    require_ending(output_, "events", {".lhe", ".lhef", ".h5", ".hdf5"});
    require_ending(saved_grid_, "a grid", {".json"});
    events::asks_for_lheh5(output_);
    files.will_read({grid_});
    files.will_write(output_);
    files.will_write(saved_grid_);
  }

  ExitStatus run(Context& context, Report& report) override {
    const Communicator& ranks = context.communicator();
    const Stopwatch preparing;
    events::ProductionCards cards = read_cards(ranks, overrides(), options());
    if (!makes_events()) cards.options.events = 0;
    for (const std::string& notice : cards.notices) report.warn(notice);
    EventGenerator generator(context, cards.process, cards.param_card, cards.options);
    if (!grid_.empty()) generator.load_grid(grid_);
    const RunSetup& setup = generator.setup();
    for (const std::string& notice : setup.notices) report.warn(notice);
    if (makes_events() || is_dry_) generator.check_events(output_);
    if (events_ > 0 && !makes_events() && !is_dry_) report.warn("--events has no effect without -o");
    report_setup(setup, report);
    report_weights(generator.weight_labels(), report);
    if (is_dry_) report_subprocesses(setup, report);
    report.print_warnings();
    report.set("seconds/prepare", context.wall_seconds(preparing));
    return is_dry_ ? done : generate(context, generator, report);
  }

 protected:
  virtual events::ProductionCards read_cards(const Communicator& ranks, const events::CardOverrides& overrides,
                                             const GeneratorOptions& options) const = 0;
  bool makes_events() const { return !output_.empty() || caller.take_event; }

  ModelFlags model_;
  bool is_dry_ = false;

 private:
  ExitStatus generate(Context& context, EventGenerator& generator, Report& report) const {
    const Communicator& ranks = context.communicator();
    const RunSetup& setup = generator.setup();
    // Until here there is nothing to report, so a signal ends the program at once.
    const StopRequest stop;
    Progress progress(ranks);
    const GeneratorMonitor monitor = [&](const GeneratorStatus& status) {
      show_status(setup, status, progress);
      return !stop.has_come() && !(caller.wants_stop && caller.wants_stop());
    };
    const Stopwatch integrating;
    const Integral& integral = generator.integrate(monitor);
    report.set("seconds/adapt", integral.adaptation_seconds);
    report.set("seconds/integrate", std::max(context.wall_seconds(integrating) - integral.adaptation_seconds, 0.0));
    report_integral(setup, integral, report);

    bool interrupted = integral.ending == Integral::Ending::interrupted;
    if (!saved_grid_.empty() && !interrupted) generator.save_grid(saved_grid_);
    if (!output_.empty()) {
      const Stopwatch unweighting;
      const WrittenEvents written = generator.write_events(output_, command_line_, monitor);
      report.set("seconds/unweight", context.wall_seconds(unweighting) - written.write_seconds);
      report.set("seconds/write", written.write_seconds);
      report_events(written.totals, output_, report);
      interrupted = written.totals.interrupted;
    }
    if (caller.take_event && !interrupted) {
      const Stopwatch unweighting;
      const StreamTotals totals = hand_over_events(generator, monitor);
      if (output_.empty()) {
        report.set("seconds/unweight", context.wall_seconds(unweighting));
        report_events(totals, "memory", report);
      }
      interrupted = totals.interrupted;
    }
    report.set("interrupted", interrupted);
    if (interrupted) report.warn("interrupted; the results are those so far");
    return interrupted || integral.ending != Integral::Ending::converged ? missed_tolerance : done;
  }

  StreamTotals hand_over_events(EventGenerator& generator, const GeneratorMonitor& monitor) const {
    EventStream stream = generator.events();
    for (Event event; stream.next(monitor);) {
      for (GlobalIndex index = 0; index < stream.size(); ++index) {
        stream.get(index, event);
        caller.take_event(event);
      }
    }
    return stream.totals();
  }

  GeneratorOptions options() const {
    GeneratorOptions options = options_;
    options.sqrt_s = if_given(sqrt_s_);
    options.scale = if_given(scale_);
    options.alpha_s = if_given(alpha_s_);
    options.seed = if_given(seed_);
    options.events = if_given(events_);
    options.is_for_grid = !saved_grid_.empty();
    return options;
  }

  events::CardOverrides overrides() const {
    events::CardOverrides overrides = overrides_;
    overrides.model = model_.options;
    overrides.param_card = model_.card_path;
    overrides.loaded_model = caller.model;
    return overrides;
  }

  events::CardOverrides overrides_;
  std::string grid_;
  std::string saved_grid_;
  std::string output_;
  std::string command_line_;
  GeneratorOptions options_;
  /// Negative if not given.
  double sqrt_s_ = -1;
  double scale_ = -1;
  double alpha_s_ = -1;
  std::int64_t seed_ = -1;
  std::int64_t events_ = -1;
};

class GenerateCommand final : public EventCommand {
 public:
  std::string name() const override { return "generate"; }
  std::string description() const override { return "Integrate a cross section or width, and write unweighted events"; }

  void declare(Arguments& arguments) override {
    arguments.repeated("PROCESS", "", processes_,
                       "In MadGraph's syntax and in quotes, such as \"p p > t t~ j\"; several add up");
    arguments.require("PROCESS");
    EventCommand::declare(arguments);
  }

 private:
  events::ProductionCards read_cards(const Communicator& ranks, const events::CardOverrides& overrides,
                                     const GeneratorOptions& options) const override {
    if (processes_[0].ends_with(".dat") || processes_[0].ends_with(".mg5"))
      fail("{} looks like a script, and not a process; give it to kaon run", processes_[0]);
    return events::ProductionCards::of_processes(ranks, processes_, overrides, options);
  }

  std::vector<std::string> processes_;
};

class RunCommand final : public EventCommand {
 public:
  std::string name() const override { return "run"; }
  std::string description() const override { return "Do the same for a MadGraph script, with the cards beside it"; }

  void declare(Arguments& arguments) override {
    arguments.positional("SCRIPT", script_, "A process card or script, such as NAME_proc_card.dat");
    model_.options.name.clear();
    EventCommand::declare(arguments);
  }

  ExitStatus run(Context& context, Report& report) override {
    const ExitStatus status = EventCommand::run(context, report);
    // MadGraph would have written them without being told where.
    if (!makes_events() && !is_dry_) report.line("Wrote no events; for those, add -o FILE.lhe.gz");
    return status;
  }

 private:
  events::ProductionCards read_cards(const Communicator& ranks, const events::CardOverrides& overrides,
                                     const GeneratorOptions& options) const override {
    return events::ProductionCards::of_script(ranks, script_, overrides, options);
  }

  std::string script_;
};

}  // namespace

std::unique_ptr<Command> make_generate_command() { return std::make_unique<GenerateCommand>(); }
std::unique_ptr<Command> make_run_command() { return std::make_unique<RunCommand>(); }

}  // namespace kaon::detail::cli
