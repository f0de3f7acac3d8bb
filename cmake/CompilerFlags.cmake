# kaon_compile_flags(TARGET) gives one of Kaon's own targets its warnings and arithmetic flags.

include(CheckCXXCompilerFlag)
if(KAON_NATIVE)
  check_cxx_compiler_flag(-march=native KAON_HAS_MARCH_NATIVE)
endif()

function(kaon_compile_flags target)
  # Packs wider than a register are only passed to inlined functions, so their calling convention does not matter.
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wno-psabi -Wno-missing-field-initializers)
  if(KAON_WERROR)
    target_compile_options(${target} PRIVATE -Werror)
  endif()
  # Both keep IEEE results: the first lets sqrt vectorise, the second allows fused multiply-adds.
  target_compile_options(${target} PRIVATE -fno-math-errno -ffp-contract=fast)
  if(KAON_NATIVE AND KAON_HAS_MARCH_NATIVE)
    target_compile_options(${target} PRIVATE -march=native)
  endif()
endfunction()
