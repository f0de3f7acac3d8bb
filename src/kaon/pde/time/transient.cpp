#include "kaon/pde/time/transient.hpp"

namespace kaon::detail {

Vector freedom_of(Context& context, const ElementSystem& system) {
  Vector freedom("kaon::time::freedom", system.solution().partition());
  double* out = freedom.data();
  const char* is_fixed = system.is_fixed().data();
  for_each(
      context, {"kaon::time::freedom"}, freedom.local_size(),
      KOKKOS_LAMBDA(LocalIndex unknown) { out[unknown] = is_fixed[unknown] != 0 ? 0 : 1; });
  return freedom;
}

Vector freedom_of(Context& context, GridSystem& system) {
  Vector freedom = make_vector(context, "kaon::time::freedom", system.grid().partition());
  system.assign_on(
      system.free_points(), freedom, KOKKOS_LAMBDA(const Place&) { return 1.0; });
  return freedom;
}

}  // namespace kaon::detail
