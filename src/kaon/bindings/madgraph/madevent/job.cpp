#include "kaon/bindings/madgraph/madevent/job.hpp"

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <numbers>

#include "kaon/bindings/madgraph/madevent/added_files.hpp"
#include "kaon/core/text/text.hpp"

// The glue's two subroutines. They are weak, since only a converted folder's program has them.
extern "C" {
[[gnu::weak]] void kaon_fortran_(const int* number, const double* momenta, const int* helicities, const int* helicity,
                                 const int* place, const int* diagram_count, const int* flow_count, double* square,
                                 double* diagrams, double* flows);
[[gnu::weak]] void kaon_settings_(const int* place, double* coupling, double* least_width, double* polarisations,
                                  int* strategy);
}

namespace kaon::detail::madgraph {
namespace {

struct RunSettings {
  explicit RunSettings(int place = 1) { kaon_settings_(&place, &coupling, &least_width, polarisations, &strategy); }

  double coupling = 0;
  /// small_width_treatment: no width but zero is less than this times the mass.
  double least_width = 0;
  /// 1 for an unpolarised beam, and up to 2 in magnitude for a polarised one.
  double polarisations[2] = {};
  int strategy = 1;
};

/// CUDACPP may build the program in a folder below the subprocess's.
std::filesystem::path subprocess_of_program() {
  if (kaon_fortran_ == nullptr) fail("this library serves only the MadEvent folder that it was made for");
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

/// An exception could not say which program has failed, and would leave a core file in each of MadEvent's jobs.
template <class Work>
void exit_on_error(const Work& work) noexcept {
  try {
    work();
  } catch (const std::exception& exception) {
    std::fprintf(stderr, "kaon: %s\n", exception.what());
    std::exit(1);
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
  const bool has_fbridge = uses_fbridge(subprocess_);
  require_no_polarised_beam(
      {!has_fbridge && matrix.file.polarises_beam[0], !has_fbridge && matrix.file.polarises_beam[1]});
  const Process process(model_, matrix.file.process);
  matrix.instance.emplace(std::vector{process}, WeightOptions{folder_.t_channel_widths, !has_fbridge},
                          [this, &matrix, process] { return subprocess_.numbering(matrix.file, process); });
  return matrix;
}

void MadEventJob::evaluate(const ChannelEvents& batch) {
  Matrix& only = matrix(1);
  const CallerNumbering& numbers = only.instance->numbering();
  require_valid_inputs(batch, numbers);
  only.instance->weigh(batch, [&](std::int64_t place, Weights& weights) {
    review(only, batch.events.momenta + place * batch.events.strides.event, static_cast<int>(place) + 1, false,
           weights);
    weights.scale_value(1.0 / only.file.divisor);
    write_outputs(batch, numbers, place, weights);
  });
}

void MadEventJob::evaluate_one(int number, const double* momenta, int place, double* diagrams, double* flows) {
  Matrix& chosen = matrix(number);
  const RunSettings settings(place);
  const double alpha_s = settings.coupling * settings.coupling / (4 * std::numbers::pi);
  const ChannelEvents batch{.events = {.count = 1, .momenta = momenta, .alpha_s = &alpha_s},
                            .weighs_by_diagram = settings.strategy == 1 || !chosen.file.knows_strategies};
  const CallerNumbering& numbers = chosen.instance->numbering();
  chosen.instance->weigh(batch, [&](std::int64_t, Weights& weights) {
    review(chosen, momenta, place, mode_ != 1, weights);
    helicity_squares_ = weights.helicities;
    std::ranges::copy(weights.flows, flows);
    std::fill_n(diagrams, numbers.diagrams, 0.0);
    for (std::size_t channel = 0; channel < weights.channels.size(); ++channel)
      diagrams[numbers.channels[channel].diagram] = weights.channels[channel];
  });
}

// MadEvent goes on with momenta that rounding has taken off shell, so those events are left to the Fortran.
void MadEventJob::review(Matrix& matrix, const double* momenta, int place, bool compares, Weights& weights) const {
  weights.scale_value(matrix.instance->process().divisor());
  if (!matrix.comparison.samples_next_event() && !compares && !weights.fault) return;
  const Weights fortran = fortran_weights(matrix, momenta, place, weights);
  if (compares && mode_ == -2) std::printf(" kaon: Fortran %.15e, Kaon %.15e\n", fortran.value, weights.value);
  if (mode_ != 0) matrix.comparison.add(weights, fortran);
  if (weights.fault || mode_ == 0) weights = fortran;
}

Weights MadEventJob::fortran_weights(Matrix& matrix, const double* momenta, int place, const Weights& kaon) {
  const CallerNumbering& numbers = matrix.instance->numbering();
  const MatrixFile& file = matrix.file;
  Weights sum{.flows = std::vector<double>(file.flows),
              .channels = std::vector<double>(kaon.channels.size()),
              .left_out = kaon.left_out};
  std::vector<double> diagrams(file.diagrams), flows(file.flows);
  const int number = file.number();
  for (int helicity = 1; helicity <= std::ssize(numbers.helicities); ++helicity) {
    kaon_fortran_(&number, momenta, numbers.helicities[helicity - 1].data(), &helicity, &place, &file.diagrams,
                  &file.flows, &sum.helicities.emplace_back(), diagrams.data(), flows.data());
    sum.value += sum.helicities.back();
    std::ranges::transform(sum.flows, flows, sum.flows.begin(), std::plus());
    if (std::ranges::count(sum.left_out, helicity - 1) > 0) continue;
    for (std::size_t channel = 0; channel < sum.channels.size(); ++channel)
      sum.channels[channel] += diagrams[numbers.channels[channel].diagram];
  }
  return sum;
}

extern "C" {

/// JAMP2 starts at 0, where it has the number of flows.
void kaon_madevent_event_(const int* number, const double* momenta, const int* place, double* amp2, double* jamp2) {
  exit_on_error([&] { MadEventJob::get().evaluate_one(*number, momenta, *place, amp2, jamp2 + 1); });
}

void kaon_madevent_helicity_(const int* helicity, double* square) {
  *square = MadEventJob::get().helicity_square(*helicity);
}
}

}  // namespace kaon::detail::madgraph
