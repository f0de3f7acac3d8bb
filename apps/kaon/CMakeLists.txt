# The two archives hold what the Python package shares with the program.

add_library(kaon_cli_host STATIC)
kaon_unit(kaon_cli_host cli
  arguments.cpp
  commands/solve_report.cpp
  commands/solver_flags.cpp
  report.cpp
  stop_request.cpp
)
# Only a program can have its early start-up code, so it stays out of the unit.
target_sources(kaon_cli_host PRIVATE signals.cpp)
target_include_directories(kaon_cli_host PUBLIC .)
target_link_libraries(kaon_cli_host PUBLIC kaon_host nlohmann_json::nlohmann_json PRIVATE CLI11::CLI11)
kaon_compile_flags(kaon_cli_host)
# Options are parsed and a report is written once a run, and the optimiser would spend long on CLI11 and JSON.
target_compile_options(kaon_cli_host PRIVATE $<$<NOT:$<CONFIG:Debug>>:-O1>)

add_library(kaon_commands STATIC)
kaon_unit(kaon_commands shared
  commands/generate.cpp
  commands/generate_report.cpp
  commands/info.cpp
  commands/matrix.cpp
  commands/me.cpp
  commands/me_events.cpp
  commands/me_outputs.cpp
  commands/model.cpp
  commands/model_flags.cpp
  commands/pde.cpp
  commands/pdf.cpp
  commands/solve.cpp
  run_command.cpp
)
target_link_libraries(kaon_commands PUBLIC kaon_cli_host kaon_kernels)
kaon_compile_flags(kaon_commands)

add_executable(kaon_program)
kaon_unit(kaon_program bench
  bench/kernels.cpp
  bench/overheads.cpp
  bench/pde_kernels.cpp
  bench/sparse_kernels.cpp
  bench/vector_kernels.cpp
)
kaon_unit(kaon_program tools
  commands/bench.cpp
  commands/codegen.cpp
  commands/library.cpp
  main.cpp
)
target_link_libraries(kaon_program PRIVATE kaon_commands)
set_target_properties(kaon_program PROPERTIES OUTPUT_NAME kaon RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
kaon_compile_flags(kaon_program)

file(RELATIVE_PATH modules ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR}/kaon)
target_compile_definitions(kaon_program PRIVATE KAON_INSTALLED_MODULES="${modules}")
if(TARGET kaon_madgraph)
  add_dependencies(kaon_program kaon_madgraph)
endif()
