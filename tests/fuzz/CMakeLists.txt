# kaon_fuzzer(NAME SEEDS file... [KERNELS source...]) makes fuzz_NAME from NAME.cpp. Without KAON_FUZZ it serves only the
# linter. Seeds are named from the project's root.
# All of kaon_host guides a fuzzer. Kernels would be slow with that, so KERNELS names the sources of a parser that needs
# Kokkos, from src/kaon, and these are compiled again.
function(kaon_fuzzer name)
  cmake_parse_arguments(PARSE_ARGV 1 fuzzer "" "" "SEEDS;KERNELS")
  set(target fuzz_${name})
  add_executable(${target} EXCLUDE_FROM_ALL ${name}.cpp)
  target_link_libraries(${target} PRIVATE $<IF:$<BOOL:${fuzzer_KERNELS}>,kaon_kernels,kaon_host>)
  kaon_compile_flags(${target})
  if(NOT KAON_FUZZ)
    return()
  endif()
  list(TRANSFORM fuzzer_KERNELS PREPEND ${PROJECT_SOURCE_DIR}/src/kaon/)
  list(TRANSFORM fuzzer_SEEDS PREPEND ${PROJECT_SOURCE_DIR}/)
  target_sources(${target} PRIVATE ${fuzzer_KERNELS})
  target_compile_options(${target} PRIVATE -fsanitize=fuzzer)
  target_link_options(${target} PRIVATE -fsanitize=fuzzer)
  if(fuzzer_KERNELS)
    # The library's units define the same functions, and the linker takes the first.
    target_link_options(${target} PRIVATE LINKER:--allow-multiple-definition LINKER:--wrap=getrlimit)
  endif()
  file(COPY ${fuzzer_SEEDS} DESTINATION corpus/${name})
endfunction()

if(KAON_FUZZ)
  target_compile_options(kaon_host PRIVATE -fsanitize=fuzzer-no-link)
endif()

kaon_fuzzer(case SEEDS inputs/beam.toml inputs/catalyst.toml inputs/plate_heat.toml inputs/vortex.toml
  inputs/parts/quench.toml)
kaon_fuzzer(formula SEEDS tests/fuzz/seeds/formula.txt)
kaon_fuzzer(madgraph_folder SEEDS tests/fuzz/seeds/subprocesses.json tests/cli/amplitude/madevent_mock/configs.inc
  tests/cli/amplitude/madevent_mock/matrix1_orig.f)
kaon_fuzzer(matrix SEEDS inputs/rod.mtx tests/fuzz/seeds/skew_array.mtx tests/fuzz/seeds/small.petsc
  KERNELS sparse/assembly/entry_collector.cpp sparse/io/matrix_market_read.cpp sparse/io/petsc_binary.cpp)
kaon_fuzzer(mesh
  SEEDS tests/fuzz/seeds/binary_triangle.msh tests/fuzz/seeds/curved_periodic.msh tests/fuzz/seeds/embedded_point.msh
    tests/fuzz/seeds/square.msh tests/fuzz/seeds/tetrahedron.msh)
kaon_fuzzer(model SEEDS tests/fuzz/seeds/model.txt)
kaon_fuzzer(momenta SEEDS tests/fuzz/seeds/momenta.txt tests/fuzz/seeds/event.lhe)
kaon_fuzzer(param_card SEEDS inputs/param_card.dat)
kaon_fuzzer(pdf SEEDS tests/fuzz/seeds/member.dat KERNELS events/pdf/parton_densities.cpp)
kaon_fuzzer(process SEEDS tests/fuzz/seeds/process.txt tests/fuzz/seeds/chain.txt)
kaon_fuzzer(run_card SEEDS inputs/run_card.dat tests/fuzz/seeds/run_card.dat)
kaon_fuzzer(script SEEDS inputs/z_jets_proc_card.dat inputs/top_pair_proc_card.dat inputs/top_pair_madspin_card.dat
  inputs/top_pair_reweight_card.dat)
kaon_fuzzer(table SEEDS tests/fuzz/seeds/table.csv tests/fuzz/seeds/skew_array.mtx
  KERNELS sparse/io/matrix_market_read.cpp)
