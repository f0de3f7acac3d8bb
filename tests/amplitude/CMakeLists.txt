kaon_unit(kaon_host_tests host process_test.cpp)
kaon_unit(kaon_tests physics
  details_test.cpp
  invariance_test.cpp
  mixed_precision_test.cpp
  random_process_test.cpp
  values_test.cpp
)
