#pragma once

#include <mpi.h>

#include <cstdint>
#include <functional>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "kaon/core/error.hpp"
#include "kaon/core/index.hpp"

namespace kaon {

namespace detail {

template <class T>
MPI_Datatype mpi_type() {
  if constexpr (std::is_same_v<T, double>) {
    return MPI_DOUBLE;
  } else if constexpr (std::is_same_v<T, float>) {
    return MPI_FLOAT;
  } else if constexpr (std::is_same_v<T, int>) {
    return MPI_INT;
  } else if constexpr (std::is_same_v<T, std::int64_t>) {
    return MPI_INT64_T;
  } else {
    static_assert(std::is_same_v<T, std::uint64_t>);
    return MPI_UINT64_T;
  }
}

}  // namespace detail

/// The MPI tags of Kaon's own messages.
enum Tag : int { message_tag, exchange_tag, halo_tag, alternate_exchange_tag };

/// What one rank has asked of the network.
struct Traffic {
  /// Sent to single ranks.
  std::int64_t messages = 0;
  std::int64_t bytes = 0;
  /// Collective calls of any kind: reductions, broadcasts and barriers.
  std::int64_t reductions = 0;
};

/// A private duplicate of an MPI communicator. All but its properties, counts, send() and receive() are collective.
/// A message may have any length, although MPI's own counts end at 2^31.
class Communicator {
 public:
  explicit Communicator(MPI_Comm parent);
  Communicator(const Communicator&) = delete;
  Communicator& operator=(const Communicator&) = delete;
  ~Communicator();

  MPI_Comm handle() const { return handle_; }
  int rank() const { return rank_; }
  int size() const { return size_; }
  bool is_root() const { return rank_ == 0; }

  const Traffic& traffic() const { return traffic_; }
  /// For code that calls MPI on handle() itself.
  void count_message(std::size_t bytes) const;
  void count_reduction() const { traffic_.reductions += size_ > 1 ? 1 : 0; }

  /// The ranks that share this rank's memory.
  Communicator node() const;

  void barrier() const;

  /// Runs `work`, which must not communicate. If it throws anywhere, all ranks throw the lowest such rank's message.
  void agree(const std::function<void()>& work) const;

  /// Combines each of `values` over all ranks, and gives every rank the results.
  template <class T>
  void reduce_in_place(std::span<T> values, MPI_Op operation) const {
    reduce_items(values.data(), values.size(), sizeof(T), detail::mpi_type<T>(), operation);
  }
  template <class T>
  T sum(T value) const {
    return reduce(value, MPI_SUM);
  }
  template <class T>
  T max(T value) const {
    return reduce(value, MPI_MAX);
  }
  template <class T>
  T min(T value) const {
    return reduce(value, MPI_MIN);
  }
  /// Whether `condition` holds on any rank.
  bool any(bool condition) const { return max(condition ? 1 : 0) != 0; }
  /// The exclusive prefix sum of `value`, which is zero on rank 0.
  GlobalIndex sum_of_lower_ranks(GlobalIndex value) const;

  /// Gives every rank the `value` of the rank `from`.
  template <class T>
  void broadcast(T& value, int from = 0) const {
    static_assert(std::is_trivially_copyable_v<T>);
    count_reduction();
    MPI_Bcast(&value, sizeof(T), MPI_BYTE, from, handle_);
  }
  void broadcast(std::string& text, int from = 0) const;

  /// Every rank's value, in the order of the ranks.
  template <class T>
  std::vector<T> all_gather(T value) const {
    std::vector<T> values(size_);
    count_reduction();
    MPI_Allgather(&value, 1, detail::mpi_type<T>(), values.data(), 1, detail::mpi_type<T>(), handle_);
    return values;
  }
  /// Every rank's text on the root, nothing elsewhere.
  std::vector<std::string> gather(const std::string& text) const;

  /// Sends a vector or a string to one rank, which takes it with receive().
  template <class Container>
  void send(const Container& items, int to) const {
    send_bytes(items.data(), byte_count(items), to);
  }
  /// Waits for the next message from one rank, whatever its length.
  template <class Container>
  Container receive(int from) const {
    MPI_Status status;
    MPI_Probe(from, message_tag, handle_, &status);
    return receive_probed<Container>(status);
  }

  /// Sends a list to each of some ranks and returns the lists sent here, by sender. Only ranks that have something
  /// to say talk, so the cost does not grow with the communicator. The same collective call turns each of `sums`
  /// into its total over the ranks.
  template <class T>
  std::map<int, std::vector<T>> exchange(std::map<int, std::vector<T>> outgoing,
                                         std::span<GlobalIndex> sums = {}) const {
    std::map<int, std::vector<T>> incoming;
    std::vector<MPI_Request> sends;
    for (auto& [to, items] : outgoing) {
      if (items.empty()) continue;
      if (to == rank_) {
        incoming[to] = std::move(items);
      } else {
        sends.push_back(start_exchange_send(items.data(), byte_count(items), to));
      }
    }
    receive_until_all_delivered(sends, sums, [&](const MPI_Status& status) {
      incoming[status.MPI_SOURCE] = receive_probed<std::vector<T>>(status);
    });
    return incoming;
  }

 private:
  struct Adopt {};
  Communicator(MPI_Comm owned, Adopt);

  template <class T>
  T reduce(T value, MPI_Op operation) const {
    reduce_in_place(std::span<T>(&value, 1), operation);
    return value;
  }

  template <class Container>
  static std::size_t byte_count(const Container& items) {
    static_assert(std::is_trivially_copyable_v<typename Container::value_type>);
    return items.size() * sizeof(typename Container::value_type);
  }

  template <class Container>
  Container receive_probed(const MPI_Status& status) const {
    Container items;
    items.resize(probed_bytes(status) / sizeof(typename Container::value_type));
    receive_bytes(items.data(), status);
    return items;
  }

  void reduce_items(void* items, std::size_t count, std::size_t item_bytes, MPI_Datatype type, MPI_Op operation) const;
  void send_bytes(const void* data, std::size_t bytes, int to) const;
  MPI_Request start_exchange_send(const void* data, std::size_t bytes, int to) const;
  static std::size_t probed_bytes(const MPI_Status& status);
  void receive_bytes(void* data, const MPI_Status& status) const;
  void receive_until_all_delivered(std::vector<MPI_Request>& sends, std::span<GlobalIndex> sums,
                                   const std::function<void(const MPI_Status&)>& receive_one) const;

  MPI_Comm handle_;
  int rank_ = 0;
  int size_ = 1;
  mutable Tag exchange_tag_ = exchange_tag;
  mutable Traffic traffic_;
};

}  // namespace kaon
