# Finds HDF5, and sets KAON_HDF5, HDF5_INCLUDE_DIR and HDF5_LIBRARY. One rank writes, so a serial build serves any MPI.

find_path(HDF5_INCLUDE_DIR hdf5.h PATH_SUFFIXES hdf5/serial)
find_library(HDF5_LIBRARY NAMES hdf5_serial hdf5)
set(is_found OFF)
if(HDF5_INCLUDE_DIR AND HDF5_LIBRARY)
  set(is_found ON)
endif()
option(KAON_HDF5 "Write events as LHEH5 too" ${is_found})
if(KAON_HDF5 AND NOT is_found)
  message(FATAL_ERROR "HDF5 was not found. Name its installation with CMAKE_PREFIX_PATH, or do without it: -DKAON_HDF5=OFF.")
endif()
