target_sources(kaon_host PRIVATE
  options.cpp
)
target_sources(kaon PRIVATE
  cg.cpp
  jacobi.cpp
  pipelined_cg.cpp
  solver.cpp
)
