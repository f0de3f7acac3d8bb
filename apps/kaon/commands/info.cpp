#include "command.hpp"
#include "kaon/core/context.hpp"
#include "kaon/core/pack.hpp"
#include "kaon/core/startup/placement.hpp"
#include "kaon/events/output/hdf5_table.hpp"
#include "kaon/solve/factor/mumps_library.hpp"
#include "kaon/sparse/partition/graph_partition.hpp"

namespace kaon::detail::cli {
namespace {

std::string mpi_library() {
  char text[MPI_MAX_LIBRARY_VERSION_STRING];
  int length = 0;
  MPI_Get_library_version(text, &length);
  const std::string version(text);
  return version.substr(0, version.find_first_of(",\n"));
}

std::string host_name() {
  char name[MPI_MAX_PROCESSOR_NAME];
  int length = 0;
  MPI_Get_processor_name(name, &length);
  return name;
}

class InfoCommand final : public Command {
 public:
  std::string name() const override { return "info"; }
  std::string description() const override { return "Show versions, the back end, and each rank's cores and device"; }
  void declare(Arguments&) override {}

  ExitStatus run(Context& context, Report& report) override {
    const bool direct_halos = on_gpu && context.mpi_reads_device_memory();
    report.set("kokkos", backend::kokkos_version());
    report.set("mpi", mpi_library());
    report.set("compiler", __VERSION__);
    report.set("simd_width", pack_width<double>);
    report.set("gpu_aware_mpi", direct_halos);
    report.line("Kaon {}, {} back end, SIMD width {} (doubles)", KAON_VERSION, KAON_BACKEND_NAME, pack_width<double>);
    report.line("Kokkos {}, {}, compiler {}", backend::kokkos_version(), mpi_library(), __VERSION__);
    report.set("mumps", mumps_version() != nullptr);
    report.set("scotch", has_graph_partitioner());
    report.line("Direct solves {}; {}",
                mumps_version() != nullptr ? fmt::format("by MUMPS {}", mumps_version()) : "without MUMPS, on one core",
                has_graph_partitioner() ? "repartitioning by PT-Scotch" : "no repartitioning, without PT-Scotch");
    report.set("hdf5", events::has_hdf5());
    report.line("{}", events::has_hdf5() ? "Events as LHE or LHEH5" : "Events as LHE alone, without HDF5");
    if (on_gpu) report.line("Halos go {}", direct_halos ? "straight from device memory" : "through pinned host memory");

    const Communicator& ranks = context.communicator();
    const auto hosts = ranks.gather(host_name());
    const auto cores = ranks.gather(format_cores(allowed_cores()));
    const auto devices = ranks.gather(backend::device_name(context.device()));
    const auto threads = ranks.all_gather(backend::host_threads());
    for (std::size_t rank = 0; rank < hosts.size(); ++rank) {
      const std::string entry = fmt::format("placement/{}/", rank);
      report.set(entry + "rank", rank);
      report.set(entry + "host", hosts[rank]);
      report.set(entry + "cores", cores[rank]);
      report.set(entry + "threads", threads[rank]);
      report.set(entry + "device", devices[rank]);
      report.line("Rank {} on {}: cores {}, threads {}, device {}", rank, hosts[rank], cores[rank], threads[rank],
                  devices[rank]);
    }
    return done;
  }
};

}  // namespace

std::unique_ptr<Command> make_info_command() { return std::make_unique<InfoCommand>(); }

}  // namespace kaon::detail::cli
