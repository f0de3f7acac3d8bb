#include "kaon/core/launch/chunked_loops.hpp"

#include <bit>

namespace kaon::detail {

Chunks plan_chunks(Context& context, const Kernel& kernel, LocalIndex begin, LocalIndex end) {
  const Schedule schedule = context.schedules().for_kernel(kernel.label);
  // A GPU's vector lanes are just more threads to a flat loop; a CPU's belong to the compiler.
  // A short loop takes smaller teams, so that they spread over the multiprocessors.
  const int usual_team = std::clamp<int>(std::bit_ceil<unsigned>((end - begin) / 256), backend::warp_threads, 256);
  const int threads =
      on_gpu ? schedule.team.value_or(usual_team) * schedule.vector.value_or(1) : schedule.team.value_or(1);
  // A GPU's chunks grow with the loop, since each adds a step to a reduction, but stay numerous enough to fill it.
  const int chunk = on_gpu ? threads * std::clamp((end - begin) / threads / 8192 / kernel.item_weight, 1, 8)
                           : std::max(1, 2048 / kernel.item_weight);
  return {begin, end, schedule.chunk.value_or(chunk), threads};
}

}  // namespace kaon::detail
