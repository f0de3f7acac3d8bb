/* Solve from C with compressed rows in ordinary arrays, and again after their values change.
 *
 * The problem is -k u'' = 2 on (0, 1) with u = 0 at both ends. Central differences get its solution, x (1 - x) / k,
 * exactly. */

#include <kaon/bindings/kaon.h>
#include <math.h>
#include <stdio.h>

enum { points = 2500 };

/* Every call returns a status. A collective one fails on all ranks alike, with the same message. */
static void check(int status) {
  if (status == KAON_SUCCESS) return;
  fprintf(stderr, "%s\n", kaon_message());
  MPI_Abort(MPI_COMM_WORLD, status);
}

int main(int argc, char** argv) {
  static int32_t offsets[points + 1];
  static int64_t columns[3 * points];
  static double values[3 * points], load[points], u[points];
  const double spacing = 1.0 / (points + 1);

  int rank = 0, ranks = 1, provided = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);

  /* Each rank holds the rows after those of the rank before it. Columns are global. */
  const int first = points * rank / ranks, rows = points * (rank + 1) / ranks - first;
  int entries = 0;
  for (int row = first; row < first + rows; ++row) {
    for (int column = row > 0 ? row - 1 : 0; column <= row + 1 && column < points; ++column) {
      columns[entries] = column;
      values[entries++] = (column == row ? 2 : -1) / (spacing * spacing);
    }
    offsets[row - first + 1] = entries;
    load[row - first] = 2;
  }

  kaon_solver* solver = NULL;
  check(kaon_solver_create(&solver, MPI_COMM_WORLD));
  check(kaon_solver_set_option(solver, "rtol", "1e-9"));
  check(kaon_solver_set_up(solver, rows, offsets, columns, values, 0));

  double error = 0;
  for (int conductivity = 1; conductivity <= 2; ++conductivity) {
    /* The solve starts from what u holds. */
    int64_t iterations = 0;
    check(kaon_solver_solve(solver, load, u, &iterations, NULL));
    for (int row = 0; row < rows; ++row) {
      const double x = (first + row + 1) * spacing;
      error = fmax(error, fabs(u[row] - x * (1 - x) / conductivity));
    }
    if (rank == 0) printf("k = %d: %d iterations, error %.1e\n", conductivity, (int)iterations, error);

    /* New values on the same pattern reuse most of the set-up. */
    for (int entry = 0; entry < entries; ++entry) values[entry] *= 2;
    check(kaon_solver_set_values(solver, values));
  }

  check(kaon_solver_destroy(solver));
  MPI_Finalize();
  return error < 1e-7 ? 0 : 1;
}
