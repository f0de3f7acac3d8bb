# kaon_add_fortran_module(SOURCE) defines Kaon::fortran if the project has enabled Fortran. A compiled module suits only
# the compiler that made it, so each project compiles its own, and Kaon itself needs no Fortran compiler.

function(kaon_add_fortran_module source)
  if(NOT CMAKE_Fortran_COMPILER_LOADED OR TARGET kaon_fortran)
    return()
  endif()
  set(modules ${CMAKE_CURRENT_BINARY_DIR}/kaon_fortran_modules)
  add_library(kaon_fortran STATIC EXCLUDE_FROM_ALL ${source})
  set_target_properties(kaon_fortran PROPERTIES Fortran_MODULE_DIRECTORY ${modules} POSITION_INDEPENDENT_CODE ON)
  target_include_directories(kaon_fortran INTERFACE ${modules})
  target_link_libraries(kaon_fortran PRIVATE Kaon::kaon)
  add_library(Kaon::fortran ALIAS kaon_fortran)
endfunction()
