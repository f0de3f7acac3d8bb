/* Generate events from C, and analyse them in memory.
 *
 * In e+ e- > z h at a fixed energy, the Z boson always has the energy (s + mz^2 - mh^2) / (2 sqrt(s)). */

#include <kaon/bindings/kaon.h>
#include <math.h>
#include <stdio.h>

static void check(int status) {
  if (status == KAON_SUCCESS) return;
  fprintf(stderr, "%s\n", kaon_message());
  MPI_Abort(MPI_COMM_WORLD, status);
}

int main(void) {
  /* This starts MPI, which then ends with the program. */
  kaon_generator* generator = NULL;
  check(kaon_generator_create(&generator, MPI_COMM_WORLD));

  /* The options are those of kaon generate. */
  check(kaon_generator_set_option(generator, "process", "e+ e- > z h"));
  check(kaon_generator_set_option(generator, "sqrt-s", "250"));
  check(kaon_generator_set_option(generator, "events", "1000"));
  double cross_section = 0, error = 0;
  check(kaon_generator_integrate(generator, &cross_section, &error));

  /* Each event comes to one rank, and every rank must ask until it gets no more. */
  int agreeing = 0, rank = 0;
  for (;;) {
    const kaon_event* event = NULL;
    check(kaon_generator_next_event(generator, &event));
    if (event == NULL) break;
    const kaon_particle *z = &event->particles[2], *h = &event->particles[3];
    agreeing += fabs(z->momentum[0] - (250 * 250 + z->mass * z->mass - h->mass * h->mass) / 500) < 1e-9;
  }
  MPI_Allreduce(MPI_IN_PLACE, &agreeing, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  if (rank == 0) printf("%.4f +- %.4f pb; %d events have the expected energy\n", cross_section, error, agreeing);

  check(kaon_generator_destroy(generator));
  return agreeing == 1000 ? 0 : 1;
}
