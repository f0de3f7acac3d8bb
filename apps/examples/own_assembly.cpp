// Assemble a distributed matrix in your own kernel, without knowing which rank owns which row.
//
// The problem is a chain of unit springs whose first node is tied to a wall by one more. A unit force on the last node
// stretches every spring by one, so node n moves by n + 1.

#include <kaon/core/runtime.hpp>
#include <kaon/solve/solver.hpp>
#include <kaon/sparse/assembly.hpp>

namespace {

constexpr kaon::GlobalIndex springs = 5000;

// Ranks take the springs in turn, so most of what a rank adds belongs to other ranks' rows.
kaon::DeviceView<kaon::GlobalIndex> ends_of_own_springs(kaon::Context& context) {
  const kaon::Communicator& ranks = context.communicator();
  std::vector<kaon::GlobalIndex> ends;
  for (kaon::GlobalIndex spring = ranks.rank(); spring < springs; spring += ranks.size())
    ends.insert(ends.end(), {spring, spring + 1});
  return kaon::upload(context, "ends", ends);
}

// The handle is a few pointers. Any thread may add through it, in any kernel.
void add_springs(const kaon::MatrixHandle& matrix, const kaon::DeviceView<kaon::GlobalIndex>& ends) {
  Kokkos::parallel_for(
      "springs", Kokkos::RangePolicy<kaon::Device>(0, ends.size() / 2), KOKKOS_LAMBDA(int spring) {
        const kaon::GlobalIndex left = ends(2 * spring);
        const kaon::GlobalIndex right = ends(2 * spring + 1);
        matrix.add(left, left, left == 0 ? 2 : 1);
        matrix.add(left, right, -1);
        matrix.add(right, left, -1);
        matrix.add(right, right, 1);
      });
}

}  // namespace

int main() {
  const kaon::Runtime runtime;
  kaon::Context context(MPI_COMM_WORLD);
  const kaon::Partition nodes = kaon::Partition::even(context.communicator(), springs + 1);

  // The elements, of two nodes each, give the pattern. finish() delivers other ranks' rows, and refuses the matrix if a
  // kernel added outside that pattern.
  const auto ends = ends_of_own_springs(context);
  kaon::MatrixAssembler assembler(context, nodes, ends, 2);
  add_springs(assembler.begin(), ends);
  const kaon::Matrix& stiffness = assembler.finish();

  std::vector<double> forces(nodes.local_size());
  if (nodes.owned().contains(springs)) forces.back() = 1;
  const kaon::Vector load(nodes, kaon::upload(context, "load", forces));
  const kaon::Vector u = kaon::make_vector(context, "u", nodes);
  const kaon::SolveResult result = kaon::Solver(context, stiffness).solve(load, u);

  const double tip = kaon::dot(context, load, u);
  if (context.communicator().is_root()) fmt::print("the last node moves by {:.4f}\n", tip);
  return result.converged() && std::abs(tip - (springs + 1)) < 1e-3 ? 0 : 1;
}
