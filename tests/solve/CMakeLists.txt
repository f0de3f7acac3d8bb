target_sources(kaon_tests PRIVATE
  solver_test.cpp
)
