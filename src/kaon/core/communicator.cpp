#include "kaon/core/communicator.hpp"

#include <limits>

namespace kaon {
namespace {

MPI_Comm duplicate(MPI_Comm parent) {
  MPI_Comm copy = MPI_COMM_NULL;
  MPI_Comm_dup(parent, &copy);
  // Return codes go unchecked, so a host program's own error handler must not be inherited.
  MPI_Comm_set_errhandler(copy, MPI_ERRORS_ARE_FATAL);
  return copy;
}

}  // namespace

int detail::mpi_count(std::size_t count) {
  if (count > static_cast<std::size_t>(std::numeric_limits<int>::max())) {
    fail("a message of {} items is too long for MPI; use more ranks", count);
  }
  return static_cast<int>(count);
}

Communicator::Communicator(MPI_Comm parent) : Communicator(duplicate(parent), Adopt{}) {}

Communicator::Communicator(MPI_Comm owned, Adopt) : handle_(owned) {
  MPI_Comm_rank(handle_, &rank_);
  MPI_Comm_size(handle_, &size_);
}

Communicator::~Communicator() {
  int finalized = 0;
  MPI_Finalized(&finalized);
  if (finalized == 0) MPI_Comm_free(&handle_);
}

Communicator Communicator::node() const {
  MPI_Comm shared = MPI_COMM_NULL;
  MPI_Comm_split_type(handle_, MPI_COMM_TYPE_SHARED, rank_, MPI_INFO_NULL, &shared);
  return {shared, Adopt{}};
}

void Communicator::count_message(std::size_t bytes) const {
  ++traffic_.messages;
  traffic_.bytes += static_cast<std::int64_t>(bytes);
}

void Communicator::barrier() const {
  count_reduction();
  MPI_Barrier(handle_);
}

void Communicator::agree(const std::function<void()>& work) const {
  std::string message;
  int failed_rank = size_;
  try {
    work();
  } catch (const std::exception& exception) {
    message = describe(exception);
    failed_rank = rank_;
  }
  failed_rank = min(failed_rank);
  if (failed_rank == size_) return;
  broadcast(message, failed_rank);
  throw Error(message);
}

GlobalIndex Communicator::sum_of_lower_ranks(GlobalIndex value) const {
  GlobalIndex inclusive = 0;
  count_reduction();
  MPI_Scan(&value, &inclusive, 1, MPI_INT64_T, MPI_SUM, handle_);
  return inclusive - value;
}

void Communicator::broadcast(std::string& text, int from) const {
  std::size_t length = text.size();
  broadcast(length, from);
  text.resize(length);
  count_reduction();
  MPI_Bcast(text.data(), detail::mpi_count(length), MPI_BYTE, from, handle_);
}

std::vector<std::string> Communicator::gather(const std::string& text) const {
  if (!is_root()) {
    send(text, 0);
    return {};
  }
  std::vector<std::string> texts{text};
  for (int from = 1; from < size_; ++from) texts.push_back(receive<std::string>(from));
  return texts;
}

// Hoefler, Siebert and Lumsdaine's non-blocking consensus: a rank joins a barrier once its synchronous sends are
// matched, and keeps receiving until that barrier completes.
void Communicator::receive_until_all_delivered(std::vector<MPI_Request>& sends,
                                               const std::function<void(const MPI_Status&)>& receive_one) const {
  MPI_Request consensus = MPI_REQUEST_NULL;
  int sent = 0;
  int done = 0;
  while (done == 0) {
    int arrived = 0;
    MPI_Status status;
    MPI_Iprobe(MPI_ANY_SOURCE, exchange_tag_, handle_, &arrived, &status);
    if (arrived != 0) receive_one(status);
    if (sent != 0) {
      MPI_Test(&consensus, &done, MPI_STATUS_IGNORE);
    } else {
      MPI_Testall(static_cast<int>(sends.size()), sends.data(), &sent, MPI_STATUSES_IGNORE);
      if (sent != 0) MPI_Ibarrier(handle_, &consensus);
    }
  }
  count_reduction();
  // A fast rank may be one exchange ahead, but not two, so two tags keep its messages out of this one.
  exchange_tag_ = exchange_tag_ == exchange_tag ? alternate_exchange_tag : exchange_tag;
}

}  // namespace kaon
