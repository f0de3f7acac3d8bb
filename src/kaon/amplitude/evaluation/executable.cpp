#include "kaon/amplitude/evaluation/executable.hpp"

#include <bit>

#include "kaon/amplitude/machine/launch_layouts.hpp"
#include "kaon/core/launch.hpp"

namespace kaon::detail::amplitude {
namespace {

/// With more scratch memory for each thread, too few teams fit on a multiprocessor, and global memory is faster.
constexpr std::size_t most_scratch_for_thread = 560;

using GpuPolicy = Kokkos::TeamPolicy<Device, Kokkos::LaunchBounds<most_team_threads, 1>>;

template <class Scalar>
std::vector<Instruction<Scalar>> rounded(const std::vector<Instruction<double>>& code) {
  std::vector<Instruction<Scalar>> result(code.size());
  for (std::size_t index = 0; index < code.size(); ++index) {
    result[index].op = code[index].op;
    result[index].value = static_cast<Scalar>(code[index].value);
    std::copy_n(code[index].arg, argument_count, result[index].arg);
  }
  return result;
}

}  // namespace

TableOptions table_options(Context& context, const Process& process, bool details, TChannelWidths widths,
                           const PeakResolution& resolution) {
  TableOptions options{
      .details = details, .t_channel_widths = widths, .resolution = resolution, .memory_limit = context.host_bytes()};
  const Schedule schedule = context.schedules().for_kernel(evaluate_label);
  if constexpr (on_gpu) {
    // For four legs or fewer, up to eight or more. Short chunks need less memory, but leave workers idle at barriers.
    constexpr int chunks[] = {16, 96, 384, 960, 2880};
    constexpr int colour_repeats[] = {4, 1, 2, 4, 4};
    const int size = std::clamp(process.legs() - 4, 0, 4);
    options.amplitudes_in_chunk = chunks[size];
    options.colour_repeats = colour_repeats[size];
    options.amplitudes_in_rotation = 8 * colour_repeats[size];
    options.rotate_in_parts = false;
    options.use_relations = process.legs() >= 7;
    options.overlap_chunks = schedule.overlap;
  }
  options.amplitudes_in_chunk = schedule.chunk.value_or(options.amplitudes_in_chunk);
  return options;
}

template <class Scalar>
Executable<Scalar>::Executable(Context& context, const Process& process, const Table& table, Slab slab)
    : context_(context),
      legs_(process.legs()),
      incoming_(process.incoming()),
      model_alpha_s_(process.model().alpha_s),
      lowest_qcd_(table.lowest_qcd),
      scales_with_alpha_s_(table.scales_with_alpha_s),
      slab_(std::move(slab)) {
  if (table.details > 0 && !computes_details<Scalar>) fail("helicity and colour weights need double precision");
  choose_teams(table);
  const Program program =
      assemble(table, {.pair_bytes = pair_bytes,
                       .workers = workers_,
                       .workers_in_step = on_gpu ? std::max(1, backend::warp_threads / packs_in_team_) : 1,
                       .magnitudes = std::is_same_v<Scalar, float>});
  summary_ = {program.currents, std::ssize(program.code), program.arithmetic,
              2.0 * sizeof(Scalar) * program.memory_pairs};
  levels_ = program.levels;
  totals_ = program.totals;
  group_bytes_ = std::size_t{pair_bytes} * program.memory_pairs;
  place_memory(process);
  code_ = upload(context, "kaon::amplitude::code", rounded<Scalar>(program.code));
  first_instruction_ = upload(context, "kaon::amplitude::first_instruction", program.first_instruction);
  orbits_ = upload(context, "kaon::amplitude::orbits", program.orbits);
  poles_ = upload(context, "kaon::amplitude::poles", table.poles);
  colour_factors_ = upload(context, "kaon::amplitude::colour_factors",
                           std::vector<Scalar>(table.colour_factors.begin(), table.colour_factors.end()));
}

template <class Scalar>
void Executable<Scalar>::choose_teams(const Table& table) {
  if (!on_gpu) return;
  const Schedule schedule = context_.schedules().for_kernel(evaluate_label);
  const std::size_t steps = table.steps.size();
  // General vertices make many short steps of many shapes, on which the workers within a warp would part ways.
  double arithmetic = 0;
  for (const Step& step : table.steps) arithmetic += arithmetic_of(step);
  const int packs_for_many_steps = steps < 10'000 && arithmetic < 20.0 * static_cast<double>(steps) ? 32 : 8;
  // Whole groups of events and whole warps, within the limit on threads.
  packs_in_team_ = static_cast<int>(std::bit_ceil<unsigned>(std::clamp(
      schedule.vector.value_or(steps < 3000 ? 16 : packs_for_many_steps), packs_in_group, most_team_threads)));
  const int step = std::max(1, backend::warp_threads / packs_in_team_);
  const int wanted = schedule.team.value_or(steps < 200 ? 4 : steps < 500 ? 8 : steps < 3000 ? 32 : 64);
  workers_ = std::min(divide_up(wanted, step) * step, most_team_threads / packs_in_team_);
}

template <class Scalar>
void Executable<Scalar>::place_memory(const Process& process) {
  const int threads = packs_in_team_ * workers_;
  const std::size_t team_bytes = packs_in_team_ / packs_in_group * group_bytes_;
  teams_ = backend::processors(context_.device()) * (on_gpu ? most_team_threads / threads : 1);
  in_scratch_ = on_gpu && team_bytes + 16 <= static_cast<std::size_t>(GpuPolicy::scratch_size_max(0)) &&
                team_bytes <= most_scratch_for_thread * threads;
  if (in_scratch_) {
    teams_ *= 16;
    return;
  }
  const auto bytes = static_cast<double>(team_bytes);
  context_.require_memory(fmt::format("the process '{}'", process.name()), 0, 2 * bytes);
  teams_ = static_cast<int>(std::min<double>(teams_, context_.device_bytes() / 2 / bytes));
  if (slab_->size() >= teams_ * team_bytes) return;
  *slab_ = {};
  // Whole huge pages keep a CPU's working set from colliding with itself in a physically indexed cache.
  const auto room = allocate<DeviceView<char>>("kaon::amplitude::slab", teams_ * team_bytes + 2 * huge_page_bytes);
  *slab_ = part_of(room, huge_page_bytes - reinterpret_cast<std::uintptr_t>(room.data()) % huge_page_bytes,
                   teams_ * team_bytes);
}

template <class Scalar>
void Executable<Scalar>::run(const Momenta& momenta, const DeviceView<const double>& alpha_s,
                             const DeviceView<double>& values, const DeviceView<double>& details,
                             std::size_t detail_stride) const {
  const auto events = static_cast<std::size_t>(momenta.events());
  if (momenta.legs() != legs_) fail("the process has {} particles, but the momenta are for {}", legs_, momenta.legs());
  if (values.size() < events || (alpha_s.size() > 0 && alpha_s.size() < events)) {
    fail("{} events need room for as many values, and as many couplings if any are given", events);
  }
  if (events == 0) return;
  run({momenta.events(), &momenta(0, 0, 0), alpha_s.size() > 0 ? alpha_s.data() : nullptr, values.data(),
       details.data(), detail_stride});
}

template <class Scalar>
int Executable<Scalar>::events_at_once() const {
  return teams_ * packs_in_team_ * events_in_pack<Scalar>;
}

template <class Scalar>
void Executable<Scalar>::run(const EventArrays& arrays) const {
  if (arrays.alpha_s != nullptr) require_scaling_with_alpha_s(scales_with_alpha_s_);
  const DeviceProgram<Scalar> program{code_.data(), first_instruction_.data(),
                                      levels_,      totals_,
                                      group_bytes_, {incoming_, poles_.data(), colour_factors_.data(), orbits_.data()}};
  const EventBatch batch{arrays.momenta, arrays.events, legs_,          arrays.alpha_s,      model_alpha_s_,
                         lowest_qcd_,    arrays.values, arrays.details, arrays.detail_stride};
  const KernelTimer timer(context_, context_.device(), {evaluate_label, (32.0 * legs_ + 8) * arrays.events});
  if constexpr (on_gpu) {
    GpuPolicy policy(context_.device(),
                     std::min(teams_, divide_up(batch.events, packs_in_team_ * events_in_pack<Scalar>)),
                     packs_in_team_ * workers_);
    if (in_scratch_) {
      policy.set_scratch_size(0, Kokkos::PerTeam(packs_in_team_ / packs_in_group * group_bytes_ + 16));
      Kokkos::parallel_for(evaluate_label, policy,
                           TeamLayout<Scalar, true>{program, batch, nullptr, packs_in_team_, workers_});
    } else {
      Kokkos::parallel_for(evaluate_label, policy,
                           TeamLayout<Scalar, false>{program, batch, slab_->data(), packs_in_team_, workers_});
    }
  } else {
    std::atomic<GlobalIndex> unclaimed = 0;
    Kokkos::parallel_for(evaluate_label, Kokkos::TeamPolicy<Device>(context_.device(), teams_, 1),
                         ThreadLayout<Scalar>{program, batch, slab_->data(), &unclaimed});
    context_.device().fence();
  }
}

template class Executable<double>;
template class Executable<float>;

}  // namespace kaon::detail::amplitude
