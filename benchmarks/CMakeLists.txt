add_executable(spmv_benchmark spmv.cpp)
target_link_libraries(spmv_benchmark PRIVATE Kaon::kaon)
kaon_compile_flags(spmv_benchmark)
