#pragma once

#include "kaon/pde/cases/equations/diffusivity_tensor.hpp"
#include "kaon/pde/cases/equations/lame.hpp"
#include "kaon/pde/element/mesh_function.hpp"

namespace kaon::detail {

/// The flux of a solution within one cell: the stress in the order of symmetric_entry(), or the three entries of k grad
/// u. Construction is collective.
class CellFlux {
 public:
  static constexpr int most_entries = 6;

  CellFlux(CaseRun& run, const MeshFunction& function)
      : u_(run.context, function),
        is_solid_(run.problem.equation == Equation::elasticity),
        is_plane_stress_(run.problem.is_plane_stress),
        lame_(is_solid_ ? LameParameters(run) : LameParameters()),
        diffusivity_(run.coefficient(&Material::diffusivity)),
        tensor_(run) {}

  KAON_INLINE int entries() const { return is_solid_ ? most_entries : 3; }
  KAON_INLINE const FunctionPointers& solution() const { return u_; }

  /// At a point of the table, to which the map has been moved.
  KAON_INLINE void evaluate(const BasisAtPoints& basis, const AnyCellMap& map, LocalIndex cell, int point,
                            double (&flux)[most_entries]) const {
    ValueAt<double, double, 1> at{};
    map.locate(basis.point(point), at);
    double gradient[3][3] = {};
    for (int c = 0; c < u_.components; ++c) u_.gradient(basis, map, cell, point, c, gradient[c]);
    if (is_solid_) return hookes_law(at, gradient, flux);
    at.u[0] = u_.at(basis, cell, point, 0);
    const double scalar = diffusivity_.of_unknown(at);
    double vector[3] = {scalar * gradient[0][0], scalar * gradient[0][1], scalar * gradient[0][2]};
    tensor_.add_flux(at, gradient[0], vector);
    for (int axis = 0; axis < 3; ++axis) flux[axis] = vector[axis];
  }

  KAON_INLINE double diffusivity(const ValueAt<double, double, 1>& at, const double (&direction)[3]) const {
    return diffusivity_.of_unknown(at) + tensor_.along(at, direction);
  }

  /// One component of what enters through a surface with this outward normal.
  KAON_INLINE double through(const double (&flux)[most_entries], const double (&normal)[3], int component) const {
    double sum = 0;
    for (int axis = 0; axis < 3; ++axis)
      sum += flux[is_solid_ ? symmetric_entry(component, axis) : axis] * normal[axis];
    return sum;
  }

 private:
  KAON_INLINE void hookes_law(const Place& at, const double (&gradient)[3][3], double (&stress)[most_entries]) const {
    const double pressure = lame_.lambda(at) * (gradient[0][0] + gradient[1][1] + gradient[2][2]);
    const double shear = lame_.mu(at);
    KAON_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      const int next = (axis + 1) % 3;
      stress[axis] = 2 * shear * gradient[axis][axis] + pressure;
      stress[symmetric_entry(axis, next)] = shear * (gradient[axis][next] + gradient[next][axis]);
    }
    if (is_plane_stress_) stress[2] = 0;
  }

  FunctionPointers u_;
  bool is_solid_;
  bool is_plane_stress_;
  LameParameters lame_;
  Formula diffusivity_;
  DiffusivityTensor tensor_;
};

}  // namespace kaon::detail
