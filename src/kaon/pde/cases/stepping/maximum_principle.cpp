#include "kaon/pde/cases/stepping/maximum_principle.hpp"

#include "kaon/pde/cases/equations/loads.hpp"

namespace kaon::detail {
namespace {

void clamp_entries(Context& context, const Vector& u, double low, double high) {
  double* values = u.owned_to_write().data();
  for_each(
      context, {"kaon::case::cut_overshoots"}, u.local_size(),
      KOKKOS_LAMBDA(LocalIndex node) { values[node] = math::min(math::max(values[node], low), high); });
}

/// Bounds on a formula at time 0, which are closer for the box's parts than for the whole.
Interval range_in_box(const Expression& formula, const Enclosure (&box)[3], int dimension) {
  constexpr int parts = 16;
  Interval range;
  for (int part = 0; part < std::pow(parts, dimension); ++part) {
    Enclosure within[3] = {box[0], box[1], box[2]};
    for (int axis = 0, rest = part; axis < dimension; ++axis, rest /= parts) {
      const double width = (box[axis].high - box[axis].low) / parts;
      within[axis] = {box[axis].low + rest % parts * width, box[axis].low + (rest % parts + 1) * width};
    }
    const Enclosure values = enclose(formula, within, {}, {});
    range = range.joined({values.low, values.high});
  }
  return range;
}

}  // namespace

MaximumPrinciple::MaximumPrinciple(const CaseRun& run, const Vector& u)
    : run_(run), u_(u), fluxes_(sums_by_label(run, {BoundaryCondition::neumann, BoundaryCondition::exchange})) {
  const Case& problem = run.problem;
  const std::vector<Interval> of_mesh =
      run.mesh ? ranges_of(run.context, run.mesh->vertices.coordinates, 3) : std::vector<Interval>();
  for (int axis = 0; axis < 3; ++axis) {
    if (run.mesh) {
      // Curved cells bulge beyond their vertices.
      const double margin = run.mesh->is_curved ? 0.1 * of_mesh[axis].length() : 0;
      box_[axis] = {of_mesh[axis].low - margin, of_mesh[axis].high + margin};
    } else {
      const double origin = problem.grid.value().origin[axis];
      box_[axis] = {origin, origin + (axis < problem.dimension ? problem.grid.value().size[axis] : 0)};
    }
  }
  for (const BoundaryCondition& condition : problem.boundaries) {
    if (condition.kind == BoundaryCondition::dirichlet && uses_time(condition.values))
      fixed_values_.push_back(condition.values[0]);
  }
  initial_ = range_in_box(problem.initial.empty() ? 0 : problem.initial[0], box_, problem.dimension);
}

Enclosure MaximumPrinciple::enclose(const Expression& formula, const Interval& u) const {
  return detail::enclose(formula, box_, last_step_, {u.low, u.high});
}

bool MaximumPrinciple::can_pass(double level, double sign) const {
  const auto furthest = [&](const Expression& formula, double direction) {
    const Enclosure values = enclose(formula, {level, level});
    return direction > 0 ? values.high : -values.low;
  };
  const auto drives = [&](const Material& material) {
    return !(furthest(material.source[0], sign) + furthest(material.reaction, -sign) <= 0);
  };
  return std::ranges::any_of(run_.problem.materials, drives) ||
         std::ranges::any_of(fluxes_, [&](const Expression& flux) { return !(furthest(flux, sign) <= 0); }) ||
         std::ranges::any_of(fixed_values_,
                             [&](const Expression& value) { return !(furthest(value, sign) <= sign * level); });
}

double MaximumPrinciple::moved(double bound, double extreme, double sign) const {
  if (sign * (extreme - bound) <= 0 || !can_pass(bound, sign)) return bound;
  if (can_pass(extreme, sign)) return extreme;
  // A level between the two holds, such as that of the surroundings.
  for (int halving = 0; halving < 53; ++halving) {
    const double middle = 0.5 * (bound + extreme);
    (can_pass(middle, sign) ? bound : extreme) = middle;
  }
  return extreme;
}

Interval MaximumPrinciple::follow(double time) {
  const Interval range = ranges_of(run_.context, u_.owned(), 1)[0];
  last_step_ = {time == 0 ? 0 : last_step_.high, time};
  bounds_ = time == 0 ? initial_.joined(range)
                      : Interval{moved(bounds_.low, range.low, -1), moved(bounds_.high, range.high, 1)};
  overshoots_ = range.low < bounds_.low || range.high > bounds_.high;
  return {std::clamp(range.low, bounds_.low, bounds_.high), std::clamp(range.high, bounds_.low, bounds_.high)};
}

void MaximumPrinciple::cut_overshoots() const {
  if (overshoots_) clamp_entries(run_.context, u_, bounds_.low, bounds_.high);
}

void MaximumPrinciple::without_overshoots(const std::function<void()>& look) const {
  if (!overshoots_) return look();
  const Vector uncut("kaon::case::uncut", u_.partition());
  assign(run_.context, uncut, u_);
  cut_overshoots();
  look();
  assign(run_.context, u_, uncut);
}

}  // namespace kaon::detail
