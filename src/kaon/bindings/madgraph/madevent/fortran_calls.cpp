#include "kaon/bindings/madgraph/madevent/fortran_calls.hpp"

#include <algorithm>

// They are weak, since only a converted folder's program has them. added_files.cpp has their source.
extern "C" {
[[gnu::weak]] void kaon_fortran_(const int* number, const double* momenta, const int* helicities, const int* helicity,
                                 const int* place, const int* diagram_count, const int* flow_count, double* square,
                                 double* diagrams, double* flows);
[[gnu::weak]] void kaon_settings_(const int* place, double* coupling, double* least_width, double* polarisations,
                                  int* strategy);
[[gnu::weak]] void kaon_set_configuration_(const int* channel);
[[gnu::weak]] void kaon_smatrix_(const double* momenta, const double* helicity_random, const double* flow_random,
                                 const int* channel, const int* place, double* value, int* helicity, int* flow);
}

namespace kaon::detail::madgraph {

bool program_has_glue() { return kaon_fortran_ != nullptr; }

RunSettings::RunSettings(int place) { kaon_settings_(&place, &coupling, &least_width, polarisations, &strategy); }

Weights fortran_weights(const MatrixFile& matrix, const CallerNumbering& numbering, const double* momenta, int place,
                        const Weights& like) {
  Weights sum{.flows = std::vector<double>(matrix.flows),
              .channels = std::vector<double>(like.channels.size()),
              .left_out = like.left_out};
  std::vector<double> diagrams(matrix.diagrams), flows(matrix.flows);
  const int number = matrix.number();
  for (int helicity = 1; helicity <= std::ssize(numbering.helicities); ++helicity) {
    kaon_fortran_(&number, momenta, numbering.helicities[helicity - 1].data(), &helicity, &place, &matrix.diagrams,
                  &matrix.flows, &sum.helicities.emplace_back(), diagrams.data(), flows.data());
    sum.value += sum.helicities.back();
    std::ranges::transform(sum.flows, flows, sum.flows.begin(), std::plus());
    if (std::ranges::count(sum.left_out, helicity - 1) > 0) continue;
    for (std::size_t channel = 0; channel < sum.channels.size(); ++channel)
      sum.channels[channel] += diagrams[numbering.channels[channel].diagram];
  }
  return sum;
}

void call_smatrix(const HostEvents& event, int place, const int* channel) {
  constexpr int any_channel = 1;
  if (channel != nullptr) kaon_set_configuration_(channel);
  kaon_smatrix_(event.momenta, event.helicity_randoms, event.flow_randoms, channel != nullptr ? channel : &any_channel,
                &place, event.values, event.helicities, event.flows);
}

}  // namespace kaon::detail::madgraph
