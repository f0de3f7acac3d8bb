# Finds a PETSc that the plug-in can be built for, as the target PkgConfig::PETSC, and sets KAON_PETSC. The option is on
# by default if there is one, unless Kaon is part of another project or of a Python wheel.

if(NOT "$ENV{PETSC_DIR}" STREQUAL "")
  list(PREPEND CMAKE_PREFIX_PATH $ENV{PETSC_DIR}/$ENV{PETSC_ARCH})
endif()
find_package(PkgConfig QUIET)
if(PKG_CONFIG_FOUND)
  pkg_check_modules(PETSC QUIET IMPORTED_TARGET GLOBAL PETSc>=3.18)
endif()

if(PETSC_FOUND)
  # PETSc's header refuses any MPI but its own.
  include(CheckCXXSourceCompiles)
  set(CMAKE_REQUIRED_LIBRARIES PkgConfig::PETSC MPI::MPI_CXX)
  check_cxx_source_compiles("#include <petscsys.h>\nint main() { PetscScalar one = 1; double* real = &one; }" PETSC_SUITS)
  unset(CMAKE_REQUIRED_LIBRARIES)
endif()

set(obstacle "")
if(NOT PETSC_FOUND)
  set(obstacle "pkg-config finds no PETSc of version 3.18 or later")
elseif(NOT PETSC_SUITS)
  set(obstacle "The PETSc in ${PETSC_PREFIX} is not for real doubles, or not for the MPI of ${MPI_CXX_COMPILER}")
elseif(KAON_FUZZ OR NOT KAON_KOKKOS_IS_SHAREABLE)
  set(obstacle "This build cannot go into a library that other programs load")
endif()

set(is_wanted OFF)
if(NOT obstacle AND PROJECT_IS_TOP_LEVEL AND NOT SKBUILD)
  set(is_wanted ON)
endif()
option(KAON_PETSC "Build the plug-in that gives PETSc programs -pc_type kaon" ${is_wanted})
if(KAON_PETSC AND obstacle)
  message(FATAL_ERROR "${obstacle}. Name another with PETSC_DIR and PETSC_ARCH in a fresh build folder, or do without \
the plug-in: -DKAON_PETSC=OFF.")
elseif(obstacle)
  message(STATUS "Kaon: ${obstacle}, so the PETSc plug-in is left out")
endif()
