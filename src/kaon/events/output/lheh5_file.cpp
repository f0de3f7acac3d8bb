#include "kaon/events/output/lheh5_file.hpp"

#include <unistd.h>

#include <cstring>

#include "kaon/core/io/file_endings.hpp"
#include "kaon/core/io/file_target.hpp"
#include "kaon/core/run_files.hpp"
#include "kaon/core/text/text.hpp"
#include "kaon/events/output/hdf5_table.hpp"

namespace kaon::detail::events {
namespace {

constexpr std::string_view event_columns = "pid nparticles start trials scale fscale rscale aqed aqcd NOMINAL";
constexpr std::string_view particle_columns = "id status mother1 mother2 color1 color2 px py pz e m lifetime spin";
constexpr std::size_t start_column = 2, weight_column = 9, particle_column_count = 13;
/// Picobarns in 1 / GeV^2, which readers of this version take to be the unit of a process's unit weight.
constexpr double picobarns_in_unit = 3.89379656e8;

std::vector<std::string> column_names(std::string_view list, std::span<const WeightLabel> labels = {}) {
  const std::vector<std::string_view> words = pieces_of(list, ' ');
  std::vector<std::string> names(words.begin(), words.end());
  for (const WeightLabel& label : labels) names.push_back(label.id);
  return names;
}

}  // namespace

bool asks_for_lheh5(const std::string& path) {
  if (format_ending(path) != ".h5" && format_ending(path) != ".hdf5") return false;
  if (!has_hdf5()) fail("this build of Kaon lacks HDF5, so it cannot write {}; end the name in .lhe.gz", path);
  if (ends_in_gz(path)) fail("an HDF5 file cannot end in .gz, as {} does", path);
  return true;
}

struct Lheh5File::Tables {
  Hdf5File file;
  Hdf5Table events, particles;
};

Lheh5File::Lheh5File(const std::string& path, const LheHeader& header)
    : path_(path), header_(header), particle_rows_(header.most_particles) {
  RunFiles::note_write(path);
  const FileTarget target = FileTarget::of_output(path);
  if (target.is_stream()) fail("{} is a pipe or a device, and HDF5 needs a file", path);
  const int descriptor = partial_.create_beside(target.path());
  if (descriptor < 0) fail("cannot write {}: {}", path, std::strerror(errno));
  close(descriptor);
  const Hdf5File file(partial_.path(), path);
  tables_ = std::make_unique<Tables>(Tables{file,
                                            {file, "events", column_names(event_columns, header.labels)},
                                            {file, "particles", column_names(particle_columns)}});
}

Lheh5File::~Lheh5File() = default;

void Lheh5File::pack(const Event& event, int particle_rows, std::vector<double>& numbers) {
  numbers.insert(numbers.end(),
                 {1.0 * event.process, static_cast<double>(event.particles.size()), 0, 1, event.scale, event.scale,
                  event.renormalisation_scale, event.alpha_qed, event.alpha_s, event.weight});
  numbers.insert(numbers.end(), event.weights.begin(), event.weights.end());
  for (const EventParticle& particle : event.particles) {
    const auto& [energy, x, y, z] = particle.momentum;
    for (const int whole : {particle.pdg, static_cast<int>(particle.status), particle.mothers[0], particle.mothers[1],
                            particle.colours[0], particle.colours[1]})
      numbers.push_back(whole);
    numbers.insert(numbers.end(), {x, y, z, energy, particle.mass, particle.lifetime, 1.0 * particle.helicity});
  }
  numbers.resize(numbers.size() + (particle_rows - event.particles.size()) * particle_column_count);
}

void Lheh5File::append(std::span<const double> numbers) {
  const std::size_t columns = tables_->events.columns(), length = columns + particle_rows_ * particle_column_count;
  const std::map<int, PartialIntegral> processes = header_.processes();
  std::vector<double> events, particles;
  for (; !numbers.empty(); numbers = numbers.subspan(length)) {
    const std::size_t start = tables_->particles.rows() + particles.size() / particle_column_count;
    std::ranges::copy(numbers.first(columns), std::back_inserter(events));
    double& process = events[events.size() - columns];
    process = static_cast<double>(1 + std::distance(processes.begin(), processes.find(static_cast<int>(process))));
    events[events.size() - columns + start_column] = static_cast<double>(start);
    std::ranges::copy(numbers.first(length).subspan(columns), std::back_inserter(particles));
  }
  tables_->events.append(events);
  tables_->particles.append(particles);
}

void Lheh5File::commit(double usual_weight, double factor) {
  if (factor != 1) tables_->events.scale_columns(weight_column, factor);
  std::vector<double> processes;
  // Pythia finds a process's row by its number, and takes npLO for the rows of an event.
  double place = 0;
  for (const auto& [number, part] : header_.processes()) {
    processes.insert(processes.end(), {++place, 1.0 * particle_rows_, -1, part.value, part.error,
                                       factor * usual_weight / picobarns_in_unit});
  }
  Hdf5File& file = tables_->file;
  Hdf5Table(file, "procInfo", column_names("procId npLO npNLO xSection error unitWeight")).append(processes);
  file.add_list(
      "init", header_.beam_line(),
      column_names("beamA beamB energyA energyB PDFgroupA PDFgroupB PDFsetA PDFsetB weightingStrategy numProcesses"));
  file.add_list("version", {2, 0, 0}, {}, /*is_whole=*/true);
  file.flush();
  tables_.reset();
  if (partial_.rename_to(FileTarget::of_output(path_).path()) < 0)
    fail("cannot write {}: {}", path_, std::strerror(errno));
}

}  // namespace kaon::detail::events
