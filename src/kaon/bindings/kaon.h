#ifndef KAON_BINDINGS_KAON_H
#define KAON_BINDINGS_KAON_H

/** @file
 * Kaon for C99: sparse solves and preconditioners, matrix elements, and events.
 *
 * Kaon starts MPI and Kokkos at the first call that needs them, unless the program has, and ends what it started when
 * the program exits. A program that starts them itself must do so first. All calls must come from one thread. */

#include <mpi.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/** What every function of type int returns. A collective function returns the same on all ranks. */
enum kaon_status {
  /** The call did what was asked. */
  KAON_SUCCESS = 0,
  /** The tolerance was missed. A solver's x holds its last iterate, and an integral its estimate so far. */
  KAON_NOT_CONVERGED = 1,
  /** An argument or a file was refused; kaon_message() says why. */
  KAON_BAD_INPUT = 2,
  /** Anything else, such as a lack of memory. */
  KAON_FAILURE = 3
};

/** Where the caller's arrays lie. Device memory is that of the rank's GPU, and in a CPU build ordinary memory. A call
 * first waits for all kernels on that GPU, and returns when its own have ended. */
enum kaon_memory { KAON_HOST_MEMORY = 0, KAON_DEVICE_MEMORY = 1 };

/** The cause of this thread's last status, valid until its next call; empty after a success. */
const char* kaon_message(void);

/** What a person should know of this thread's last call although it succeeded, a sentence on each line; mostly empty.
 */
const char* kaon_warnings(void);

/** For wrappers in other languages: sets the message, and returns KAON_BAD_INPUT. */
int kaon_refuse(const char* message);

/** Optional, and collective over MPI_COMM_WORLD: lets the ranks on each node share out its cores and GPUs. Without it,
 * a rank that first uses Kaon apart from the others takes one thread, or OMP_NUM_THREADS. */
int kaon_start(void);

/* ---- Sparse solves. Every function is collective over the solver's communicator. ---- */

/** A matrix, with the options and the preconditioner to solve with it. */
typedef struct kaon_solver kaon_solver; /* NOLINT(modernize-use-using) */

/** Makes a solver on the communicator `ranks`, as yet without a matrix. After a failure, `*solver` is null. */
int kaon_solver_create(kaon_solver** solver, MPI_Comm ranks);
/** As kaon_solver_create(), for a Fortran communicator, or for MPI_COMM_WORLD if `ranks` is null. */
int kaon_solver_create_fortran(kaon_solver** solver, const MPI_Fint* ranks);

/** Sets an option from text. `name` is block-size, role, reuse, or a name in the tree of options, such as pc, rtol or
 * primal.pc. After a set-up, the next solve repeats it. */
int kaon_solver_set_option(kaon_solver* solver, const char* name, const char* value);

/** Says where the offsets, columns, values and vectors of later calls lie, as a kaon_memory. It may change between any
 * two calls. Hints are always in host memory. */
int kaon_solver_set_memory(kaon_solver* solver, int memory);

/** The coordinates of this rank's nodes, as [node][axis]. They serve edge elements if there are edges, and otherwise
 * give multigrid the rigid-body modes of elasticity, which a block-size must then fit. After a set-up, the next solve
 * repeats it, as for all hints. */
int kaon_solver_set_coordinates(kaon_solver* solver, int32_t nodes, int axes, const double* coordinates);

/** Up to 16 vectors that the matrix nearly annihilates, as [row][vector] for this rank's rows. Give them or
 * coordinates, not both. */
int kaon_solver_set_near_null_space(kaon_solver* solver, int32_t rows, int vectors, const double* values);

/** The field or component of each of this rank's rows, from 0. */
int kaon_solver_set_fields(kaon_solver* solver, int32_t rows, const int32_t* fields);

/** For edge elements: the first and the second node of each of this rank's rows, as [row][2]. Nodes are numbered over
 * all ranks in the order of their coordinates, from `base`. */
int kaon_solver_set_edges(kaon_solver* solver, int32_t rows, const int64_t* nodes, int base);

/** Copies this rank's rows of a square matrix, and prepares to solve with it. Ranks hold consecutive rows in the order
 * of their ranks, and may hold none. `offsets` has rows + 1 entries, and `columns` are global. Both count from `base`,
 * which is 0 or 1. A row's entries may come in any order, and repeated ones add up. */
int kaon_solver_set_up(kaon_solver* solver, int32_t rows, const int32_t* offsets, const int64_t* columns,
                       const double* values, int base);

/** The two halves of kaon_solver_set_up(), between which you may free your arrays to lower the peak of memory. This one
 * only copies the rows. */
int kaon_solver_set_matrix(kaon_solver* solver, int32_t rows, const int32_t* offsets, const int64_t* columns,
                           const double* values, int base);
/** Does now the set-up that the next solve would do, if one is due. */
int kaon_solver_prepare(kaon_solver* solver);

/** Takes new values for the same entries, in the same order. Only the numeric part of the set-up is redone. */
int kaon_solver_set_values(kaon_solver* solver, const double* values);

/** Solves A x = b, starting from the x given. The last two may be null; the residual is |b - A x| / |b|, recomputed.
 * An accurate answer whose residual rounding keeps above the tolerance is a success, with a warning. */
int kaon_solver_solve(kaon_solver* solver, const double* b, double* x, int64_t* iterations, double* relative_residual);

/** Sets z to about A^-1 r, for a Krylov method of your own. The option role must be `preconditioner`, the matrix real,
 * and the two arrays apart. It is the same linear map until the matrix or an option changes. If the option method names
 * yours as cg or minres, the map is symmetric and positive definite for a symmetric matrix. Rows that have only a
 * diagonal entry do not count against the symmetry, provided that your first x solves them. */
int kaon_solver_precondition(kaon_solver* solver, const double* r, double* z);

/** Gives lines for a person on the preconditioner, or on what the last solve used. They are valid until the next such
 * call. It does not communicate. */
int kaon_solver_describe(kaon_solver* solver, const char** text);

/** As kaon_solver_set_up(), for a complex matrix. Here and in the next two, a number is its real and then its imaginary
 * part, which is how an array of `double complex` or `std::complex<double>` lies in memory. */
int kaon_solver_set_up_complex(kaon_solver* solver, int32_t rows, const int32_t* offsets, const int64_t* columns,
                               const double* values, int base);
/** As kaon_solver_set_values(), for a complex matrix. */
int kaon_solver_set_values_complex(kaon_solver* solver, const double* values);
/** As kaon_solver_solve(), for a complex matrix. */
int kaon_solver_solve_complex(kaon_solver* solver, const double* b, double* x, int64_t* iterations,
                              double* relative_residual);

/** Frees a solver, which may be null. It must come before the program ends MPI or Kokkos. */
int kaon_solver_destroy(kaon_solver* solver);

/* ---- Matrix elements. Nothing here communicates. Helicities and colour flows have MadGraph's numbers, from 1. ---- */

/** A compiled process, which evaluates events in the caller's arrays. */
typedef struct kaon_bridge kaon_bridge; /* NOLINT(modernize-use-using) */

/** kaon me and MadGraph's standalone output keep the widths of spacelike propagators; MadEvent sets them to zero. */
enum kaon_t_channel_widths { KAON_KEEP_T_CHANNEL_WIDTHS = 0, KAON_ZERO_T_CHANNEL_WIDTHS = 1 };

/** Compiles `process`, which is written as for kaon me. `card` is the path of an SLHA card, or null or empty for the
 * default values. The last argument is a kaon_t_channel_widths. After a failure, `*bridge` is null. */
int kaon_bridge_create(kaon_bridge** bridge, const char* process, const char* card, int t_channel_widths);
/** The same in any model, which is named as for kaon me's --model and looked for under KAON_MODELS. `complex_masses` is
 * 1 for the complex-mass scheme, and otherwise 0. */
int kaon_bridge_create_in_model(kaon_bridge** bridge, const char* process, const char* model, int complex_masses,
                                const char* card, int t_channel_widths);

/** Says where all arrays of kaon_bridge_evaluate() lie, as a kaon_memory. Values alone are computed in place, but a
 * batch with helicities or flows passes through the host. */
int kaon_bridge_set_memory(kaon_bridge* bridge, int memory);

/** Gives the numbers of particles, helicity combinations and colour flows. Any of the three may be null. */
int kaon_bridge_sizes(const kaon_bridge* bridge, int* particles, int* helicities, int* flows);

/** Gives each particle's helicity in the combination `number`. A fermion's is -1 or 1. */
int kaon_bridge_helicity(const kaon_bridge* bridge, int number, int* helicities);
/** Gives the lines of the flow `number`, as [particle][colour, anticolour]. They count from 1, and 0 means none. With
 * a sextet or an epsilon tensor the flows have Kaon's own order, and only this tells what a number means. */
int kaon_bridge_flow(const kaon_bridge* bridge, int number, int* lines);

/** Evaluates any number of events. `momenta` are [event][particle][E, px, py, pz] in GeV, which is Fortran's
 * p(0:3, particles, events). If any are off shell or unconserved, that is bad input, and all values are NaN. The other
 * arrays have an entry for each event, and all but `values` may be null:
 * - without `alpha_s`, the card's strong coupling is used;
 * - `helicities` and `flows` each need their random numbers, in [0, 1). They get the first whose running share of the
 *   sum exceeds that number, or 0 where the value is zero or not finite. With both, the flows' shares are those at the
 *   chosen helicity. */
int kaon_bridge_evaluate(kaon_bridge* bridge, int64_t events, const double* momenta, const double* alpha_s,
                         const double* helicity_randoms, const double* flow_randoms, double* values, int* helicities,
                         int* flows);

/** Frees a bridge, which may be null. It must come before the program ends MPI or Kokkos. */
int kaon_bridge_destroy(kaon_bridge* bridge);

/* ---- Cross sections and events. Every function is collective over the generator's communicator. ---- */

/** A run of kaon generate or kaon run. */
typedef struct kaon_generator kaon_generator; /* NOLINT(modernize-use-using) */

/** A line of a Les Houches event. */
typedef struct kaon_particle { /* NOLINT(modernize-use-using) */
  /** Its PDG code. */
  int pdg;
  /** -1 for incoming, 1 for outgoing, and 2 for a resonance. */
  int status;
  /** The first and the last mother, as places among the event's particles that count from 1; 0 for none. */
  int mothers[2];
  /** Its colour line and its anticolour line; 0 for none. */
  int colours[2];
  /** A fermion's is doubled. 9 means unknown. */
  int helicity;
  /** E, px, py and pz in GeV, in the laboratory. */
  double momentum[4];
  /** In GeV. */
  double mass;
  /** Its proper lifetime in mm, if the run card's time_of_flight asks for it. */
  double lifetime;
  /** With matching: the scale in GeV at which it is a jet, or the beams' energy if it is none. */
  double jet_scale;
} kaon_particle;

/** An unweighted event. */
typedef struct kaon_event { /* NOLINT(modernize-use-using) */
  /** In the unit that the run card's event_norm sets. By default, the weights' mean is the cross section in pb. */
  double weight;
  /** The factorisation scale in GeV. */
  double scale;
  /** The scale of alpha_s in GeV. */
  double renormalisation_scale;
  /** The electromagnetic coupling. */
  double alpha_qed;
  /** The strong coupling. */
  double alpha_s;
  /** The number of its process: that after `@`, or else the process's place in the list. */
  int process;
  /** The length of `particles`. */
  int particle_count;
  /** The length of `weights`. */
  int weight_count;
  /** The incoming particles, the resonances, and the outgoing particles. */
  const kaon_particle* particles;
  /** What `weight` would be for other scales, densities or parameters; see kaon_generator_weight_label(). */
  const double* weights;
} kaon_event;

/** Makes a generator on the communicator `ranks`, as yet without a process. After a failure, `*generator` is null. */
int kaon_generator_create(kaon_generator** generator, MPI_Comm ranks);
/** As kaon_generator_create(), for a Fortran communicator, or for MPI_COMM_WORLD if `ranks` is null. */
int kaon_generator_create_fortran(kaon_generator** generator, const MPI_Fint* ranks);

/** Sets an option from text, and discards what has been computed. `name` is process, script, or an option of kaon
 * generate without its dashes, such as sqrt-s, events or set. Those that the command may repeat add up, as processes
 * do. Cards are read, and refused, by the first of the calls below. */
int kaon_generator_set_option(kaon_generator* generator, const char* name, const char* value);

/** Gives the cross section in pb, or a decay's width in GeV, and its statistical error. Either may be null. */
int kaon_generator_integrate(kaon_generator* generator, double* value, double* error);

/** Points to this rank's next event, which is valid until the generator's next call, or gives null after the last. It
 * integrates first if that is still to do. Each event goes to one rank, and the ranks get different numbers of them. So
 * every rank must ask until it gets null, and must not wait for the others in between. */
int kaon_generator_next_event(kaon_generator* generator, const kaon_event** event);

/** Gives the id and the description of the events' further weight `number`, from 1. Either may be null. They are valid
 * until the next option. Once there has been an integral or an event, it does not communicate. */
int kaon_generator_weight_label(kaon_generator* generator, int number, const char** id, const char** description);

/** Writes all events to a file whose name ends in .lhe, .lhe.gz or .hdf5. kaon_generator_next_event() then starts again
 * from the first. */
int kaon_generator_write_events(kaon_generator* generator, const char* path);

/** Frees a generator, which may be null. It must come before the program ends MPI or Kokkos. */
int kaon_generator_destroy(kaon_generator* generator);

#ifdef __cplusplus
}
#endif

#endif
