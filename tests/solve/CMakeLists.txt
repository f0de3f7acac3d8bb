kaon_unit(kaon_tests solve
  aggregate_choice_test.cpp
  direct_test.cpp
  embedding_test.cpp
  factor_test.cpp
  methods_test.cpp
  multigrid_cost_test.cpp
  multigrid_test.cpp
  random_system_test.cpp
  solver_test.cpp
  strategy_test.cpp
  structure_test.cpp
  verdict_test.cpp
)
kaon_unit(kaon_tests blocks complex_test.cpp maxwell_test.cpp saddle_test.cpp tree_test.cpp)
