add_subdirectory(bridge)
add_subdirectory(c)
add_subdirectory(madgraph)
add_subdirectory(petsc)

include(${PROJECT_SOURCE_DIR}/cmake/KaonFortran.cmake)
kaon_add_fortran_module(${CMAKE_CURRENT_SOURCE_DIR}/kaon.f90)
