#include "kaon/solve/automatic/attempt.hpp"

#include <fmt/core.h>

namespace kaon::detail {

std::string Attempt::name() const {
  using Multigrid = PreconditionerSpec::Multigrid;
  std::string text;
  switch (preconditioner.kind) {
    case Preconditioner::none: text = "no preconditioner"; break;
    case Preconditioner::jacobi: text = "Jacobi"; break;
    case Preconditioner::direct: text = "a direct solve"; break;
    case Preconditioner::chebyshev: text = "a Chebyshev polynomial"; break;
    case Preconditioner::block: text = "a block preconditioner"; break;
    case Preconditioner::maxwell: text = "auxiliary spaces for edge elements"; break;
    case Preconditioner::user: text = "the user's preconditioner"; break;
    case Preconditioner::ilu:
      text = fmt::format("incomplete {}({})", preconditioner.definite ? "Cholesky" : "LU", preconditioner.fill);
      break;
    default:
      text = preconditioner.multigrid == Multigrid::general            ? "multigrid smoothed by incomplete LU"
             : preconditioner.multigrid == Multigrid::upwind           ? "multigrid smoothed by Jacobi"
             : preconditioner.multigrid == Multigrid::double_precision ? "multigrid in double precision"
                                                                       : "multigrid";
  }
  return fmt::format("{} with {}{}", name_of(method), text,
                     preconditioner.is_bordered        ? " beside the dense rows"
                     : preconditioner.separates_fields ? " on each field"
                                                       : "");
}

double Attempt::work() const {
  using Multigrid = PreconditionerSpec::Multigrid;
  double preconditioning = 0;
  if (preconditioner.kind == Preconditioner::ilu) preconditioning = 1.5 * (1 + preconditioner.fill);
  if (preconditioner.kind == Preconditioner::amg)
    preconditioning = preconditioner.multigrid == Multigrid::upwind    ? 18
                      : preconditioner.multigrid == Multigrid::general ? 6
                                                                       : 4;
  if (preconditioner.kind == Preconditioner::block) preconditioning = 4;
  if (preconditioner.kind == Preconditioner::maxwell) preconditioning = 12;
  if (preconditioner.kind == Preconditioner::direct) preconditioning = 20;
  return (2 + preconditioning) * (method == Method::bicgstab ? 2 : 1) + (method == Method::gmres ? restart / 10.0 : 0);
}

}  // namespace kaon::detail
