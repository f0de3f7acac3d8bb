#include "kaon/bindings/madgraph/madevent/job.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "kaon/bindings/madgraph/madevent/added_files.hpp"
#include "kaon/bindings/madgraph/madevent/fortran_calls.hpp"
#include "kaon/bindings/madgraph/madevent/replaced_sources.hpp"
#include "kaon/core/text/text.hpp"

namespace kaon::detail::madgraph {
namespace {

/// CUDACPP may build the program in a folder below the subprocess's.
std::filesystem::path subprocess_of_program() {
  if (!program_has_glue()) fail("this library serves only the MadEvent folder that it was made for");
  const std::filesystem::path folder = std::filesystem::read_symlink("/proc/self/exe").parent_path();
  return SubprocessFolder::is_at(folder.parent_path()) ? folder.parent_path() : folder;
}

Model model_of(const ProcessFolder& folder) {
  Model model = ModelSource(folder.model).model(folder.card("param_card.dat"));
  const double least_width = RunSettings().least_width;
  for (Particle& particle : model.particles) {
    if (particle.width > 0) particle.width = std::max(particle.width, least_width * particle.mass);
  }
  return model;
}

int mode_from_environment() {
  const char* text = std::getenv("CUDACPP_RUNTIME_FBRIDGEMODE");
  const std::int64_t mode = text != nullptr ? parse_integer(trimmed(text)).value_or(2) : 1;
  if (mode < -2 || mode > 1) fail("CUDACPP_RUNTIME_FBRIDGEMODE must be 1, 0, -1 or -2, and not {}", quote(text));
  return static_cast<int>(mode);
}

void require_no_polarised_beam(const bool (&is_weighted)[2]) {
  const RunSettings settings;
  for (const int beam : {0, 1}) {
    if (std::abs(settings.polarisations[beam]) > 1 && !is_weighted[beam])
      fail("the run card polarises beam {}, which Kaon cannot follow in this folder", beam + 1);
  }
}

}  // namespace

MadEventJob& MadEventJob::get() {
  static MadEventJob job;
  return job;
}

MadEventJob::MadEventJob()
    : subprocess_(subprocess_of_program(), SubprocessFolder::Source::copies),
      folder_(subprocess_.path().parent_path().parent_path()),
      model_(std::make_shared<const Model>(model_of(folder_))),
      mode_(mode_from_environment()) {
  require_unedited(checksums_in_text(text_of_file(subprocess_.path() / added_checksums)),
                   checksums_in_subprocess(subprocess_.path()));
  for (const MatrixFile& file : subprocess_.matrices()) matrices_.emplace_back(file);
}

MadEventJob::~MadEventJob() {
  for (const Matrix& matrix : matrices_) {
    if (!matrix.comparison.is_empty())
      std::printf(" kaon: %s: %s\n", matrix.file.process.c_str(), matrix.comparison.summary().c_str());
  }
}

MadEventJob::Matrix& MadEventJob::matrix(int number) {
  Matrix& matrix = matrices_.at(number - 1);
  if (matrix.instance) return matrix;
  require_no_polarised_beam(matrix.file.polarises_beam);
  const Process process(model_, matrix.file.process);
  matrix.instance.emplace(std::vector{process}, WeightOptions{folder_.t_channel_widths, !uses_fbridge(subprocess_)},
                          [this, &matrix, process] { return subprocess_.numbering(matrix.file, process); });
  return matrix;
}

void MadEventJob::evaluate(const ChannelEvents& batch) {
  Matrix& only = matrix(1);
  require_valid_inputs(batch, only.instance->numbering());
  only.instance->weigh(batch, [&](std::int64_t index, Weights& weights) {
    const HostEvents one = batch.events.part(index, 1);
    const int place = static_cast<int>(index) + 1;
    review(only, one.momenta, place, weights);
    event_.momenta.assign(one.momenta, one.momenta + one.strides.event);
    event_.weighed = &weights;
    event_.coupling = RunSettings(place).coupling;
    call_smatrix(one, place, batch.given_diagrams != nullptr ? batch.given_diagrams + index : nullptr);
  });
}

void MadEventJob::start_event(int number, const double* momenta, int place, double* diagrams, double* flows) {
  Matrix& chosen = matrix(number);
  const CallerNumbering& numbers = chosen.instance->numbering();
  const auto hand_over = [&](const Weights& weights) {
    event_.helicity_squares = weights.helicities;
    std::ranges::copy(weights.flows, flows);
    std::fill_n(diagrams, numbers.diagrams, 0.0);
    for (std::size_t channel = 0; channel < weights.channels.size(); ++channel)
      diagrams[numbers.channels[channel].diagram] = weights.channels[channel];
  };
  const RunSettings settings(place);
  if (event_.weighed == nullptr) {
    const double alpha_s = alpha_s_for(settings.coupling);
    const ChannelEvents one{.events = {.count = 1, .momenta = momenta, .alpha_s = &alpha_s},
                            .weighs_by_diagram = settings.strategy == 1 || !chosen.file.knows_strategies};
    chosen.instance->weigh(one, [&](std::int64_t, Weights& weights) {
      review(chosen, momenta, place, weights);
      hand_over(weights);
    });
  } else if (event_.has_momenta(momenta) && settings.coupling == event_.coupling) {
    hand_over(*event_.weighed);
  } else {
    // An edited SMATRIX1 has changed the event since its batch was weighed.
    hand_over(fortran_weights(chosen.file, numbers, momenta, place, *event_.weighed));
  }
  event_.numbering = &numbers;
  event_.momenta.assign(momenta, momenta + 4 * std::ssize(numbers.helicities[0]));
}

bool MadEventJob::Event::has_momenta(const double* others) const {
  return std::memcmp(momenta.data(), others, momenta.size() * sizeof(double)) == 0;
}

double MadEventJob::helicity_square(const double* momenta, const int* helicities, int number) const {
  if (event_.numbering == nullptr) fail("SMATRIX has been edited, and no longer starts its sum with ANS = 0D0");
  const std::vector<int>& expected = event_.numbering->helicities.at(number - 1);
  if (!event_.has_momenta(momenta) || !std::equal(expected.begin(), expected.end(), helicities))
    fail("SMATRIX has been edited to change the momenta or helicities within its sum, which Kaon cannot follow");
  return event_.helicity_squares[number - 1];
}

// MadEvent goes on with momenta that rounding has taken off shell, so those events are left to the Fortran.
void MadEventJob::review(Matrix& matrix, const double* momenta, int place, Weights& weights) const {
  weights.scale_value(matrix.instance->process().divisor());
  if (!matrix.comparison.samples_next_event() && mode_ == 1 && !weights.fault) return;
  const Weights fortran = fortran_weights(matrix.file, matrix.instance->numbering(), momenta, place, weights);
  if (mode_ == -2) std::printf(" kaon: Fortran %.15e, Kaon %.15e\n", fortran.value, weights.value);
  if (mode_ != 0) matrix.comparison.add(weights, fortran);
  if (weights.fault || mode_ == 0) weights = fortran;
}

extern "C" {

/// JAMP2 starts at 0, where it has the number of flows.
void kaon_madevent_event_(const int* number, const double* momenta, const int* place, double* amp2, double* jamp2) {
  MadEventJob::serve([&](MadEventJob& job) { job.start_event(*number, momenta, *place, amp2, jamp2 + 1); });
}

void kaon_madevent_helicity_(const double* momenta, const int* helicities, const int* number, double* square) {
  MadEventJob::serve([&](const MadEventJob& job) { *square = job.helicity_square(momenta, helicities, *number); });
}
}

}  // namespace kaon::detail::madgraph
