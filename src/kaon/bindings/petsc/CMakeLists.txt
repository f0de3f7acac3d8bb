# The plug-in that a PETSc program loads with -dll_append.

include(${PROJECT_SOURCE_DIR}/cmake/Petsc.cmake)
if(NOT KAON_PETSC)
  return()
endif()

# It needs only the C interface, so no GPU compiler sees PETSc's headers.
add_library(kaon_petsc_objects OBJECT)
kaon_unit(kaon_petsc_objects petsc growth.cpp kaon_pc.cpp krylov_solve.cpp ksp_kinds.cpp matrix_rows.cpp
  matrix_solver.cpp operator_probes.cpp petsc_hints.cpp petsc_options.cpp plugin.cpp)
kaon_offer_host_headers(kaon_petsc_objects)
target_link_libraries(kaon_petsc_objects PRIVATE PkgConfig::PETSC)
set(shared_kokkos "")
if(kokkos_type STREQUAL SHARED_LIBRARY)
  set(shared_kokkos $<TARGET_SONAME_FILE_NAME:Kokkos::kokkoscore>)
endif()
target_compile_definitions(kaon_petsc_objects PRIVATE KAON_SHARED_KOKKOS="${shared_kokkos}")
kaon_compile_flags(kaon_petsc_objects)

add_library(kaon_petsc MODULE $<TARGET_OBJECTS:kaon_petsc_objects>)
add_library(Kaon::petsc ALIAS kaon_petsc)
target_link_libraries(kaon_petsc PRIVATE kaon_kernels PkgConfig::PETSC ${CMAKE_DL_LIBS})
# PETSc often brings a Kokkos of its own, as Debian's does with Trilinos, so neither may see the other's symbols. Exit
# handlers forbid unloading.
target_link_options(kaon_petsc PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map
  LINKER:-Bsymbolic LINKER:-z,nodelete LINKER:-z,defs LINKER:--as-needed)
set_target_properties(kaon_petsc PROPERTIES
  EXPORT_NAME petsc LINKER_LANGUAGE CXX LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR} INSTALL_RPATH_USE_LINK_PATH ON)
if(KAON_INSTALL)
  install(TARGETS kaon_petsc EXPORT KaonTargets DESTINATION ${CMAKE_INSTALL_LIBDIR})
endif()
