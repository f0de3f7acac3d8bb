target_sources(kaon_host PRIVATE
  matrix_market_header.cpp
)
target_sources(kaon PRIVATE
  entry_collector.cpp
  files.cpp
  host_rows.cpp
  matrix.cpp
  matrix_market_read.cpp
  matrix_market_write.cpp
  matrix_properties.cpp
  model_problems.cpp
  petsc_binary.cpp
  sliced_matrix.cpp
  slices.cpp
  vector.cpp
)
