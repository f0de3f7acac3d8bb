kaon_unit(kaon_host core
  comm/communicator.cpp
  comm/directory.cpp
  comm/partition.cpp
  io/archive_file.cpp
  io/file_endings.cpp
  io/file_target.cpp
  io/gzip_pieces.cpp
  io/input_file.cpp
  io/part_writer.cpp
  io/output_file.cpp
  io/partial_file.cpp
  io/run_files.cpp
  launch/profile.cpp
  launch/schedule.cpp
  startup/control_groups.cpp
  startup/placement.cpp
  text/error.cpp
  text/table.cpp
  text/table_cells.cpp
  text/table_start.cpp
  text/text.cpp
  text/tokenizer.cpp
  text/toml_value.cpp
  text/unicode.cpp
  text/xml.cpp
)
target_link_libraries(kaon_host PRIVATE ${ISAL_LIBRARY} pugixml::pugixml $<BUILD_INTERFACE:utf8::cpp>)
target_include_directories(kaon_host SYSTEM PRIVATE ${ISAL_INCLUDE_DIR})
# toml++ needs NDEBUG off, which must not reach other files. It reads a few lines a run, so optimising it is wasted.
target_sources(kaon_host PRIVATE text/read_toml.cpp)
set_source_files_properties(text/read_toml.cpp TARGET_DIRECTORY kaon_host
  PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON SKIP_PRECOMPILE_HEADERS ON COMPILE_OPTIONS -O1)
target_include_directories(kaon_host SYSTEM PRIVATE ${TOMLPLUSPLUS_INCLUDE_DIR})
# This runs before anything that the processor might lack, so it shares no code.
target_sources(kaon_host PRIVATE startup/processor_check.cpp)
kaon_unit(kaon_kernels core
  comm/addresses.cpp
  comm/field.cpp
  comm/global_sums.cpp
  comm/halo.cpp
  comm/neighbour_exchange.cpp
  launch/access.cpp
  launch/backend.cpp
  launch/batched_launch.cpp
  launch/chunked_loops.cpp
  launch/context.cpp
  launch/host_tasks.cpp
  launch/kernel.cpp
  launch/memory_pool.cpp
  launch/sorted_sets.cpp
  math/exact_sum.cpp
  startup/runtime.cpp
)
