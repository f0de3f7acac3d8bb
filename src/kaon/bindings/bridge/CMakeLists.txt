kaon_unit(kaon_host bridge
  host_events.cpp
  madgraph_numbering.cpp
)
kaon_unit(kaon_kernels bridge
  bridge.cpp
  chosen_events.cpp
  staged_bridge.cpp
  suspect_events.cpp
)
if(KAON_BACKEND MATCHES "openmp|serial")
  kaon_unit(kaon_kernels bridge thread_bridge.cpp)
endif()
