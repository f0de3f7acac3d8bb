#include "kaon/pde/dg/fronts.hpp"

namespace kaon::detail {
namespace {

constexpr const char* fronts_label = "kaon::dg::fronts";

/// The boundary's data are sampled this often before the run, so that a wave's first trace is not taken for all of it.
constexpr int boundary_previews = 16;
/// Shares of a component's scale.
constexpr double least_front = 0.01;
constexpr double room_in_bounds = 0.004;

DeviceView<LocalIndex> list_exterior_faces(Context& context, const DgPointers& dg, LocalIndex cells) {
  return select_items(
      context, {fronts_label}, cells * dg.mesh.corners,
      KOKKOS_LAMBDA(LocalIndex face) { return dg.outer_nodes[std::ptrdiff_t{face} * dg.nodes_on_face] < 0; });
}

bool has_front(Context& context, const StateView& state, LocalIndex cells, int order, double extent, Interval bounds) {
  const auto count_fronts = KOKKOS_LAMBDA(LocalIndex cell, Sums<1> & fronts) {
    for (int index = 0; index < state.bounded_components(); ++index) {
      const int component = state.bounded_component(index);
      const CellRange range = state(cell, component);
      if (range.low < bounds.low || range.high > bounds.high) {
        const double mean = state.dg.mean(state.u, cell, state.components, component);
        if (mean < bounds.low || mean > bounds.high) fronts[0] += 1;
      }
      if (range.jump <= least_front * state.scales[component] || range.jump <= 0.2 * (range.high - range.low)) continue;
      const AnyCellMap map(state.dg.mesh, &cell);
      double size = 0;
      for (int entry = 0; entry < 3 * (state.dg.mesh.corners - 1); ++entry)
        size = math::max(size, std::abs(map.edges[entry / 3][entry % 3]));
      if (range.jump > math::min(0.5, 2 * std::pow(size / extent, 0.5 * (order + 1))) * state.scales[component])
        fronts[0] += 1;
    }
  };
  return context.communicator().any(sum_each<1>(context, {fronts_label, 0, 32}, cells, count_fronts)[0] > 0);
}

}  // namespace

FrontDetector::FrontDetector(Context& context, DgSystem& system, double end, ScalarBounds bounds)
    : context_(context),
      system_(system),
      bounds_(bounds),
      exterior_faces_(list_exterior_faces(context, system.pointers(), system.function().mesh.cells())),
      has_exterior_(context.communicator().any(exterior_faces_.size() > 0)),
      outside_(std::string(fronts_label),
               exterior_faces_.size() * system.pointers().nodes_on_face * system.function().components),
      data_ranges_(ranges_of(context, system.solution().owned(), system.function().components)) {
  for (const Interval& along : ranges_of(context, system.function().mesh.vertices.coordinates, 3))
    extent_ = std::max(extent_, along.high - along.low);
  for (int preview = 0; preview <= boundary_previews; ++preview)
    include_outside(system.solution(), end * preview / boundary_previews);
  update_scales(data_ranges_);
}

void FrontDetector::include_outside(const Vector& u, double time) {
  if (!has_exterior_) return;
  system_.find_outside(u, time, exterior_faces_, outside_);
  const std::vector<Interval> ranges = ranges_of(context_, outside_, system_.function().components);
  for (std::size_t c = 0; c < ranges.size(); ++c) data_ranges_[c] = data_ranges_[c].joined(ranges[c]);
}

void FrontDetector::update_scales(const std::vector<Interval>& ranges) {
  std::vector<double> scales;
  scales.reserve(ranges.size());
  for (const Interval& range : ranges) scales.push_back(range.scale());
  if (system_.is_gas()) {
    // A wave in any one variable becomes as strong a wave in the others.
    const double density = ranges.front().high;
    const double energy = ranges.back().high;
    const double momentum = *std::max_element(scales.begin() + 1, scales.end() - 1);
    const double strength =
        std::max({scales.front() / density, scales.back() / energy, momentum / std::sqrt(density * energy)});
    scales.front() = strength * density;
    scales.back() = strength * energy;
  }
  scales_ = upload(context_, fronts_label, scales);
}

StateView FrontDetector::view(const Vector& u, double time) {
  update_ghosts(context_, u);
  system_.find_outside(u, time, exterior_faces_, outside_);
  return {system_.pointers(),
          system_.function().components,
          system_.is_gas(),
          exterior_faces_.data(),
          static_cast<LocalIndex>(exterior_faces_.size()),
          outside_.data(),
          scales_.data(),
          u.data()};
}

bool FrontDetector::sees_front(const Vector& u, double time) {
  const MeshFunction& function = system_.function();
  const auto look = [&] {
    return has_front(context_, view(u, time), function.mesh.cells(), function.order, extent_, bounds());
  };
  if (!look()) return false;
  // The flow may have grown since its scales were taken.
  include_outside(u, time);
  std::vector<Interval> ranges = ranges_of(context_, u.owned(), function.components);
  for (std::size_t c = 0; c < ranges.size(); ++c) ranges[c] = ranges[c].joined(data_ranges_[c]);
  update_scales(ranges);
  return look();
}

Interval FrontDetector::bounds() const {
  const Interval& data = data_ranges_[0];
  const double room = room_in_bounds * data.scale();
  if (bounds_ == ScalarBounds::range) return {data.low - room, data.high + room};
  const bool keeps_sign = bounds_ == ScalarBounds::sign;
  return {keeps_sign && data.low >= 0 ? -room : -HUGE_VAL, keeps_sign && data.high <= 0 ? room : HUGE_VAL};
}

}  // namespace kaon::detail
