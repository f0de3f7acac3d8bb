# Lets pip's build take its objects from ccache, where scripts/build has left them. That works for any copy of the
# source, such as pip's own clone, because both builds have ccache see paths relative to their build folder.

find_program(KAON_CCACHE ccache)
# Kokkos sends GPU code to its own compiler through the launcher that ccache would take.
if(KAON_CCACHE AND KAON_BACKEND MATCHES "openmp|serial" AND NOT DEFINED CMAKE_CXX_COMPILER_LAUNCHER)
  set(CMAKE_CXX_COMPILER_LAUNCHER ${CMAKE_COMMAND} -E env CCACHE_BASEDIR=${PROJECT_SOURCE_DIR} ${KAON_CCACHE})
endif()
