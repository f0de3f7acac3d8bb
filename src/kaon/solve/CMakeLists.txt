kaon_unit(kaon_host solve
  automatic/attempt.cpp
  automatic/attempt_queue.cpp
  automatic/strategy.cpp
  factor/factor_pattern.cpp
  factor/large_stack.cpp
  factor/scaled_matrix.cpp
  interface/options.cpp
  interface/solver_tree.cpp
)
kaon_unit(kaon_kernels multigrid
  amg/aggregation.cpp
  amg/coarsening.cpp
  amg/coarsest.cpp
  amg/hierarchy.cpp
  amg/level_matrix.cpp
  amg/level_scales.cpp
  amg/node_graph.cpp
  amg/nodes.cpp
  amg/prolongator.cpp
  amg/roots.cpp
  amg/smoothers/spectrum.cpp
  amg/strength.cpp
)
kaon_unit(kaon_kernels blocks
  block/bordered.cpp
  block/control_complement.cpp
  block/fields.cpp
  block/hint_check.cpp
  block/hints.cpp
  block/inner_solver.cpp
  block/saddle_blocks.cpp
  block/saddle_point.cpp
  block/schur_complement.cpp
  maxwell/auxiliary_space.cpp
  maxwell/edge_geometry.cpp
)
kaon_unit(kaon_kernels solve
  automatic/block_detection.cpp
  automatic/diagnosis.cpp
  automatic/direct_alternative.cpp
  automatic/inspection.cpp
  automatic/preconditioners.cpp
  automatic/prepared_solve.cpp
  automatic/prepared_system.cpp
  automatic/rounding_noise.cpp
  convergence/balance.cpp
  convergence/convergence.cpp
  convergence/large_row_scaling.cpp
  convergence/magnitudes.cpp
  factor/block_factors.cpp
  factor/direct.cpp
  factor/incomplete.cpp
  factor/overlap.cpp
  interface/complex_solver.cpp
  interface/real_system.cpp
  interface/input_checks.cpp
  interface/matrix_free_operator.cpp
  interface/multigrid_preconditioner.cpp
  interface/solver.cpp
  krylov/bicgstab.cpp
  krylov/cg.cpp
  krylov/flexible_cg.cpp
  krylov/gmres.cpp
  krylov/iteration.cpp
  krylov/jacobi.cpp
  krylov/minres.cpp
  krylov/pipelined_cg.cpp
  krylov/weighted_system.cpp
  nonlinear/fas.cpp
  nonlinear/jacobian_solver.cpp
  nonlinear/newton.cpp
)
target_link_libraries(kaon_host PRIVATE $<BUILD_INTERFACE:Eigen3::Eigen>)
target_sources(kaon_host PRIVATE factor/mumps_library.cpp)
target_link_libraries(kaon_host PRIVATE ${CMAKE_DL_LIBS})
if(KAON_MUMPS)
  target_sources(kaon_host PRIVATE factor/mumps_factors.cpp)
  set_source_files_properties(factor/mumps_factors.cpp factor/mumps_library.cpp TARGET_DIRECTORY kaon_host PROPERTIES
    COMPILE_DEFINITIONS "KAON_MUMPS_LIBRARY=\"${KAON_MUMPS_LIBRARY}\";KAON_COMPLEX_MUMPS_LIBRARY=\"${KAON_COMPLEX_MUMPS_LIBRARY}\"")
  target_include_directories(kaon_host SYSTEM PRIVATE ${MUMPS_INCLUDE_DIR})
endif()
kaon_eigen_sources(factor/dense.cpp factor/eigen_factors.cpp)
