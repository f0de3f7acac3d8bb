# Two units, so that the PETSc plug-in links the solvers without the physics.
kaon_unit(kaon_kernels c_solver
  array_solver.cpp
  c_calls.cpp
  c_solver.cpp
  caller_arrays.cpp
  dirichlet_rows.cpp
  fixed_preconditioner.cpp
  preconditioner_choice.cpp
)
kaon_unit(kaon_kernels c_physics
  c_bridge.cpp
  c_generator.cpp
  device_events.cpp
  text_generator.cpp
)
