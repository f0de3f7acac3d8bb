# kaon_cli_tests(FOLDER NAME... [PACKAGES] [THREADS]) runs FOLDER/NAME_test.py as the test cli.NAME.
# PACKAGES gives it those of scripts/python. Without THREADS a rank has one thread: many short runs gain nothing from
# more, and lose much when the cores are busy.
function(kaon_cli_tests folder)
  cmake_parse_arguments(PARSE_ARGV 1 tests "PACKAGES;THREADS" "" "")
  set(python Python3::Interpreter)
  if(tests_PACKAGES)
    set(python ${PROJECT_SOURCE_DIR}/scripts/python)
  endif()
  if(NOT tests_THREADS)
    list(APPEND environment OMP_NUM_THREADS=1)
  endif()
  foreach(name IN LISTS tests_UNPARSED_ARGUMENTS)
    set(command ${python} tests/cli/${folder}/${name}_test.py)
    if(NOT name MATCHES "^external_(.*)")
      kaon_test(NAME cli.${name} COMMAND ${command})
    elseif(EXISTS ${KAON_REFERENCE_DATA})
      kaon_test(NAME external.${CMAKE_MATCH_1} COMMAND ${command}
        LABELS external ENVIRONMENT KAON_REFERENCE_DATA=${KAON_REFERENCE_DATA})
    endif()
  endforeach()
endfunction()

set(KAON_REFERENCE_DATA ${PROJECT_SOURCE_DIR}/../shared/data CACHE PATH
  "Other programs' results, for the tests labelled external")

kaon_cli_tests(common bench common configure THREADS)
kaon_cli_tests(common faults manual run_files saved_files tables)
kaon_cli_tests(common plot scaling PACKAGES)
kaon_cli_tests(solve external_solvers solve THREADS)
kaon_cli_tests(solve complex direct trees verdict)
kaon_cli_tests(pde external_pde pde pde_bounds pde_cases pde_files pde_geometry pde_loads pde_posing pde_time PACKAGES)
kaon_cli_tests(amplitude codegen external_matrix_elements me THREADS)
kaon_cli_tests(amplitude accuracy external_models models)
if(TARGET kaon_madgraph)
  kaon_cli_tests(amplitude library THREADS)
  kaon_cli_tests(amplitude madevent madgraph7)
endif()
kaon_cli_tests(events external_events THREADS)
kaon_cli_tests(events cards chains cuts divergences external_scales generate grids guess madspin matching pdf_sets scripts
  seeds spins weights widths)
kaon_cli_tests(events event_file lheh5 PACKAGES)
