#include "kaon/core/communicator.hpp"

#include <algorithm>

namespace kaon {

using namespace detail;

namespace {

MPI_Comm duplicate(MPI_Comm parent) {
  MPI_Comm copy = MPI_COMM_NULL;
  MPI_Comm_dup(parent, &copy);
  // Return codes go unchecked, so a host program's own error handler must not be inherited.
  MPI_Comm_set_errhandler(copy, MPI_ERRORS_ARE_FATAL);
  return copy;
}

constexpr std::size_t block_bytes = 1 << 30;

/// A run of bytes as a count and a type. One that is too long for a count is a single item, made of whole blocks and
/// a rest. MPI keeps the type for as long as a pending message needs it.
class ByteRun {
 public:
  explicit ByteRun(std::size_t bytes) : count_(static_cast<int>(bytes % block_bytes)) {
    if (bytes < block_bytes) return;
    MPI_Datatype types[] = {MPI_DATATYPE_NULL, MPI_BYTE};
    MPI_Type_contiguous(block_bytes, MPI_BYTE, &types[0]);
    const int counts[] = {static_cast<int>(bytes / block_bytes), count_};
    const MPI_Aint places[] = {0, static_cast<MPI_Aint>(bytes) - count_};
    MPI_Type_create_struct(2, counts, places, types, &type_);
    MPI_Type_commit(&type_);
    MPI_Type_free(&types[0]);
    count_ = 1;
  }
  ByteRun(const ByteRun&) = delete;
  ByteRun& operator=(const ByteRun&) = delete;
  ~ByteRun() {
    if (type_ != MPI_BYTE) MPI_Type_free(&type_);
  }

  int count() const { return count_; }
  MPI_Datatype type() const { return type_; }

 private:
  int count_;
  MPI_Datatype type_ = MPI_BYTE;
};

}  // namespace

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
  for (std::size_t begin = 0; begin < length; begin += block_bytes) {
    MPI_Bcast(&text[begin], static_cast<int>(std::min(block_bytes, length - begin)), MPI_BYTE, from, handle_);
  }
}

// MPI's operations take only its own types, so a long reduction goes block by block.
void Communicator::reduce_items(void* items, std::size_t count, std::size_t item_bytes, MPI_Datatype type,
                                MPI_Op operation) const {
  count_reduction();
  const std::size_t in_block = block_bytes / item_bytes;
  for (std::size_t begin = 0; begin < count; begin += in_block) {
    MPI_Allreduce(MPI_IN_PLACE, static_cast<char*>(items) + begin * item_bytes,
                  static_cast<int>(std::min(in_block, count - begin)), type, operation, handle_);
  }
}

void Communicator::send_bytes(const void* data, std::size_t bytes, int to) const {
  count_message(bytes);
  const ByteRun run(bytes);
  MPI_Send(data, run.count(), run.type(), to, message_tag, handle_);
}

MPI_Request Communicator::start_exchange_send(const void* data, std::size_t bytes, int to) const {
  count_message(bytes);
  const ByteRun run(bytes);
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Issend(data, run.count(), run.type(), to, exchange_tag_, handle_, &request);
  return request;
}

std::size_t Communicator::probed_bytes(const MPI_Status& status) {
  MPI_Count bytes = 0;
  MPI_Get_elements_x(&status, MPI_BYTE, &bytes);
  return static_cast<std::size_t>(bytes);
}

void Communicator::receive_bytes(void* data, const MPI_Status& status) const {
  const ByteRun run(probed_bytes(status));
  MPI_Recv(data, run.count(), run.type(), status.MPI_SOURCE, status.MPI_TAG, handle_, MPI_STATUS_IGNORE);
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
// matched, and keeps receiving until that barrier completes. A sum over all ranks is a barrier too.
void Communicator::receive_until_all_delivered(std::vector<MPI_Request>& sends, std::span<GlobalIndex> sums,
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
      if (sent != 0 && sums.empty()) {
        MPI_Ibarrier(handle_, &consensus);
      } else if (sent != 0) {
        MPI_Iallreduce(MPI_IN_PLACE, sums.data(), static_cast<int>(sums.size()), MPI_INT64_T, MPI_SUM, handle_,
                       &consensus);
      }
    }
  }
  count_reduction();
  // A fast rank may be one exchange ahead, but not two, so two tags keep its messages out of this one.
  exchange_tag_ = exchange_tag_ == exchange_tag ? alternate_exchange_tag : exchange_tag;
}

}  // namespace kaon
