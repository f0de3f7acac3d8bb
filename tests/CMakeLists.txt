find_package(GTest REQUIRED)
find_package(Python3 REQUIRED COMPONENTS Interpreter)

add_library(kaon_host_tests OBJECT)
kaon_unit(kaon_host_tests host
  core/communicator_test.cpp
  core/files_test.cpp
  core/text_test.cpp
  support/main.cpp
)
target_sources(kaon_host_tests PRIVATE core/constants_test.cpp)
set_source_files_properties(core/constants_test.cpp PROPERTIES COMPILE_OPTIONS -O3)
target_include_directories(kaon_host_tests PUBLIC .)
target_link_libraries(kaon_host_tests PUBLIC GTest::gtest)
kaon_offer_host_headers(kaon_host_tests)
kaon_compile_flags(kaon_host_tests)

add_executable(kaon_tests)
kaon_unit(kaon_tests core
  core/access_test.cpp
  core/memory_pool_test.cpp
  core/numbers_test.cpp
  core/pack_functions_test.cpp
  sparse/algebra_test.cpp
  sparse/assembly_test.cpp
  sparse/files_test.cpp
  sparse/product_test.cpp
)
target_sources(kaon_tests PRIVATE sparse/crs_matrix_test.cpp)
target_link_libraries(kaon_tests PRIVATE kaon_host_tests Kaon::kaon)
target_include_directories(kaon_tests SYSTEM PRIVATE ${RANDOM123_INCLUDE_DIR})
kaon_compile_flags(kaon_tests)
# The tests' own code need not be fast, and compiles in half the time.
target_compile_options(kaon_host_tests PRIVATE -O1)
if(NOT KAON_BACKEND STREQUAL cuda)
  target_compile_options(kaon_tests PRIVATE -O1)
endif()

set(environment
  OMPI_ALLOW_RUN_AS_ROOT=1
  OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
  OMPI_MCA_mpi_yield_when_idle=1
  OMPI_MCA_odls_base_sigkill_timeout=0
  # Otherwise each of thousands of starts waits a quarter of a second for network hardware.
  OMPI_MCA_pml=ob1
  OMPI_MCA_rmaps_base_oversubscribe=1
  # Idle threads would otherwise spin, and take a core from another test.
  OMP_WAIT_POLICY=passive
  PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
  PYTHONDONTWRITEBYTECODE=1
  PYTHONPATH=${CMAKE_CURRENT_SOURCE_DIR}/cli
  KAON=$<TARGET_FILE:kaon_program>
  KAON_CMAKE=${CMAKE_COMMAND}
  KAON_HDF5=$<BOOL:${KAON_HDF5}>
  KAON_MADEVENT_SCALES=$<TARGET_FILE:madevent_scales>
  KAON_MPIRUN=${MPIEXEC_EXECUTABLE}
  KAON_MUMPS=$<BOOL:${KAON_MUMPS}>
  KAON_SCOTCH=$<BOOL:${KAON_SCOTCH}>
)
# LD_PRELOAD has no way to quote a space.
if(NOT KAON_OPEN_MPI AND NOT PROJECT_BINARY_DIR MATCHES "[ :]")
  add_library(yield_when_idle MODULE support/yield_when_idle.cpp)
  target_link_libraries(yield_when_idle PRIVATE ${CMAKE_DL_LIBS})
  list(APPEND environment LD_PRELOAD=$<TARGET_FILE:yield_when_idle>)
endif()

# kaon_test(NAME name COMMAND ... [LABELS ...] [ENVIRONMENT ...])
# Tests run side by side. Ranks spin while they wait, so a test that keeps several busy counts as two.
function(kaon_test)
  cmake_parse_arguments(PARSE_ARGV 0 test "" NAME "COMMAND;LABELS;ENVIRONMENT")
  add_test(NAME ${test_NAME} COMMAND ${test_COMMAND} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  list(APPEND environment ${test_ENVIRONMENT})
  set(cores 1)
  if(test_NAME MATCHES "_ranks$")
    set(cores 2)
  endif()
  set_tests_properties(${test_NAME} PROPERTIES
    ENVIRONMENT "${environment}" LABELS "${test_LABELS}" PROCESSORS ${cores} TIMEOUT 900)
endfunction()

add_subdirectory(package)
add_subdirectory(amplitude)
add_subdirectory(solve)
add_subdirectory(pde)
add_subdirectory(bindings)
add_subdirectory(events)
add_subdirectory(fuzz)

foreach(part Core Sparse Solve Pde Amplitude)
  string(TOLOWER ${part} name)
  set(command $<TARGET_FILE:kaon_tests> --gtest_filter=${part}*)
  kaon_test(NAME ${name}.2_threads COMMAND ${command} ENVIRONMENT OMP_NUM_THREADS=2)
  # Each rank evaluates matrix elements on its own; the command line's tests cover sharing out events.
  if(NOT part STREQUAL Amplitude)
    foreach(ranks 2 4)
      kaon_test(NAME ${name}.${ranks}_ranks COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${ranks} ${command})
    endforeach()
  endif()
endforeach()
kaon_test(NAME core.16_ranks
  COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} 16 $<TARGET_FILE:kaon_tests> --gtest_filter=Core*:SparseProduct*)
kaon_test(NAME core.staged_halos ENVIRONMENT KAON_GPU_AWARE_MPI=0
  COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} 3 $<TARGET_FILE:kaon_tests> --gtest_filter=CoreAccess*:SparseProduct*)

# On a CPU the target only tells the linter the file's flags.
add_library(host_view_as_device_view OBJECT EXCLUDE_FROM_ALL core/host_view_as_device_view.cpp)
target_link_libraries(host_view_as_device_view PRIVATE Kaon::kaon)
if(NOT KAON_BACKEND MATCHES "openmp|serial")
  kaon_test(NAME core.host_view_is_no_device_view
    COMMAND ${CMAKE_COMMAND} --build ${PROJECT_BINARY_DIR} --target host_view_as_device_view)
  set_tests_properties(core.host_view_is_no_device_view PROPERTIES
    PASS_REGULAR_EXPRESSION "[Ii]ncompatible View|no instance of constructor|no matching constructor")
endif()

if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64 AND KAON_BACKEND MATCHES "openmp|serial")
  target_sources(kaon_tests PRIVATE core/narrow_flags_test.cpp)
  set_source_files_properties(core/narrow_flags_test.cpp PROPERTIES COMPILE_OPTIONS -mno-avx)

  add_executable(other_processor core/other_processor.cpp ${PROJECT_SOURCE_DIR}/src/kaon/core/startup/processor_check.cpp)
  target_include_directories(other_processor PRIVATE ${PROJECT_SOURCE_DIR}/src)
  target_compile_options(other_processor PRIVATE -mxop -mavx512f)
  kaon_test(NAME core.other_processor COMMAND other_processor)
  set_tests_properties(core.other_processor PROPERTIES PASS_REGULAR_EXPRESSION "this processor lacks.*KAON_NATIVE=OFF")
endif()

add_subdirectory(cli)
if(KAON_PYTHON)
  add_subdirectory(python)
endif()
