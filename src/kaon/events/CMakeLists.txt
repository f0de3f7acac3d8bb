kaon_unit(kaon_host events
  adaptation/adaptation.cpp
  adaptation/choice_kinds.cpp
  adaptation/weight_scales.cpp
  cuts/cut_rules.cpp
  cuts/cut_setting.cpp
  cuts/kinematic_bounds.cpp
  decays/branching_ratio.cpp
  decays/decay_channels.cpp
  guess/thinning.cpp
  guess/training_samples.cpp
  pdf/pdf_info.cpp
  pdf/pdf_search.cpp
  pdf/pdf_set.cpp
  pdf/strong_coupling.cpp
  pdf/table_ranges.cpp
  phase_space/channels.cpp
  processes/conservation_laws.cpp
  processes/diagram_numbering.cpp
  processes/flavour_choices.cpp
  processes/poles.cpp
  processes/process_pattern.cpp
  processes/subprocesses.cpp
  sampling/point_shares.cpp
  sampling/weight_totals.cpp
  setup/beam_setup.cpp
  setup/cut_setup.cpp
  setup/madgraph_defaults.cpp
  setup/matching_setup.cpp
  setup/pdf_setup.cpp
  setup/run_card.cpp
  setup/run_card_keys.cpp
  setup/run_setup.cpp
  setup/scale_setup.cpp
  setup/spin_setup.cpp
  unweighting/colour_lines.cpp
  unweighting/maximum_weights.cpp
  unweighting/resonances.cpp
)
kaon_eigen_sources(guess/network_fit.cpp)
kaon_unit(kaon_host cards
  output/hdf5_table.cpp
  output/lhe_format.cpp
  output/lhe_header.cpp
  output/lheh5_file.cpp
  sampling/saved_grid.cpp
  script/card_edits.cpp
  script/command_lines.cpp
  script/madspin_card.cpp
  script/production_cards.cpp
  script/reweight_card.cpp
  script/script.cpp
  weights/reachable_points.cpp
  weights/systematics_options.cpp
  weights/variations.cpp
)
target_link_libraries(kaon_host PRIVATE $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
if(KAON_HDF5)
  target_link_libraries(kaon_host PRIVATE ${HDF5_LIBRARY})
  target_include_directories(kaon_host SYSTEM PRIVATE ${HDF5_INCLUDE_DIR})
  target_compile_definitions(kaon_host PRIVATE KAON_HDF5)
endif()
# The name of yaml-cpp's target depends on its version.
target_link_libraries(kaon_host PRIVATE ${YAML_CPP_LIBRARIES})
kaon_unit(kaon_kernels events
  cuts/divergences.cpp
  cuts/limit_probes.cpp
  decays/decay_widths.cpp
  guess/guess_trainer.cpp
  output/event_file.cpp
  pdf/parton_densities.cpp
  run/extrapolated_share.cpp
  run/generator.cpp
  sampling/diagram_squares.cpp
  sampling/integrand.cpp
  sampling/integration.cpp
  sampling/off_shell_share.cpp
  sampling/point_batch.cpp
  sampling/point_clusterer.cpp
  sampling/promising_points.cpp
  sampling/weight_tally.cpp
  scales/diagram_tables.cpp
  unweighting/event_rounds.cpp
  unweighting/event_stream.cpp
  unweighting/kept_point.cpp
  unweighting/unweighter.cpp
)
kaon_unit(kaon_kernels sampling
  guess/first_stage.cpp
  guess/guess_inputs.cpp
  sampling/channel_sampler.cpp
)
kaon_unit(kaon_kernels finishing
  decays/decay_choice.cpp
  decays/decay_plan.cpp
  decays/decay_pool.cpp
  decays/spin_decays.cpp
  decays/try_batch.cpp
  run/event_finisher.cpp
  weights/reweighting.cpp
  weights/systematics.cpp
)
