kaon_unit(kaon_kernels c_interface
  c_bridge.cpp
  c_calls.cpp
  c_solver.cpp
  host_solver.cpp
)
