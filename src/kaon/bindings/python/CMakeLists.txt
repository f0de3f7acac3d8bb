# The Python package, which the build folder's python/ has ready to import, and a wheel takes by installing it.

find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE installed_nanobind OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
find_package(nanobind CONFIG REQUIRED HINTS ${installed_nanobind})

# The work is kept apart from the module, so that no source needs both nanobind and a GPU's compiler.
add_library(kaon_python_work STATIC)
kaon_unit(kaon_python_work python_work
  checked_element.cpp
  commands.cpp
  linear_preconditioner.cpp
  matrices.cpp
  models.cpp
  processes.cpp
  session.cpp
  solvers.cpp
)
target_link_libraries(kaon_python_work PRIVATE kaon_commands)
kaon_compile_flags(kaon_python_work)

nanobind_add_module(kaon_python NB_SUPPRESS_WARNINGS NOMINSIZE NOSTRIP module.cpp worker.cpp)
target_link_libraries(kaon_python PRIVATE kaon_python_work kaon_cli_host)
kaon_compile_flags(kaon_python)
# The process may hold another Kokkos, fmt or Kaon, as in PETSc's plug-in, and neither may see the other's symbols.
target_link_options(kaon_python PRIVATE LINKER:--exclude-libs,ALL)
set(package ${PROJECT_BINARY_DIR}/python/kaon)
set_target_properties(kaon_python PROPERTIES
  OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package} INSTALL_RPATH_USE_LINK_PATH ON)

set(sources ${PROJECT_SOURCE_DIR}/python/kaon)
file(GLOB names RELATIVE ${sources} CONFIGURE_DEPENDS ${sources}/*.py ${sources}/*.pyi)
file(MAKE_DIRECTORY ${package})
foreach(name IN LISTS names ITEMS plot py.typed)
  file(CREATE_LINK ${sources}/${name} ${package}/${name} SYMBOLIC)
endforeach()

if(SKBUILD)
  install(TARGETS kaon_python DESTINATION kaon)
endif()
