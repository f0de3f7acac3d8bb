kaon_unit(kaon_host_tests host
  point_shares_test.cpp
  run_card_test.cpp
  setup_test.cpp
)
kaon_unit(kaon_tests physics
  guess_test.cpp
  pdf_test.cpp
  sampling_test.cpp
)
kaon_test(NAME events.2_threads COMMAND $<TARGET_FILE:kaon_tests> --gtest_filter=Events* ENVIRONMENT OMP_NUM_THREADS=2)
kaon_test(NAME events.2_ranks
  COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} 2 $<TARGET_FILE:kaon_tests> --gtest_filter=EventsSampling.TheStream*)

add_executable(madevent_scales madevent_scales.cpp)
target_link_libraries(madevent_scales PRIVATE Kaon::kaon)
kaon_compile_flags(madevent_scales)
