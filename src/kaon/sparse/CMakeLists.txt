target_sources(kaon_host PRIVATE
  graph_partition.cpp
  matrix_market_header.cpp
  plain_table.cpp
)
target_sources(kaon PRIVATE
  algebra.cpp
  assembly.cpp
  deliveries.cpp
  element_pattern.cpp
  entry_collector.cpp
  files.cpp
  host_rows.cpp
  matrix.cpp
  matrix_market_read.cpp
  matrix_market_write.cpp
  matrix_properties.cpp
  model_problems.cpp
  multi_vector.cpp
  node_rows.cpp
  petsc_binary.cpp
  remote_rows.cpp
  reordering.cpp
  repartition.cpp
  slice_values.cpp
  sliced_matrix.cpp
  slices.cpp
  transpose.cpp
  triple_product.cpp
  vector.cpp
)

if(KAON_SCOTCH)
  include(${PROJECT_SOURCE_DIR}/cmake/Scotch.cmake)
  target_link_libraries(kaon_host PRIVATE ${KAON_SCOTCH_LIBRARIES})
  target_include_directories(kaon_host SYSTEM PRIVATE ${SCOTCH_INCLUDE_DIR})
  set_source_files_properties(graph_partition.cpp TARGET_DIRECTORY kaon_host PROPERTIES COMPILE_DEFINITIONS KAON_SCOTCH)
endif()
