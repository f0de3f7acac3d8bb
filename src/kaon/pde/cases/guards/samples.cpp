#include "kaon/pde/cases/guards/samples.hpp"

namespace kaon::detail {

DomainSamples::DomainSamples(const CaseRun& run, bool one_is_enough) {
  if (run.mesh) {
    mesh = *run.mesh;
    count = run.mesh->cells();
  } else {
    const Box& box = run.problem.grid.value();
    for (int axis = 0; axis < 3; ++axis) {
      points[axis] = box.points[axis];
      origin[axis] = box.origin[axis];
      spacing[axis] = axis < box.dimension() ? box.spacing(axis) : 0;
    }
    share_out_points(run.context.communicator());
  }
  if (one_is_enough) count = std::min(count, 1);
}

DomainSamples::DomainSamples(const CaseRun& run, const DeviceView<LocalIndex>& face_list)
    : count(static_cast<LocalIndex>(face_list.size())), mesh(run.mesh.value()), faces(face_list.data()) {}

DomainSamples DomainSamples::on_side(const CaseRun& run, int side) {
  DomainSamples samples(run, false);
  const int axis = side / 2;
  samples.origin[axis] += side % 2 * run.problem.grid->size[axis];
  samples.points[axis] = 1;
  samples.spacing[axis] = 0;
  samples.share_out_points(run.context.communicator());
  return samples;
}

void DomainSamples::share_out_points(const Communicator& ranks) {
  const IndexRange share = even_share(GlobalIndex{points[0]} * points[1] * points[2], ranks.rank(), ranks.size());
  first = share.begin;
  count = static_cast<LocalIndex>(share.size());
}

LeastSample search_all_ranks(Context& context, LocalIndex items, const LeastSearch& search) {
  const Kernel kernel{"kaon::case::check", 0, 16};
  LeastSample least;
  if (const LocalIndex item = search(kernel, 0, items, nullptr); item < items) {
    // A sample holds only doubles, and a view of its own type would be slow to compile.
    const auto found = allocate<DeviceView<double>>(kernel.label, sizeof(LeastSample) / sizeof(double));
    search(kernel, item, 1, reinterpret_cast<LeastSample*>(found.data()));
    copy_to_host(context, HostView<double>(reinterpret_cast<double*>(&least), found.size()), found);
  }
  const Communicator& ranks = context.communicator();
  const double overall = ranks.min(least.value);
  ranks.broadcast(least, ranks.min(least.value == overall ? ranks.rank() : ranks.size()));
  return least;
}

}  // namespace kaon::detail
