target_sources(kaon_host PRIVATE
  codegen/codegen.cpp
  model/param_card.cpp
  model/process.cpp
  model/standard_model.cpp
  momenta_file.cpp
  table/amplitude_steps.cpp
  table/colour_flow.cpp
  table/colour_span.cpp
  table/colour_steps.cpp
  table/colour_sum.cpp
  table/current_cache.cpp
  table/diagrams.cpp
  table/helicity_plan.cpp
  table/orderings.cpp
  table/program.cpp
  table/size_limits.cpp
  table/table.cpp
  table/table_writer.cpp
  table/vertex_terms.cpp
)
target_sources(kaon PRIVATE
  event_details.cpp
  executable.cpp
  flat_phase_space.cpp
  matrix_element.cpp
  momenta.cpp
)
