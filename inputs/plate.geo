// A plate with a hole and a round insert. gmsh -2 plate.geo makes plate.msh.
SetFactory("OpenCASCADE");
Rectangle(1) = {0, 0, 0, 2, 1};
Disk(2) = {0.6, 0.5, 0, 0.2};
Disk(3) = {1.4, 0.5, 0, 0.25};
BooleanDifference(4) = {Surface{1}; Delete;}{Surface{2}; Delete;};
BooleanFragments{Surface{4, 3}; Delete;}{}

Physical Surface("insert") = {3};
Physical Surface("plate") = {4};
Physical Curve("left") = Curve In BoundingBox{-0.01, -1, -1, 0.01, 2, 1};
Physical Curve("right") = Curve In BoundingBox{1.99, -1, -1, 2.01, 2, 1};
Physical Curve("hole") = Curve In BoundingBox{0.3, 0.2, -1, 0.9, 0.8, 1};
Mesh.MeshSizeMax = 0.12;
Mesh.MeshSizeFromCurvature = 28;
