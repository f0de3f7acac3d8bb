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
  # Kaon::fortran exists if Fortran is enabled first.
  enable_language(C)
  include(CheckLanguage)
  check_language(Fortran)
  if(CMAKE_Fortran_COMPILER)
    enable_language(Fortran)
  endif()
  find_package(Kaon 0.1 REQUIRED)
endif()
enable_testing()

# kaon_example_tests(PROGRAM [ARGUMENT...]) tests that a program ends with status 0 on one rank and on three.
function(kaon_example_tests name)
  if(NOT PROJECT_IS_TOP_LEVEL)
    return()
  endif()
  add_test(NAME ${name} COMMAND ${name} ${ARGN})
  add_test(NAME ${name}.3_ranks COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} 3 $<TARGET_FILE:${name}> ${ARGN})
  set_property(TEST ${name} ${name}.3_ranks PROPERTY ENVIRONMENT OMPI_ALLOW_RUN_AS_ROOT=1
    OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1 OMPI_MCA_ess_singleton_isolated=1
    PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe)
endfunction()

# kaon_example(SOURCE [LIBRARY...]) builds a program that links Kaon, with those tests.
function(kaon_example source)
  cmake_path(GET source STEM name)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE Kaon::kaon ${ARGN})
  kaon_example_tests(${name})
endfunction()

kaon_example(own_matrix.cpp)
kaon_example(matrix_free.cpp)
kaon_example(own_assembly.cpp)
kaon_example(new_pde.cpp)
kaon_example(two_communicators.cpp)
kaon_example(matrix_elements.cpp)

if(CMAKE_C_COMPILER_LOADED)
  kaon_example(c_solver.c)
  kaon_example(c_events.c)
endif()
if(CMAKE_Fortran_COMPILER_LOADED)
  kaon_example(fortran_bridge.f90 Kaon::fortran)
  find_package(MPI COMPONENTS Fortran)
  if(MPI_Fortran_HAVE_F90_MODULE)
    kaon_example(fortran_solver.f90 Kaon::fortran MPI::MPI_Fortran)
  endif()
endif()

# Kaon::petsc is the plug-in, which the program loads and does not link.
find_package(PkgConfig QUIET)
if(TARGET Kaon::petsc AND PKG_CONFIG_FOUND)
  pkg_check_modules(PETSC QUIET IMPORTED_TARGET PETSc)
endif()
if(TARGET Kaon::petsc AND PETSC_FOUND)
  add_executable(inside_petsc inside_petsc.cpp)
  target_link_libraries(inside_petsc PRIVATE PkgConfig::PETSC MPI::MPI_CXX)
  kaon_example_tests(inside_petsc -dll_append $<TARGET_FILE:Kaon::petsc> -pc_type kaon)
else()
  message(STATUS "Kaon has no PETSc plug-in, or PETSc is not on PKG_CONFIG_PATH, so its example is left out")
endif()
