kaon_unit(kaon_tests pde
  formula_test.cpp
  jacobian_test.cpp
  mesh_test.cpp
  time_test.cpp
)

