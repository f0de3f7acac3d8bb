# The package in the build folder. package.wheel runs some of the same files against an installed wheel.

list(APPEND environment PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/cli:${PROJECT_BINARY_DIR}/python)
# mpi4py's wheel can load either MPI, and must take Kaon's.
if(KAON_OPEN_MPI)
  list(APPEND environment MPI4PY_MPIABI=openmpi)
else()
  # It knows MPICH's library only by a name that Debian does not give it.
  list(GET MPI_CXX_LIBRARIES -1 mpi_library)
  file(CREATE_LINK ${mpi_library} ${CMAKE_CURRENT_BINARY_DIR}/libmpi.so.12 SYMBOLIC)
  list(APPEND environment MPI4PY_MPIABI=mpich LD_LIBRARY_PATH=${CMAKE_CURRENT_BINARY_DIR}:$ENV{LD_LIBRARY_PATH})
endif()
find_package(Python REQUIRED COMPONENTS Interpreter)
foreach(name events interpreter mpi pde process solve tensors tutorials)
  kaon_test(NAME python.${name} COMMAND Python::Interpreter tests/python/${name}_test.py LABELS python)
endforeach()

# Only beside the wheel's own build folder does ccache have the objects, without which this would take many minutes.
if(KAON_BACKEND STREQUAL openmp AND PROJECT_BINARY_DIR STREQUAL ${PROJECT_SOURCE_DIR}/build)
  kaon_test(NAME package.wheel COMMAND Python::Interpreter tests/package/wheel_test.py LABELS package python
    ENVIRONMENT KAON_BUILD_DIR=${PROJECT_BINARY_DIR} PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/cli)
endif()
