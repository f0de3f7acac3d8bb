// An angle bracket with a rounded corner, a lightening hole and a hole for a pin. Units are metres.
// gmsh -3 bracket.geo makes bracket.msh.
SetFactory("OpenCASCADE");
Box(1) = {0, 0, 0, 0.12, 0.05, 0.07};
Box(2) = {0.01, -0.1, 0.022, 0.2, 0.3, 0.1};
Box(3) = {0.022, -0.1, 0.01, 0.2, 0.3, 0.1};
Cylinder(4) = {0.022, -0.1, 0.022, 0, 0.3, 0, 0.012};
Cylinder(5) = {0.05, 0.025, -0.01, 0, 0, 0.03, 0.013};
Cylinder(6) = {0.1, 0.025, -0.01, 0, 0, 0.03, 0.007};
BooleanDifference(7) = {Volume{1}; Delete;}{Volume{2:6}; Delete;};

Physical Volume("steel") = {7};
Physical Surface("wall") = Surface In BoundingBox{-0.001, -1, -1, 0.001, 1, 1};
Physical Surface("tip") = Surface In BoundingBox{0.119, -1, -1, 0.121, 1, 1};
Mesh.MeshSizeMax = 0.012;
Mesh.MeshSizeFromCurvature = 11;
Mesh.ElementOrder = 2;
Mesh.HighOrderOptimize = 2;
