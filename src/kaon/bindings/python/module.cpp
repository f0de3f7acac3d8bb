// The extension module kaon._core. Each function of work.hpp becomes one that queues the work and returns its Job.

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/variant.h>
#include <nanobind/stl/vector.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include <system_error>

#include "caller.hpp"
#include "kaon/bindings/python/work.hpp"
#include "kaon/bindings/python/worker.hpp"
#include "kaon/core/config.hpp"

namespace nb = nanobind;

/// Takes any array that speaks DLPack or the buffer protocol, and never converts or copies it.
template <class T>
struct nanobind::detail::type_caster<kaon::detail::python::Array<T>> {
  using Source = ndarray<T, c_contig>;
  NB_TYPE_CASTER(kaon::detail::python::Array<T>, make_caster<Source>::Name)

  bool from_python(handle object, std::uint32_t, cleanup_list*) noexcept {
    Source source;
    if (object.is_none() || !try_cast(object, source, false)) return false;
    const int place = source.device_type();
    const bool is_on_host =
        place == device::cpu::value || place == device::cuda_host::value || place == device::rocm_host::value;
    value = {source.data(), source.size(), is_on_host ? -1 : source.device_id(), std::make_shared<Source>(source)};
    return true;
  }
};

namespace kaon::detail::python {
namespace {

/// A call on its way through the worker. It is made and destroyed under the interpreter's lock, and so are the
/// arguments that its work holds.
struct Task {
  explicit Task(std::function<void(Call&)> given) : work(std::move(given)) {
    if (descriptor < 0) throw std::system_error(errno, std::generic_category());
  }
  Task(const Task&) = delete;
  Task& operator=(const Task&) = delete;
  ~Task() { ::close(descriptor); }

  void run() noexcept {
    try {
      work(call);
    } catch (...) {
      failure = std::current_exception();
    }
  }

  std::function<void(Call&)> work;
  int descriptor = eventfd(0, EFD_CLOEXEC);
  long number = 0;
  Call call;
  std::exception_ptr failure;
};

/// Tasks whose callers did not wait. They keep their arrays until they have ended.
std::vector<std::unique_ptr<Task>>& abandoned_tasks() {
  static auto* const tasks = new std::vector<std::unique_ptr<Task>>;
  return *tasks;
}

void forget_ended_tasks() {
  // Freeing an array may run Python code, and so let another thread in.
  for (std::unique_ptr<Task>& task : std::exchange(abandoned_tasks(), {})) {
    if (!worker::has_ended(task->number)) abandoned_tasks().push_back(std::move(task));
  }
}

nb::object as_numpy(std::vector<double> numbers) {
  auto* const kept = new std::vector<double>(std::move(numbers));
  const nb::capsule owner(kept, [](void* vector) noexcept { delete static_cast<std::vector<double>*>(vector); });
  return nb::ndarray<nb::numpy, double>(kept->data(), {kept->size()}, owner).cast();
}

class Job {
 public:
  explicit Job(std::function<void(Call&)> work) : task_(std::make_unique<Task>(std::move(work))) {
    forget_ended_tasks();
    task_->number = worker::post([task = task_.get()] { task->run(); }, task_->descriptor);
  }
  Job(Job&&) = default;
  Job& operator=(Job&&) = delete;
  ~Job() {
    if (!task_ || worker::has_ended(task_->number)) return;
    give_up();
    abandoned_tasks().push_back(std::move(task_));
  }

  int descriptor() const { return task_->descriptor; }
  void give_up() { task_->call.is_given_up = true; }

  nb::tuple results() {
    if (!worker::has_ended(task_->number)) throw std::logic_error("the job has not ended");
    if (task_->failure) std::rethrow_exception(task_->failure);
    Call& call = task_->call;
    const nb::dict arrays;
    for (auto& [name, numbers] : call.arrays) arrays[name.c_str()] = as_numpy(std::move(numbers));
    return nb::make_tuple(call.json.empty() ? call.report.json() : call.json, arrays,
                          call.made.resident ? nb::cast(call.made) : nb::none());
  }

 private:
  std::unique_ptr<Task> task_;
};

template <class... Arguments>
auto queued(void (*work)(Call&, Arguments...)) {
  return [work](std::decay_t<Arguments>... arguments) {
    return Job([work, ... arguments = std::move(arguments)](Call& call) { work(call, arguments...); });
  };
}

void raise_in_python(const std::exception_ptr& thrown, void*) {
  const auto raise = [](nb::handle type, const std::string& text) {
    // A message may quote a file that is not UTF-8.
    PyErr_SetObject(type.ptr(), nb::bytes(text.data(), text.size()).attr("decode")("utf-8", "replace").ptr());
  };
  try {
    std::rethrow_exception(thrown);
  } catch (const cli::Stopped&) {
    raise(PyExc_KeyboardInterrupt, "another rank was interrupted");
  } catch (const std::exception& exception) {
    const std::string text = describe(exception);
    if (text.starts_with("out of memory")) return raise(PyExc_MemoryError, text);
    if (dynamic_cast<const Error*>(&exception) == nullptr) throw;
    raise(nb::module_::import_("kaon.errors").attr("InputError"), text);
  }
}

std::string mpi_library() {
  char text[MPI_MAX_LIBRARY_VERSION_STRING];
  int length = 0;
  MPI_Get_library_version(text, &length);
  return text;
}

void define(nb::module_& module) {
  // What is still alive as the interpreter ends is left to the system on purpose.
  nb::set_leak_warnings(false);
  nb::register_exception_translator(raise_in_python);
  module.attr("version") = KAON_VERSION;
  module.attr("backend") = KAON_BACKEND_NAME;
  module.def("mpi_library", mpi_library);
  module.def("close", worker::close);
  const nb::class_<Handle> handle(module, "Handle");
  nb::class_<Job>(module, "Job")
      .def("fileno", &Job::descriptor)
      .def("give_up", &Job::give_up)
      .def("results", &Job::results);

  module.def("open_session", queued(open_session));
  module.def("agree", queued(agree));
  // A file's name need not be UTF-8, so words come as bytes.
  module.def(
      "run_command",
      [](int session, const std::vector<nb::bytes>& bytes, const std::optional<Handle>& model, bool keeps) {
        Words words;
        for (const nb::bytes& word : bytes) words.emplace_back(word.c_str(), word.size());
        return queued(run_command)(session, words, model, keeps);
      },
      nb::arg(), nb::arg(), nb::arg().none(), nb::arg());
  module.def("make_solver", queued(make_solver));
  module.def("set_values", queued(set_values));
  module.def("solve", queued(solve));
  module.def("solve_once", queued(solve_once));
  module.def("precondition", queued(precondition));
  module.def("load_model", queued(load_model));
  module.def("compute_decays", queued(compute_decays));
  module.def("make_process", queued(make_process));
  module.def("evaluate", queued(evaluate));
  module.def("evaluate_helicities", queued(evaluate_helicities));
  module.def("list_helicities", queued(list_helicities));
  module.def("draw_momenta", queued(draw_momenta));
}

}  // namespace
}  // namespace kaon::detail::python

NB_MODULE(_core, module) { kaon::detail::python::define(module); }
