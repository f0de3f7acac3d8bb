#include "kaon/bindings/python/session.hpp"

#include <unistd.h>

#include <cstdlib>
#include <set>

#include "kaon/bindings/python/work.hpp"
#include "kaon/bindings/python/worker.hpp"
#include "kaon/core/runtime.hpp"
#include "kaon/core/startup/runtime_until_exit.hpp"

namespace kaon::detail::python {
namespace {

/// Never destroyed, since that would be after Kokkos has ended.
std::vector<std::unique_ptr<Session>>& sessions() {
  static auto* const all = new std::vector<std::unique_ptr<Session>>;
  return *all;
}

bool has_started_mpi = false;

bool is_mpi_finalised() {
  int ended = 0;
  MPI_Finalized(&ended);
  return ended != 0;
}

std::set<std::string> variable_names() {
  std::set<std::string> names;
  for (char** entry = environ; *entry != nullptr; ++entry) names.emplace(*entry, std::string_view(*entry).find('='));
  return names;
}

/// MPI leaves variables behind, by which the processes that Python starts would take themselves for this rank.
void start_mpi_without_trace() {
  const std::set<std::string> before = variable_names();
  if (!start_mpi()) return;
  has_started_mpi = true;
  for (const std::string& name : variable_names()) {
    if (!before.contains(name)) unsetenv(name.c_str());
  }
}

void end_libraries() {
  if (Kokkos::is_initialized()) Kokkos::finalize();
  if (has_started_mpi && !is_mpi_finalised()) MPI_Finalize();
}

}  // namespace

Session& Session::numbered(int number) { return *sessions().at(number); }

Context& Session::context() {
  if (is_mpi_finalised()) fail("MPI has been finalised, and Kaon cannot work without it");
  return context_;
}

Handle Session::adopt(std::unique_ptr<Resident> resident) {
  const auto member = members_.insert(members_.end(), {std::move(resident)});
  const auto release = [this, member] {
    member->is_released = true;
    if (context_.communicator().size() == 1 && !is_mpi_finalised()) members_.erase(member);
  };
  return {{member->resident.get(), [release](Resident*) { worker::clean_up(release); }}};
}

void Session::collect_garbage() {
  std::vector<int> released;
  for (const Member& member : members_) released.push_back(member.is_released ? 1 : 0);
  context_.communicator().reduce_in_place(std::span(released), MPI_MIN);
  auto member = members_.begin();
  for (const int by_all : released) member = by_all != 0 ? members_.erase(member) : std::next(member);
}

void open_session(Call& call, std::optional<int> communicator) {
  if (sessions().empty()) start_mpi_without_trace();
  if (is_mpi_finalised()) fail("MPI has been finalised, and cannot start again");
  MPI_Comm ranks = communicator ? MPI_Comm_f2c(*communicator) : MPI_COMM_SELF;
  auto found = std::ranges::find_if(sessions(), [&](const std::unique_ptr<Session>& session) {
    int likeness = MPI_UNEQUAL;
    MPI_Comm_compare(ranks, session->context().communicator().handle(), &likeness);
    return likeness == MPI_CONGRUENT;
  });
  if (found == sessions().end()) {
    start_runtime_until_exit(ranks);
    found = sessions().insert(found, std::make_unique<Session>(ranks));
    if (sessions().size() == 1) worker::at_exit(end_libraries);
  }
  Session& session = **found;
  session.collect_garbage();
  call.report.set("session", found - sessions().begin());
  call.report.set("rank", session.context().communicator().rank());
  call.report.set("size", session.context().communicator().size());
}

void agree(Call&, int session, const std::string& failure, const std::string& arguments) {
  const Communicator& ranks = Session::numbered(session).context().communicator();
  ranks.agree([&] {
    if (!failure.empty()) fail("rank {}: {}", ranks.rank(), failure);
  });
  std::string roots = arguments;
  ranks.broadcast(roots);
  ranks.agree([&] {
    if (arguments != roots)
      fail("all ranks must make the same call, but rank 0 has {} and rank {} has {}", roots, ranks.rank(), arguments);
  });
}

}  // namespace kaon::detail::python
