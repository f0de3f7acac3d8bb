target_sources(kaon_host PRIVATE
  lhe_format.cpp
  pdf/pdf_info.cpp
  pdf/pdf_set.cpp
  pdf/strong_coupling.cpp
  sampling/adaptation.cpp
  sampling/channels.cpp
  sampling/weight_totals.cpp
  setup/bounds.cpp
  setup/cuts.cpp
  setup/process_pattern.cpp
  setup/run_card.cpp
  setup/run_card_keys.cpp
  setup/run_setup.cpp
  setup/subprocesses.cpp
  unweighting/kept_point.cpp
)
target_sources(kaon PRIVATE
  generator.cpp
  integrator.cpp
  pdf/parton_densities.cpp
  sampling/integrand.cpp
  sampling/point_batch.cpp
  sampling/tally.cpp
  setup/divergences.cpp
  unweighting/event_stream.cpp
  unweighting/unweighter.cpp
)
