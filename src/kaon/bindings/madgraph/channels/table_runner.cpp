#include "kaon/bindings/madgraph/channels/table_runner.hpp"

#include "kaon/amplitude/evaluation/thread_executable.hpp"
#include "kaon/core/startup/placement.hpp"
#include "kaon/core/views.hpp"

namespace kaon::detail::madgraph {

/// Takes and gives host arrays.
class DeviceExecutable {
 public:
  DeviceExecutable(Context& context, const Process& process, const amplitude::Table& table)
      : context_(context),
        executable_(context, process, table),
        components_(std::size_t{4} * process.legs()),
        momenta_("kaon::madgraph::momenta", components_ * TableRunner::capacity()),
        alpha_s_("kaon::madgraph::alpha_s", TableRunner::capacity()),
        values_("kaon::madgraph::values", TableRunner::capacity()),
        details_("kaon::madgraph::details", amplitude::detail_stride_for(TableRunner::capacity()) * table.details) {
    // Views are zeroed on Kokkos's default instance, which need not be the context's.
    Kokkos::fence();
  }

  void run(const amplitude::EventArrays& arrays, std::size_t details) {
    const std::size_t events = arrays.events;
    const std::size_t padded =
        std::size_t{amplitude::events_in_block} * divide_up(arrays.events, amplitude::events_in_block);
    send(momenta_, arrays.momenta, components_ * padded);
    if (arrays.alpha_s != nullptr) send(alpha_s_, arrays.alpha_s, events);
    Kokkos::deep_copy(context_.device(), part_of(details_, 0, details), 0.0);
    executable_.run({arrays.events, momenta_.data(), arrays.alpha_s != nullptr ? alpha_s_.data() : nullptr,
                     values_.data(), details_.data(), arrays.detail_stride});
    copy_to_host(context_, HostView<double>(arrays.values, events), part_of(values_, 0, events));
    copy_to_host(context_, HostView<double>(arrays.details, details), part_of(details_, 0, details));
  }

 private:
  void send(const DeviceView<double>& to, const double* from, std::size_t size) {
    copy_to_device(context_, part_of(to, 0, size), HostView<const double>(from, size));
  }

  Context& context_;
  amplitude::Executable<double> executable_;
  std::size_t components_;
  DeviceView<double> momenta_, alpha_s_, values_, details_;
};

int TableRunner::capacity() { return on_gpu ? 4096 : amplitude::events_in_block; }

amplitude::TableOptions TableRunner::options_for(Context* context, const Process& process, TChannelWidths widths) {
  if (context != nullptr) return amplitude::table_options(*context, process, true, widths);
  return {.t_channel_widths = widths, .memory_limit = node_memory_bytes()};
}

struct TableRunner::Machine {
  std::unique_ptr<DeviceExecutable> on_device;
  std::unique_ptr<amplitude::ThreadExecutable> on_thread;
};

TableRunner::TableRunner(Context* context, const Process& process, const amplitude::Table& table)
    : machine_(std::make_unique<Machine>()),
      rows_(table.details),
      values_(capacity()),
      details_(amplitude::detail_stride_for(capacity()) * rows_) {
  if constexpr (on_gpu) {
    machine_->on_device = std::make_unique<DeviceExecutable>(*context, process, table);
  } else {
    // A GPU build has no such constructor, and make_unique would be instantiated even in this discarded branch.
    machine_->on_thread.reset(new amplitude::ThreadExecutable(process, table));  // NOLINT(modernize-make-unique)
  }
}

TableRunner::~TableRunner() = default;

void TableRunner::run(int events, const double* momenta, const double* alpha_s) {
  stride_ = amplitude::detail_stride_for(events);
  const amplitude::EventArrays arrays{events, momenta, alpha_s, values_.data(), details_.data(), stride_};
  if constexpr (on_gpu) {
    machine_->on_device->run(arrays, stride_ * rows_);
  } else {
    std::fill_n(details_.begin(), stride_ * rows_, 0.0);
    machine_->on_thread->run(arrays);
  }
}

}  // namespace kaon::detail::madgraph
