#include "kaon/core/launch.hpp"

namespace kaon {

KernelTimer::KernelTimer(Context& context, const Device& instance, const Kernel& kernel, int calls)
    : context_(context), instance_(instance), kernel_(kernel), calls_(calls) {
  if (!context_.profile().times_kernels()) return;
  instance_.fence();
  stopwatch_ = {};
}

KernelTimer::~KernelTimer() {
  if (!context_.profile().times_kernels()) return;
  instance_.fence();
  context_.profile().add(kernel_.label, {Activity::kernel, calls_, stopwatch_.seconds(), calls_ * kernel_.bytes});
}

detail::Chunks detail::plan_chunks(Context& context, const Kernel& kernel, LocalIndex begin, LocalIndex end) {
  const Schedule schedule = context.schedules().for_kernel(kernel.label);
  // A GPU's vector lanes are just more threads to a flat loop; a CPU's belong to the compiler.
  const int threads = on_gpu ? schedule.team.value_or(256) * schedule.vector.value_or(1) : schedule.team.value_or(1);
  // A GPU's chunks grow with the loop, since each adds a step to a reduction, but stay numerous enough to fill it.
  const int chunk = on_gpu ? threads * std::clamp((end - begin) / threads / 8192 / kernel.item_weight, 1, 8)
                           : std::max(1, 2048 / kernel.item_weight);
  return {begin, end, schedule.chunk.value_or(chunk), threads};
}

}  // namespace kaon
