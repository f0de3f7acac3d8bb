// One period of a floor with a row of heating pipes. Units are metres. gmsh -2 pipe_row.geo makes pipe_row.msh.
SetFactory("OpenCASCADE");
Rectangle(1) = {0, 0, 0, 0.2, 0.3};
Disk(2) = {0.06, 0.22, 0, 0.008};
BooleanDifference(3) = {Surface{1}; Delete;}{Surface{2}; Delete;};

left() = Curve In BoundingBox{-0.001, -1, -1, 0.001, 1, 1};
right() = Curve In BoundingBox{0.199, -1, -1, 0.201, 1, 1};
Periodic Curve{right()} = {left()} Translate{0.2, 0, 0};

Physical Surface("concrete") = {3};
Physical Curve("floor") = Curve In BoundingBox{-1, 0.299, -1, 1, 0.301, 1};
Physical Curve("pipe") = Curve In BoundingBox{0.05, 0.21, -1, 0.07, 0.23, 1};
Mesh.MeshSizeMax = 0.04;
Mesh.MeshSizeFromCurvature = 10;
Mesh.ElementOrder = 2;
