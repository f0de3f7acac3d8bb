kaon_unit(kaon_host sparse
  io/matrix_market_header.cpp
  io/plain_table.cpp
  partition/graph_partition.cpp
)
kaon_unit(kaon_kernels sparse
  assembly/assembly.cpp
  assembly/element_pattern.cpp
  assembly/entry_collector.cpp
  assembly/node_rows.cpp
  assembly/remote_additions.cpp
  formats/host_rows.cpp
  formats/matrix.cpp
  formats/matrix_properties.cpp
  formats/multi_vector.cpp
  formats/real_form.cpp
  formats/slice_values.cpp
  formats/sliced_matrix.cpp
  formats/slices.cpp
  formats/vector.cpp
  gallery/model_problems.cpp
  io/files.cpp
  io/matrix_market_read.cpp
  io/matrix_market_write.cpp
  io/petsc_binary.cpp
  partition/reordering.cpp
  partition/repartition.cpp
  partition/row_subset.cpp
  product/algebra.cpp
  product/diagonal_scaling.cpp
  product/remote_rows.cpp
  product/row_messages.cpp
  product/row_pool.cpp
  product/transpose.cpp
  product/triple_product.cpp
)
target_sources(kaon_kernels PRIVATE product/sum.cpp product/thread_product.cpp)
if(NOT KAON_BACKEND MATCHES "openmp|serial")
  target_sources(kaon_kernels PRIVATE product/team_product.cpp)
endif()

if(KAON_SCOTCH)
  include(${PROJECT_SOURCE_DIR}/cmake/Scotch.cmake)
  target_link_libraries(kaon_host PRIVATE ${KAON_SCOTCH_LIBRARIES})
  target_include_directories(kaon_host SYSTEM PRIVATE ${SCOTCH_INCLUDE_DIR})
  target_compile_definitions(kaon_host PRIVATE KAON_SCOTCH)
endif()
