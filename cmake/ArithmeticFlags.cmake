# kaon_arithmetic_flags(TARGET BACKEND) sets how a target with kernels is optimised. Results stay those of IEEE
# arithmetic: there is no -ffast-math.

include(CheckCXXCompilerFlag)
include(CheckCXXSourceCompiles)
if(KAON_NATIVE)
  check_cxx_compiler_flag(-march=native KAON_HAS_MARCH_NATIVE)
endif()

# A generator expression that is true for a target whose sources see Kokkos, and so are compiled for the device too.
set(KAON_USES_KOKKOS $<IN_LIST:KOKKOS_DEPENDENCE,$<TARGET_PROPERTY:COMPILE_DEFINITIONS>>)

# kaon_ieee_flags(TARGET SCOPE BACKEND) turns off the fast arithmetic that is the default of Intel's compiler. That
# reorders sums, which undoes exact sums and double-double numbers, and makes a program flush subnormals to zero.
function(kaon_ieee_flags target scope backend)
  if(NOT CMAKE_CXX_COMPILER_ID STREQUAL IntelLLVM)
    return()
  endif()
  set(flags -fp-model=precise)
  if(backend STREQUAL SYCL)
    # A device may otherwise be a few units in the last place off, in single precision. The link step passes these on
    # to the compiler that runs when a kernel is first launched. Without device code they draw a warning.
    set(for_device -foffload-fp32-prec-div -foffload-fp32-prec-sqrt)
    # Optimised before it becomes SPIR-V, double(condition ? -1 : 0) turns into the signed conversion of a single bit,
    # for which icpx 2025.3 gives +1. The device's own compiler still optimises.
    list(APPEND for_device -fno-sycl-early-optimizations)
    list(APPEND flags "$<${KAON_USES_KOKKOS}:${for_device}>")
  endif()
  target_compile_options(${target} ${scope} "$<$<COMPILE_LANG_AND_ID:CXX,IntelLLVM>:${flags}>")
  target_link_options(${target} ${scope} "$<$<LINK_LANG_AND_ID:CXX,IntelLLVM>:${flags}>")
endfunction()

# kaon_find_vector_unit(BACKEND) sets KAON_SIMD_BYTES, the size of a pack, and KAON_VECTOR_FLAGS, which give other code
# the same vector instructions. It asks the compiler anew each time, since the flags may have changed.
function(kaon_find_vector_unit backend)
  get_directory_property(options COMPILE_OPTIONS)
  string(GENEX_STRIP "${options}" options)
  list(FILTER options INCLUDE REGEX "^-m")
  if(KAON_NATIVE AND KAON_HAS_MARCH_NATIVE)
    list(APPEND options -march=native)
  endif()
  list(JOIN options " " CMAKE_REQUIRED_FLAGS)
  # Kokkos passes on the flags of its own architecture.
  get_target_property(kokkos_is_imported Kokkos::kokkos IMPORTED)
  if(kokkos_is_imported)
    set(CMAKE_REQUIRED_LIBRARIES Kokkos::kokkos)
  endif()
  set(CMAKE_REQUIRED_QUIET ON)
  set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
  set(CMAKE_TRY_COMPILE_CONFIGURATION ${CMAKE_BUILD_TYPE})

  set(flags "")
  if(backend MATCHES "OPENMP|SERIAL")
    foreach(extension avx avx2 fma avx512f avx512dq avx512vl)
      string(TOUPPER __${extension}__ macro)
      check_cxx_source_compiles("int defined = ${macro};" KAON_HAS_EXTENSION)
      if(KAON_HAS_EXTENSION)
        list(APPEND flags -m${extension})
      endif()
      unset(KAON_HAS_EXTENSION CACHE)
    endforeach()
  endif()
  set(bytes 16)
  if(-mavx512f IN_LIST flags)
    set(bytes 64)
  elseif(-mavx IN_LIST flags)
    set(bytes 32)
  endif()
  set(KAON_SIMD_BYTES ${bytes} PARENT_SCOPE)
  set(KAON_VECTOR_FLAGS ${flags} PARENT_SCOPE)
endfunction()

function(kaon_arithmetic_flags target backend)
  kaon_ieee_flags(${target} PRIVATE ${backend})
  # The first lets sqrt vectorise. The last concerns packs wider than a register, which only inlined functions take.
  target_compile_options(${target} PRIVATE -fno-math-errno -ffp-contract=fast -Wno-psabi)
  if(CMAKE_CXX_COMPILER_ID STREQUAL IntelLLVM)
    # It would warn that fusing products into sums departs from its precise model.
    target_compile_options(${target} PRIVATE -Wno-overriding-option)
  endif()
  if(KAON_NATIVE AND KAON_HAS_MARCH_NATIVE)
    target_compile_options(${target} PRIVATE -march=native)
  endif()
  if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION MATCHES "^12\\.[0-2]\\."
      AND CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
    # These versions store a constant like {1, 1, 1, 0} by a broadcast of its first word. This turns such broadcasts off.
    target_compile_options(${target} PRIVATE -mtune-ctrl=^inter_unit_moves_to_vec)
  endif()
  if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND backend MATCHES "OPENMP|SERIAL")
    # GCC keeps only small structs in registers by default, and a complex four-vector of packs is not small.
    target_compile_options(${target} PRIVATE --param=sra-max-scalarization-size-Ospeed=2048)
    # With AVX-512, GCC 12 vectorises the remainder of a loop with aligned loads from an array that it has not aligned.
    target_compile_options(${target} PRIVATE --param=vect-epilogues-nomask=0)
  endif()
endfunction()
