# kaon_arithmetic_flags(TARGET BACKEND) sets how a target with kernels is optimised. Results stay those of IEEE
# arithmetic: there is no -ffast-math.

include(CheckCXXCompilerFlag)
if(KAON_NATIVE)
  check_cxx_compiler_flag(-march=native KAON_HAS_MARCH_NATIVE)
endif()

function(kaon_arithmetic_flags target backend)
  # The first lets sqrt vectorise. The last concerns packs wider than a register, which only inlined functions take.
  target_compile_options(${target} PRIVATE -fno-math-errno -ffp-contract=fast -Wno-psabi)
  if(KAON_NATIVE AND KAON_HAS_MARCH_NATIVE)
    target_compile_options(${target} PRIVATE -march=native)
  endif()
  if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND backend MATCHES "OPENMP|SERIAL")
    # GCC keeps only small structs in registers by default, and a complex four-vector of packs is not small.
    target_compile_options(${target} PRIVATE --param=sra-max-scalarization-size-Ospeed=2048)
    # With AVX-512, GCC 12 vectorises the remainder of a loop with aligned loads from an array that it has not aligned.
    target_compile_options(${target} PRIVATE --param=vect-epilogues-nomask=0)
  endif()
endfunction()
