// A quarter of a plate with a hole of radius 1, for elastic_plate.c.      gmsh -2 plate_with_hole.geo
width = 20; fine = 0.035; coarse = 1.4;
Point(1) = {0, 0, 0, fine};
Point(2) = {1, 0, 0, fine};
Point(3) = {width, 0, 0, coarse};
Point(4) = {width, width, 0, coarse};
Point(5) = {0, width, 0, coarse};
Point(6) = {0, 1, 0, fine};
Line(1) = {2, 3}; Line(2) = {3, 4}; Line(3) = {4, 5}; Line(4) = {5, 6}; Circle(5) = {6, 1, 2};
Curve Loop(1) = {1:5};
Plane Surface(1) = {1};
Physical Curve("bottom") = {1};
Physical Curve("right") = {2};
Physical Curve("left") = {4};
Physical Surface("plate") = {1};
