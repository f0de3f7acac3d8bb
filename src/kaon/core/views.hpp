#pragma once

#include <span>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "kaon/core/context.hpp"
#include "kaon/core/launch/memory_pool.hpp"
#include "kaon/core/startup/placement.hpp"

namespace kaon {

/// An array where kernels run: a GPU's memory, or the host's in a CPU build.
template <class T>
using DeviceView = Kokkos::View<T*, Kokkos::Device<Device, DeviceMemory>>;
/// An array in the host's memory.
template <class T>
using HostView = Kokkos::View<T*, Kokkos::HostSpace>;
/// Host memory that a GPU copies from and to at full speed.
template <class T>
using PinnedView = Kokkos::View<T*, PinnedMemory>;

/// A labelled view whose contents are not yet set.
template <class View>
View allocate(const std::string& label, std::size_t size) {
  if constexpr (std::is_same_v<View, DeviceView<typename View::value_type>>) {
    const auto loan = detail::MemoryPool::lend(label, size * sizeof(typename View::value_type));
    if (loan.data != nullptr) return detail::MemoryPool::view_of<View>(loan, size);
  }
  View view(Kokkos::view_alloc(Kokkos::WithoutInitializing, label), size);
  if constexpr (std::is_same_v<typename View::memory_space, Kokkos::HostSpace>) {
    detail::prefer_huge_pages(view.data(), size * sizeof(typename View::value_type));
  }
  return view;
}

/// `size` entries of `view` from `begin` on, without a copy.
template <class View>
View part_of(const View& view, std::size_t begin, std::size_t size) {
  return Kokkos::subview(view, std::pair(begin, begin + size));
}

/// A host container seen as a view, which does not own it.
template <class Container>
auto view_of(Container& items) {
  return HostView<std::remove_pointer_t<decltype(items.data())>>(items.data(), items.size());
}

/// A view of host memory as a span.
template <class View>
auto span_of(const View& view) {
  static_assert(Kokkos::SpaceAccessibility<Kokkos::HostSpace, typename View::memory_space>::accessible);
  return std::span(view.data(), view.size());
}

namespace detail {

/// A view as plain bytes. Kokkos::deep_copy is slow to compile, and this way one instance serves every type of entry.
template <class View>
auto bytes_of(const View& view) {
  using Entry = typename View::value_type;
  using Byte = std::conditional_t<std::is_const_v<Entry>, const char, char>;
  static_assert(std::is_same_v<typename View::data_type, Entry*>);
  static_assert(!std::is_same_v<typename View::array_layout, Kokkos::LayoutStride>);
  return Kokkos::View<Byte*, typename View::memory_space>(reinterpret_cast<Byte*>(view.data()),
                                                          view.size() * sizeof(Entry));
}

}  // namespace detail

/// The one way between host and device. It follows the work queued on `instance`, waits, and counts bytes and time.
template <class To, class From>
void transfer(Context& context, const Device& instance, const char* label, const To& to, const From& from) {
  static_assert(std::is_same_v<typename To::value_type, typename From::non_const_value_type>);
  if (context.profile().times_kernels()) instance.fence();
  const Stopwatch stopwatch;
  Kokkos::deep_copy(instance, detail::bytes_of(to), detail::bytes_of(typename From::const_type(from)));
  instance.fence();
  const auto bytes = static_cast<double>(from.size() * sizeof(typename From::value_type));
  context.profile().add(label, {Activity::copy, 1, stopwatch.seconds(), bytes});
}

/// Copies between views of equal size, and waits.
template <class T, class Host>
void copy_to_device(Context& context, const DeviceView<T>& to, const Host& from) {
  transfer(context, context.device(), "kaon::copy::to_device", to, from);
}

/// Copies between views of equal size, and waits.
template <class Host, class T>
void copy_to_host(Context& context, const Host& to, const DeviceView<T>& from) {
  transfer(context, context.device(), "kaon::copy::to_host", to, from);
}

/// `host` on the device. In a CPU build that is the same array, and nothing is copied.
template <class T>
DeviceView<T> on_device(Context& context, const HostView<T>& host) {
  if constexpr (on_gpu) {
    auto copy = allocate<DeviceView<T>>(host.label(), host.size());
    copy_to_device(context, copy, host);
    return copy;
  } else {
    return host;
  }
}

/// `device` on the host, to be read. In a CPU build that is the same array, and nothing is copied.
template <class T>
HostView<const T> on_host(Context& context, const DeviceView<T>& device) {
  if constexpr (on_gpu) {
    auto copy = allocate<HostView<std::remove_const_t<T>>>("kaon::copy::host", device.size());
    copy_to_host(context, copy, device);
    return copy;
  } else {
    return device;
  }
}

/// A copy of `items` on the device.
template <class T>
DeviceView<T> upload(Context& context, const std::string& label, const std::vector<T>& items) {
  auto view = allocate<DeviceView<T>>(label, items.size());
  copy_to_device(context, view, view_of(items));
  return view;
}

/// A copy of `view` on the host, once the queued kernels have run.
template <class T>
std::vector<std::remove_const_t<T>> download(Context& context, const DeviceView<T>& view) {
  std::vector<std::remove_const_t<T>> items(view.size());
  copy_to_host(context, view_of(items), view);
  return items;
}

}  // namespace kaon
