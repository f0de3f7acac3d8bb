#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "kaon/events/integrator.hpp"
#include "kaon/events/pdf/parton_densities.hpp"
#include "kaon/events/setup/run_setup.hpp"
#include "kaon/events/unweighting/event_stream.hpp"
#include "kaon/events/weight_label.hpp"

namespace kaon {

/// What EventGenerator::write_events did. It is the same on all ranks.
struct WrittenEvents {
  /// The number of events in the file, and what their weights were like.
  StreamTotals totals;
  /// The slowest rank's time to format, compress and write. Beside a GPU, it is only what the GPU waited for.
  double write_seconds = 0;
  /// The integral's warnings, which the file's header has too.
  std::vector<std::string> warnings;
};

/// A leading-order cross section or partial width, and its unweighted events. Results depend on the input and the seed
/// alone, not on ranks or threads.
class EventGenerator {
 public:
  /// Finds the subprocesses, reads the PDF and builds the matrix elements. `process` is in MadGraph's syntax, and may
  /// have multiparticles, as in "p p > t t~ j". Several that are to add up stand between semicolons. The card is for
  /// the options' model, and may have `Auto` widths. `context` must outlive the generator. Collective.
  ///
  /// Throws Error for bad input, for cuts that no event can pass, and for an integral that diverges.
  EventGenerator(Context& context, std::string_view process, const ParamCard& card, GeneratorOptions options);
  EventGenerator(const EventGenerator&) = delete;
  EventGenerator& operator=(const EventGenerator&) = delete;
  ~EventGenerator();

  /// The run with all defaults resolved, such as its seed and the cuts in force.
  const RunSetup& setup() const;

  /// Integrates at the first call, and returns that result from then on. Collective.
  ///
  /// Throws Error if the integrand is zero everywhere, or beyond the range of double precision.
  const Integral& integrate(const GeneratorMonitor& monitor = {});

  /// Writes what adaptation and integration found, as JSON. It integrates first if that is still to do. Collective.
  void save_grid(const std::string& path);
  /// Takes such a file in place of integrating. Throws Error if it belongs to other cards, which the seed, the number
  /// of events and the further weights do not count among. Collective.
  void load_grid(const std::string& path);

  /// What Event::weights stand for: the variations of use_syst, and then the points of the reweight card.
  const std::vector<WeightLabel>& weight_labels() const;

  /// Throws Error if the process has a cross section but its events would be wrong, or the format of `path` cannot hold
  /// them. events() and write_events() refuse the same; this tells before the integration.
  void check_events(const std::string& path = "") const;

  /// The events that the options ask for, in memory. It integrates first if that is still to do. One stream may be read
  /// at a time, while this generator lives. Collective.
  EventStream events();

  /// Writes those events as a Les Houches file, which is compressed if `path` ends in .gz, and whose header records
  /// `command`; or as LHEH5 if it ends in .h5 or .hdf5. If `monitor` stops the run, the file has the events so far; if
  /// there are none yet, `path` is left as it was. Collective.
  ///
  /// Throws Error as integrate() does, and if the file cannot be written.
  WrittenEvents write_events(const std::string& path, std::string_view command = "",
                             const GeneratorMonitor& monitor = {});

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace kaon
