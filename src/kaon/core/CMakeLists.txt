target_sources(kaon_host PRIVATE
  communicator.cpp
  directory.cpp
  error.cpp
  gzip_pieces.cpp
  input_file.cpp
  node_writer.cpp
  output_file.cpp
  partition.cpp
  placement.cpp
  profile.cpp
  schedule.cpp
  text.cpp
)
target_sources(kaon PRIVATE
  access.cpp
  backend.cpp
  batched_launch.cpp
  chunked_loops.cpp
  context.cpp
  exact_sum.cpp
  field.cpp
  global_sums.cpp
  halo.cpp
  kernel.cpp
  runtime.cpp
)
