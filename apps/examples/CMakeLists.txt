# A project of its own, which builds against an installed Kaon:
#   cmake -S apps/examples -B build-examples -DCMAKE_PREFIX_PATH=<Kaon's prefix>
#   cmake --build build-examples && ctest --test-dir build-examples
cmake_minimum_required(VERSION 3.22)
project(KaonExamples LANGUAGES CXX)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
set(CMAKE_CXX_EXTENSIONS OFF)
if(NOT TARGET Kaon::kaon)
  find_package(Kaon 0.1 REQUIRED)
endif()
enable_testing()

# kaon_example(SOURCE [LIBRARY...]) builds a program, and tests that it ends with status 0 on one rank and on three.
function(kaon_example source)
  cmake_path(GET source STEM name)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE Kaon::kaon ${ARGN})
  if(NOT PROJECT_IS_TOP_LEVEL)
    return()
  endif()
  add_test(NAME ${name} COMMAND ${name})
  add_test(NAME ${name}.3_ranks COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} 3 $<TARGET_FILE:${name}>)
  set_property(TEST ${name} ${name}.3_ranks PROPERTY ENVIRONMENT OMPI_ALLOW_RUN_AS_ROOT=1
    OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1 OMPI_MCA_ess_singleton_isolated=1
    PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe)
endfunction()

kaon_example(own_matrix.cpp)
kaon_example(matrix_free.cpp)
kaon_example(own_assembly.cpp)
kaon_example(new_pde.cpp)
kaon_example(two_communicators.cpp)
kaon_example(matrix_elements.cpp)

find_package(PkgConfig QUIET)
if(PKG_CONFIG_FOUND)
  pkg_check_modules(PETSC QUIET IMPORTED_TARGET PETSc)
endif()
if(PETSC_FOUND)
  # PETSc's header refuses any MPI but its own.
  include(CheckCXXSourceCompiles)
  set(CMAKE_REQUIRED_LIBRARIES PkgConfig::PETSC MPI::MPI_CXX)
  check_cxx_source_compiles("#include <petscsys.h>\nint main() { PetscScalar one = 1; double* real = &one; }" PETSC_SUITS)
endif()
if(PETSC_SUITS)
  kaon_example(inside_petsc.cpp PkgConfig::PETSC)
else()
  message(STATUS "No real, double-precision PETSc for Kaon's MPI is on PKG_CONFIG_PATH, so its example is left out")
endif()
