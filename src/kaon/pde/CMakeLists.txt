target_sources(kaon_host PRIVATE
  box.cpp
  cases/built_in_cases.cpp
  cases/case_file.cpp
  cases/case_table.cpp
  element/lagrange.cpp
  element/quadrature.cpp
  formula/expression.cpp
  formula/parser.cpp
  mesh/gmsh_cells.cpp
  mesh/gmsh_parser.cpp
  mesh/loose_cells.cpp
  output/vtk.cpp
  rank_blocks.cpp
)
target_include_directories(kaon_host SYSTEM PRIVATE ${TOMLPLUSPLUS_INCLUDE_DIR})

target_sources(kaon PRIVATE
  cases/case_run.cpp
  cases/diffusion.cpp
  cases/diffusion_on_grid.cpp
  cases/diffusion_on_mesh.cpp
  cases/elasticity.cpp
  cases/run_case.cpp
  cases/steady.cpp
  cases/transport.cpp
  dg/dg_system.cpp
  dg/time_stepping.cpp
  element/basis_table.cpp
  element/element_system.cpp
  element/mesh_function.cpp
  formula/formula.cpp
  grid/grid.cpp
  grid/grid_system.cpp
  grid/transfer.cpp
  mesh/adjacency.cpp
  mesh/box_mesh.cpp
  mesh/mesh.cpp
  mesh/nodes.cpp
  mesh/read_gmsh.cpp
  mesh/refine.cpp
  output/pieces.cpp
)
