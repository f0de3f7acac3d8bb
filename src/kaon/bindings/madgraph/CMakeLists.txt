# The blank library that kaon library fills in for a process.

# In a unit, this would be linked into the blank library, whose marker must occur only once.
target_sources(kaon_host PRIVATE embedded_process.cpp)
kaon_unit(kaon_host madgraph
  channels/caller_numbering.cpp
  channels/channel_events.cpp
  channels/generation_order.cpp
  channels/own_numbering.cpp
  channels/weight_tables.cpp
  folder_numbering.cpp
  madevent/added_files.cpp
  madevent/conversion.cpp
  madevent/folders.cpp
  madevent/fortran_comparison.cpp
  madevent/fortran_text.cpp
  madevent/matrix_file.cpp
  madevent/replaced_sources.cpp
  subprocess_list.cpp
)

# Only a program that has the sanitizers could load a library that has them.
if(KAON_FUZZ OR NOT KAON_KOKKOS_IS_SHAREABLE)
  return()
endif()

add_library(kaon_madgraph MODULE)
kaon_unit(kaon_madgraph madgraph_library
  channels/event_weigher.cpp
  channels/probe_point.cpp
  channels/table_runner.cpp
  fbridge.cpp
  instance.cpp
  madevent/fortran_calls.cpp
  madevent/job.cpp
  this_library.cpp
  umami.cpp
)
target_link_libraries(kaon_madgraph PRIVATE kaon_kernels)
kaon_compile_flags(kaon_madgraph)
# A program loads one library for each process, so none may see another's symbols. Exit handlers forbid unloading.
target_link_options(kaon_madgraph PRIVATE
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map LINKER:-Bsymbolic LINKER:-z,nodelete LINKER:-z,defs)
set_target_properties(kaon_madgraph PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR} INSTALL_RPATH_USE_LINK_PATH ON)
