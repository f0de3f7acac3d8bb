#pragma once

// The steps by which a RunSetup resolves its options, cards and defaults, in their order.

#include "kaon/events/cuts/cut_rules.hpp"
#include "kaon/events/processes/process_pattern.hpp"
#include "kaon/events/setup/run_setup.hpp"

namespace kaon::detail::events {

/// The run card's name of a setting for beam 0 or 1, such as lpp1.
inline std::string for_beam(std::string_view key, int beam) { return fmt::format("{}{}", key, beam + 1); }

/// For a multiparticle, its first member.
inline const Particle& first_particle(const ProcessPattern& pattern, int leg) {
  return pattern.model().particles[pattern.legs()[leg].particles[0]];
}

/// Adds the settings that the card lacks, as MadGraph would choose them for these processes.
void add_madgraph_defaults(RunCard& card, const std::vector<ProcessPattern>& patterns, const GeneratorOptions& options);
/// Sets the jet cuts that MadEvent ties to xqcut.
void adjust_cuts_to_matching(RunSetup& setup);
/// Sets the beams.
void choose_beams(RunSetup& setup, const ProcessPattern& pattern, const GeneratorOptions& options);
/// Sets the PDF and the strong coupling. Collective.
void choose_pdf(RunSetup& setup, const Communicator& communicator, const std::vector<ProcessPattern>& patterns,
                const GeneratorOptions& options);
/// Sets the scales.
void choose_scales(RunSetup& setup, const ProcessPattern& pattern, const GeneratorOptions& options);
/// Sets the rules of clustering and matching.
void choose_clustering(RunSetup& setup);
/// Each pattern once for each helicity of a polarised beam.
std::vector<ProcessPattern> with_polarised_beams(const RunSetup& setup, std::vector<ProcessPattern> patterns);
/// As RunSetup::helicity_frame.
std::uint32_t helicity_frame_of(const RunCard& card, bool is_decay);
/// Drops the groups in which no event can pass the cuts, and lists the cuts on the others. If none is left, it refuses
/// the cuts that are to blame.
void settle_cuts(RunSetup& setup);
/// Warns of a fixed scale beyond the PDF's grid or the strong coupling's table.
void check_fixed_scales(RunSetup& setup);

}  // namespace kaon::detail::events
