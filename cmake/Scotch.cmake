# Finds PT-Scotch, and sets SCOTCH_INCLUDE_DIR and KAON_SCOTCH_LIBRARIES.

find_path(SCOTCH_INCLUDE_DIR ptscotch.h PATH_SUFFIXES scotch REQUIRED)
set(KAON_SCOTCH_LIBRARIES "")
foreach(name ptscotch scotch ptscotcherr)
  string(TOUPPER ${name}_LIBRARY variable)
  find_library(${variable} ${name} REQUIRED)
  list(APPEND KAON_SCOTCH_LIBRARIES ${${variable}})
endforeach()

# A PT-Scotch for another MPI would link, and crash at its first call.
file(STRINGS ${PTSCOTCH_LIBRARY} open_mpi_symbols REGEX "^ompi_mpi_" LIMIT_COUNT 1)
if(open_mpi_symbols AND NOT KAON_OPEN_MPI)
  message(FATAL_ERROR "${PTSCOTCH_LIBRARY} is built for Open MPI, but Kaon is to use the MPI of ${MPI_CXX_COMPILER}. \
Name a PT-Scotch for that MPI with CMAKE_PREFIX_PATH in a fresh build folder, or do without it: -DKAON_SCOTCH=OFF.")
endif()
