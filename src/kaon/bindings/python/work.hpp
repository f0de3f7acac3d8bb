#pragma once

// All that Python can ask for. Each function runs on the worker. The package has brought the arrays to their shapes,
// and python/kaon/_core.pyi repeats these declarations for it.

#include <cstdint>
#include <optional>
#include <tuple>
#include <variant>

#include "kaon/bindings/python/call.hpp"

namespace kaon::detail::python {

using Numbers = Array<const double>;
using Words = std::vector<std::string>;

/// Starts MPI and Kokkos if need be, and reports the `session`, `rank` and `size` for a communicator's Fortran handle.
/// Without one, each process is on its own. Collective.
void open_session(Call& call, std::optional<int> communicator);
/// Throws on all ranks if any has a `failure`, or if their `arguments` differ. Collective.
void agree(Call& call, int session, const std::string& failure, const std::string& arguments);

/// Runs `kaon WORDS`, with `model` in place of the files that --model names. If it `keeps` them, this rank's events or
/// solution come back as arrays. Collective.
void run_command(Call& call, int session, const Words& words, const std::optional<Handle>& model, bool keeps);

using Indices = std::variant<Array<const std::int32_t>, Array<const std::int64_t>>;
/// A rank's CSR rows: offsets, global columns, real parts, imaginary parts, and the number of columns.
using SparseRows = std::tuple<Indices, Indices, Numbers, std::optional<Numbers>, std::int64_t>;
/// The block size, and then as columns the near null space, coordinates and fields; and the discrete gradient.
using Hints =
    std::tuple<int, std::vector<Numbers>, std::vector<Numbers>, std::vector<Numbers>, std::optional<SparseRows>>;
/// A TOML file or none, and the names and values that override it.
using Options = std::pair<std::string, std::vector<std::pair<std::string, std::string>>>;

// These are collective. Vectors are [column][part][row], with an imaginary part if the matrix is complex.

void make_solver(Call& call, int session, const SparseRows& matrix, const Options& options, const Hints& hints,
                 bool only_preconditions);
/// Reports whether the set-up was `reused`.
void set_values(Call& call, const Handle& solver, const SparseRows& matrix);
/// Reports as `kaon solve` does, with the array `history`.
void solve(Call& call, const Handle& solver, int columns, const Numbers& b, const Array<double>& x);
/// Sets up and solves, on the caller's own arrays.
void solve_once(Call& call, int session, const SparseRows& matrix, const Options& options, const Hints& hints,
                int columns, const Numbers& b, const Array<double>& x);
void precondition(Call& call, const Handle& solver, int columns, const Numbers& r, const Array<double>& z);

/// Each of the `settings` is "PARAMETER=VALUE". Reports the `particles`, `card`, `location` and `alpha_s`.
void load_model(Call& call, int session, const std::string& name, const Words& folders, bool complex_masses,
                const Words& definitions, const std::string& card, const Words& settings);
/// Reports the `decays` of the particle with this PDG code.
void compute_decays(Call& call, const Handle& model, int parent);

/// Reports the process's `name`, `particles` and number of `incoming` ones.
void make_process(Call& call, const Handle& model, const std::string& text, const std::string& precision);
/// Momenta are [event][leg][E, px, py, pz].
void evaluate(Call& call, const Handle& process, const Numbers& momenta, const std::optional<Numbers>& alpha_s,
              const Array<double>& values);
/// The same for each helicity combination, as [event][combination], in host memory.
void evaluate_helicities(Call& call, const Handle& process, const Numbers& momenta,
                         const std::optional<Numbers>& alpha_s, const Array<double>& values);
/// The array `helicities`, as [combination][leg].
void list_helicities(Call& call, const Handle& process);
/// Fills host memory with points of flat phase space.
void draw_momenta(Call& call, const Handle& process, double sqrt_s, std::uint64_t seed, const Array<double>& momenta);

}  // namespace kaon::detail::python
