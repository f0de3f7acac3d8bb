#include "kaon/pde/element/mesh_function.hpp"

namespace kaon {

double integral_of(Context& context, const MeshFunction& function, int component) {
  const auto chosen = KOKKOS_LAMBDA(const Place&, int other, double value) { return other == component ? value : 0; };
  return integrate(context, function, function.mesh.is_curved ? 5 : function.order, chosen);
}

}  // namespace kaon
