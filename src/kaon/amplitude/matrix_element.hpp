#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "kaon/amplitude/model/process.hpp"
#include "kaon/amplitude/momenta.hpp"
#include "kaon/amplitude/width_options.hpp"

namespace kaon {

/// The arithmetic in which a MatrixElement works.
enum class Precision {
  /// Everything in double precision.
  double_precision,
  /// Momenta and denominators in double, the rest in single; an event that cancels too badly is redone in double.
  mixed,
};

/// Reads "double" or "mixed", and throws Error for anything else.
Precision parse_precision(std::string_view name);
/// The name that parse_precision() reads.
std::string_view name_of(Precision precision);

/// The size of a compiled process, and what one event costs.
struct ProgramSummary {
  /// Intermediate results that are stored: external states, propagators, currents and shared sums.
  std::int64_t currents = 0;
  /// The length of the program.
  std::int64_t instructions = 0;
  /// Arithmetic operations, of which a multiply-add is one.
  double arithmetic = 0;
  /// Working memory.
  double bytes = 0;
};

/// What `kaon me --describe` shows.
struct MatrixElementSummary {
  /// The independent partial amplitudes of one helicity combination.
  int colour_orderings = 0;
  /// The helicity combinations that do not vanish by chirality.
  int helicities = 0;
  /// Half of those where flipping all helicities leaves the value unchanged, and otherwise all of them.
  int computed_helicities = 0;
  /// In mixed precision, that of the program in single precision.
  ProgramSummary program;
};

/// A process's squared amplitude at tree level, in GeV^(8 - 2 legs).
///
/// It is summed over helicities and colours, averaged over the initial ones, and divided by the permutations of
/// identical outgoing particles. Nothing here communicates; each rank evaluates its own events. Copies share their
/// working memory, so only one of them may evaluate at a time.
class MatrixElement {
 public:
  /// Compiles the process, which takes far longer than a small batch of events, so keep the object. The context must
  /// outlive it, but the process need not. Throws Error if the process has no diagram or is too large.
  MatrixElement(Context& context, const Process& process, Precision precision = Precision::double_precision,
                TChannelWidths widths = TChannelWidths::kept, const PeakResolution& resolution = {});

  /// The same for several processes, each with its precision. They are compiled on all host threads, and share their
  /// working memory.
  static std::vector<MatrixElement> of_each(Context& context, std::span<const Process* const> processes,
                                            std::span<const Precision> precisions,
                                            TChannelWidths widths = TChannelWidths::kept,
                                            const PeakResolution& resolution = {});

  /// A copy that works in double precision throughout. Nothing is compiled for it.
  MatrixElement in_double_precision() const;

  /// The size of the compiled process.
  const MatrixElementSummary& summary() const;

  /// Queues the evaluation on the context's device, with a value for each event going to `values`.
  ///
  /// `alpha_s` has each event's strong coupling, or is empty for the model's. Returns how many events were redone in
  /// double, which is zero unless the precision is mixed. Throws Error if the momenta have another number of legs than
  /// the process, or if an array is too short.
  LocalIndex evaluate(const Momenta& momenta, const DeviceView<double>& values,
                      const DeviceView<const double>& alpha_s = {}) const;

 private:
  struct Programs;

  explicit MatrixElement(std::shared_ptr<Programs> programs) : programs_(std::move(programs)) {}

  std::shared_ptr<Programs> programs_;
  bool keeps_to_double_ = false;
};

}  // namespace kaon
