// For K = [A U; L C], with the Schur complement S = C - L A^-1 U, the preconditioner is the inverse of [A U; 0 S]:
//
//   z_p = S^-1 r_p,   z_u = A^-1 (r_u - U z_p).
//
// With exact inverses K times it has the one eigenvalue 1, and GMRES takes two steps. Here A^-1 is an inner solver,
// and S^-1 is from schur_complement.hpp. For MINRES, U is left out and both blocks are made positive.
//
// Source: PETSc's manual page PCFIELDSPLIT; Pearson and Gondzio, Numerische Mathematik 137, section 4.

#include "kaon/solve/block/saddle_point.hpp"

#include "kaon/solve/block/schur_complement.hpp"
#include "kaon/sparse/formats/sliced_matrix.hpp"

namespace kaon::detail {
namespace {

class BlockPreconditioner final : public ApproximateInverse {
 public:
  BlockPreconditioner(Context& context, const Matrix& matrix, const MultigridHints& hints,
                      const NestingOptions& nesting)
      : context_(context),
        nesting_(nesting),
        split_(split_saddle_point(context, matrix, hints)),
        r_primal_(label, split_.primal.partition()),
        z_primal_(label, split_.primal.partition()),
        r_multipliers_(label, split_.multipliers.partition()) {
    set_values(matrix);
  }

  void set_values(const Matrix& matrix) override {
    schur_.reset();
    const SaddleBlocks blocks(context_, matrix, split_);
    primal_sign_ = blocks.traits.diagonal_sign < 0 ? -1 : 1;
    const Preconditioner for_mass =
        blocks.traits.may_be_definite() ? Preconditioner::chebyshev : Preconditioner::jacobi;
    primal_.emplace(context_, blocks.primal, Part::primal, blocks.is_elliptic ? Preconditioner::amg : for_mass,
                    nesting_);
    upper_.emplace(context_, blocks.upper);
    z_multipliers_ = upper_->make_operand(label);
    schur_ = make_schur_inverse(context_, blocks, *primal_, nesting_);
  }

  void apply(const Vector& r, const Vector& z) override {
    split_.multipliers.gather(r, r_multipliers_);
    schur_->apply(r_multipliers_, z_multipliers_);
    if (nesting_.must_be_symmetric) {
      split_.primal.gather(r, r_primal_);
      primal_->apply(r_primal_, z_primal_);
      const Vector& negative = primal_sign_ > 0 ? z_multipliers_ : z_primal_;
      assign(context_, negative, negative, -1);
    } else {
      split_.primal.gather(r, z_primal_);
      upper_->residual(z_primal_, z_multipliers_, r_primal_);
      primal_->apply(r_primal_, z_primal_);
    }
    split_.primal.scatter(z_primal_, z);
    split_.multipliers.scatter(z_multipliers_, z);
  }

  void describe(SolveResult& result) const override {
    result.notes.push_back(fmt::format("The blocks have {} primal unknowns and {} multipliers.",
                                       split_.primal.partition().global_size(),
                                       split_.multipliers.partition().global_size()));
    primal_->describe(result);
    schur_->describe(result);
  }

 private:
  static constexpr const char* label = "kaon::block::vector";

  Context& context_;
  NestingOptions nesting_;
  SaddleSplit split_;
  int primal_sign_ = 1;
  std::optional<PartSolver> primal_;
  std::optional<SlicedMatrix> upper_;
  std::unique_ptr<SchurInverse> schur_;
  Vector r_primal_, z_primal_, r_multipliers_, z_multipliers_;
};

}  // namespace

std::unique_ptr<ApproximateInverse> make_block_preconditioner(Context& context, const Matrix& matrix,
                                                              const MultigridHints& hints,
                                                              const NestingOptions& nesting) {
  return std::make_unique<BlockPreconditioner>(context, matrix, hints, nesting);
}

}  // namespace kaon::detail
