configure_file(core/config.hpp.in ${PROJECT_BINARY_DIR}/include/kaon/core/config.hpp)
include(${PROJECT_SOURCE_DIR}/cmake/ProjectFiles.cmake)
kaon_embed_project_files(${CMAKE_CURRENT_BINARY_DIR}/project_files.cpp)

# Code without kernels stays away from Kokkos, which keeps it quick to compile and out of a GPU compiler's hands.
add_library(kaon_host STATIC
  ${CMAKE_CURRENT_BINARY_DIR}/project_files.cpp
  amplitude/codegen/codegen.cpp
  amplitude/model/param_card.cpp
  amplitude/model/process.cpp
  amplitude/model/standard_model.cpp
  amplitude/momenta_file.cpp
  amplitude/table/amplitude_steps.cpp
  amplitude/table/colour_flow.cpp
  amplitude/table/colour_span.cpp
  amplitude/table/colour_steps.cpp
  amplitude/table/colour_sum.cpp
  amplitude/table/current_cache.cpp
  amplitude/table/diagrams.cpp
  amplitude/table/helicity_plan.cpp
  amplitude/table/orderings.cpp
  amplitude/table/program.cpp
  amplitude/table/size_limits.cpp
  amplitude/table/table.cpp
  amplitude/table/table_writer.cpp
  amplitude/table/vertex_terms.cpp
  core/communicator.cpp
  core/error.cpp
  core/input_file.cpp
  core/output_file.cpp
  core/partition.cpp
  core/placement.cpp
  core/profile.cpp
  core/schedule.cpp
  core/text.cpp
  solve/options.cpp
  sparse/matrix_market_header.cpp
)
target_include_directories(kaon_host PUBLIC ${PROJECT_SOURCE_DIR}/src ${PROJECT_BINARY_DIR}/include)
target_compile_features(kaon_host PUBLIC cxx_std_20)
target_link_libraries(kaon_host PUBLIC MPI::MPI_CXX fmt::fmt PRIVATE ZLIB::ZLIB)
kaon_compile_flags(kaon_host)

add_library(kaon STATIC
  amplitude/event_details.cpp
  amplitude/executable.cpp
  amplitude/flat_phase_space.cpp
  amplitude/matrix_element.cpp
  amplitude/momenta.cpp
  core/access.cpp
  core/backend.cpp
  core/chunked_loops.cpp
  core/context.cpp
  core/exact_sum.cpp
  core/field.cpp
  core/global_sums.cpp
  core/halo.cpp
  core/kernel.cpp
  core/runtime.cpp
  solve/cg.cpp
  solve/jacobi.cpp
  solve/pipelined_cg.cpp
  solve/solver.cpp
  sparse/entry_collector.cpp
  sparse/files.cpp
  sparse/host_rows.cpp
  sparse/matrix.cpp
  sparse/matrix_market_read.cpp
  sparse/matrix_market_write.cpp
  sparse/matrix_properties.cpp
  sparse/model_problems.cpp
  sparse/petsc_binary.cpp
  sparse/sliced_matrix.cpp
  sparse/slices.cpp
  sparse/vector.cpp
)
target_include_directories(kaon SYSTEM PUBLIC ${RANDOM123_INCLUDE_DIR})
target_link_libraries(kaon PUBLIC kaon_host Kokkos::kokkos Kokkos::kokkoskernels)
if(KAON_BACKEND STREQUAL cuda)
  # Under nvcc, fmt 9 turns constexpr off but still calls it.
  target_compile_definitions(kaon PUBLIC FMT_USE_CONSTEXPR=1 FMT_CONSTEVAL=)
  if(CUDAToolkit_VERSION VERSION_GREATER_EQUAL 12.4)
    # The amplitude interpreter's switch should be one jump, not a search. Kokkos's nvcc_wrapper does not know the flag.
    get_property(launcher GLOBAL PROPERTY RULE_LAUNCH_COMPILE)
    set_property(TARGET kaon PROPERTY RULE_LAUNCH_COMPILE "env NVCC_APPEND_FLAGS=--jump-table-density=0 ${launcher}")
  endif()
endif()
kaon_compile_flags(kaon)
add_library(Kaon::kaon ALIAS kaon)
