#pragma once

// A caller's arrays as kernels need them. Only an array that lies in the host's memory beside a GPU is copied.

#include "kaon/bindings/python/call.hpp"
#include "kaon/core/views.hpp"

namespace kaon::detail::python {

template <class T>
bool is_on_device(const Array<T>& array) {
  if (array.gpu < 0) return !on_gpu;
#ifdef KAON_GPU
  if (array.gpu == Kokkos::device_id()) return true;
  fail("an array is on GPU {}, but this rank works on GPU {}", array.gpu, Kokkos::device_id());
#else
  fail("an array is on a GPU, but this is a build for the {} back end; copy it to the host", KAON_BACKEND_NAME);
#endif
}

/// Room for results, which write_back() then brings to the caller.
template <class T>
DeviceView<T> room_on_device(const Array<T>& array) {
  return is_on_device(array) ? DeviceView<T>(array.data, array.size)
                             : allocate<DeviceView<T>>("kaon::python::results", array.size);
}

template <class T>
void write_back(Context& context, const DeviceView<T>& view, const Array<T>& array) {
  if (!is_on_device(array)) copy_to_host(context, HostView<T>(array.data, array.size), view);
  context.device().fence();
}

/// A copy that outlives the call.
template <class T, class Entry = std::remove_const_t<T>>
DeviceView<Entry> copy_on_device(Context& context, const Array<T>& array) {
  const auto copy = allocate<DeviceView<Entry>>("kaon::python::copy", array.size);
  if (is_on_device(array)) {
    transfer(context, context.device(), "kaon::copy::on_device", copy, DeviceView<const Entry>(array.data, array.size));
  } else {
    copy_to_device(context, copy, HostView<const Entry>(array.data, array.size));
  }
  return copy;
}

/// For the time of the call. The library's matrices and vectors have no constant form, but leave their input alone.
template <class T, class Entry = std::remove_const_t<T>>
DeviceView<Entry> borrow_on_device(Context& context, const Array<T>& array) {
  return is_on_device(array) ? DeviceView<Entry>(const_cast<Entry*>(array.data), array.size)
                             : copy_on_device(context, array);
}

}  // namespace kaon::detail::python
