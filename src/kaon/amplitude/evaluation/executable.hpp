#pragma once

#include "kaon/amplitude/matrix_element.hpp"
#include "kaon/amplitude/optimiser/program.hpp"

namespace kaon::detail::amplitude {

inline constexpr const char* evaluate_label = "kaon::amplitude::evaluate";

/// The options that suit this back end and the user's schedule.
TableOptions table_options(Context& context, const Process& process, bool details, TChannelWidths widths,
                           const PeakResolution& resolution = {});

/// Arrays in device memory; see EventBatch.
struct EventArrays {
  LocalIndex events = 0;
  const double* momenta = nullptr;
  const double* alpha_s = nullptr;
  double* values = nullptr;
  double* details = nullptr;
  std::size_t detail_stride = 0;
};

/// The distance between the rows of an array of details. It is an odd number of whole blocks, so that
/// an event's details do not all compete for one set of a cache.
inline std::size_t detail_stride_for(LocalIndex events) {
  return std::size_t{events_in_block} * (divide_up(events, events_in_block) | 1);
}

/// The working memory of all teams. Executables that never run at the same time may share one, which grows to the
/// largest.
using Slab = std::shared_ptr<DeviceView<char>>;
inline Slab new_slab() { return std::make_shared<DeviceView<char>>(); }

/// A table on the device, with the memory to run it in double or single precision.
template <class Scalar>
class Executable {
 public:
  Executable(Context& context, const Process& process, const Table& table, Slab slab = new_slab());

  /// What one event costs.
  const ProgramSummary& summary() const { return summary_; }

  /// Queues the evaluation. `alpha_s` and `details` may be empty; see EventBatch.
  void run(const Momenta& momenta, const DeviceView<const double>& alpha_s, const DeviceView<double>& values,
           const DeviceView<double>& details = {}, std::size_t detail_stride = 0) const;
  void run(const EventArrays& arrays) const;

  /// How many events the device works on at a time.
  int events_at_once() const;

 private:
  void choose_teams(const Table& table);
  void place_memory(const Process& process);

  Context& context_;
  int legs_;
  int incoming_;
  double model_alpha_s_;
  int lowest_qcd_;
  bool scales_with_alpha_s_;
  ProgramSummary summary_;

  int packs_in_team_ = 1;
  int workers_ = 1;
  int teams_ = 1;
  bool in_scratch_ = false;

  int levels_ = 0;
  std::uint32_t totals_ = 0;
  std::size_t group_bytes_ = 0;
  DeviceView<Instruction<Scalar>> code_;
  DeviceView<std::uint32_t> first_instruction_;
  DeviceView<std::uint32_t> orbits_;
  DeviceView<double> poles_;
  DeviceView<Scalar> colour_factors_;
  /// Unused if the working memory fits in scratch memory.
  Slab slab_;
};

extern template class Executable<double>;
extern template class Executable<float>;

}  // namespace kaon::detail::amplitude
