# The blank library that kaon library fills in for a process.

target_sources(kaon_host PRIVATE stamp.cpp)

# Only a program that has the sanitizers could load a library that has them.
if(KAON_FUZZ)
  return()
endif()

# Kokkos's own default is a static library that cannot go into a shared one.
get_target_property(kokkos_is_imported Kokkos::kokkoscore IMPORTED)
if(kokkos_is_imported)
  include(CheckLinkerFlag)
  get_target_property(kokkos_core Kokkos::kokkoscore LOCATION)
  check_linker_flag(CXX "-shared;-Wl,--whole-archive;${kokkos_core};-Wl,--no-whole-archive" KAON_KOKKOS_IS_SHAREABLE)
else()
  get_target_property(KAON_KOKKOS_IS_SHAREABLE Kokkos::kokkoscore POSITION_INDEPENDENT_CODE)
endif()
if(NOT KAON_KOKKOS_IS_SHAREABLE)
  message(STATUS "Kaon: kaon library is left out, since Kokkos lacks CMAKE_POSITION_INDEPENDENT_CODE")
  return()
endif()

add_library(kaon_madgraph MODULE fbridge.cpp instance.cpp umami.cpp)
target_link_libraries(kaon_madgraph PRIVATE kaon)
kaon_compile_flags(kaon_madgraph)
# A program loads one library for each process, so none may see another's symbols. Exit handlers forbid unloading.
target_link_options(kaon_madgraph PRIVATE
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map LINKER:-Bsymbolic LINKER:-z,nodelete LINKER:-z,defs)
set_target_properties(kaon_madgraph PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR} INSTALL_RPATH_USE_LINK_PATH ON)
