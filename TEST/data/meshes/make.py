"""Writes this folder's meshes with Gmsh, VTK and meshio, whose Python modules it needs.

Each is a box of 2 x 1 (x 1) whose side x = 0 is the group 1, "left side", and whose side y = 0 is in groups 3 and 4.
The body is in two groups too. The plates have the point field U = 2 (x, y, z), but for Gmsh's own VTK file.
"""

import gmsh
import meshio
import vtk
from vtk.util import numpy_support


def mesh_box(shape: str, order: int) -> None:
    gmsh.clear()
    occ, dimension = gmsh.model.occ, 2 if shape == "plate" else 3
    base = occ.addRectangle(0, 0, 0, 2, 1)
    if dimension == 3:
        layered = shape in ("wedges", "bricks")
        occ.extrude([(2, base)], 0, 0, 1, [1] if layered else [], recombine=layered)
    occ.synchronize()
    gmsh.model.mesh.setSize(gmsh.model.getEntities(0), 0.6 if dimension == 2 else 2)
    if shape in ("bricks", "pyramids"):
        for _, curve in gmsh.model.getBoundary([(2, base)], oriented=False):
            gmsh.model.mesh.setTransfiniteCurve(curve, 3)
        gmsh.model.mesh.setTransfiniteSurface(base)
        gmsh.model.mesh.setRecombine(2, base)
    for number, name, corner in (1, "left side", (0.01, 2, 2)), (3, "front", (3, 0.01, 2)), (4, "", (3, 0.01, 2)):
        sides = gmsh.model.getEntitiesInBoundingBox(-1, -1, -1, *corner, dimension - 1)
        gmsh.model.addPhysicalGroup(dimension - 1, [tag for _, tag in sides], number, name)
    for number in 1, 9:
        gmsh.model.addPhysicalGroup(dimension, [1], number)
    gmsh.option.setNumber("Mesh.SecondOrderIncomplete", shape == "pyramids")
    gmsh.model.mesh.generate(dimension)
    gmsh.model.mesh.setOrder(order)


def choose_format(version: float, binary: bool) -> None:
    gmsh.option.setNumber("Mesh.MshFileVersion", version)
    gmsh.option.setNumber("Mesh.Binary", binary)


def write_with_gmsh() -> None:
    gmsh.initialize()
    gmsh.option.setNumber("PostProcessing.SaveInterpolationMatrices", 0)
    choose_format(4.1, True)
    for shape in "tetrahedra", "wedges", "bricks", "pyramids":
        mesh_box(shape, 2)
        gmsh.write(f"{shape}.msh")
    mesh_box("plate", 1)
    gmsh.write("gmsh.vtk")
    tags, x, _ = gmsh.model.mesh.getNodes()
    view = gmsh.view.add("U")
    gmsh.view.addHomogeneousModelData(view, 0, "", "NodeData", tags, 2 * x, numComponents=3)
    for version in 2.2, 4.1:
        for binary in False, True:
            choose_format(version, binary)
            gmsh.view.write(view, f"{'binary' if binary else 'text'}_{version}.msh")
    gmsh.model.mesh.partition(2)
    gmsh.write("partitioned.msh")


def read_grid() -> vtk.vtkUnstructuredGrid:
    """The plate, with the kinds of arrays that a reader has to pass over."""
    reader = vtk.vtkXMLUnstructuredGridReader(file_name="meshio_lzma.vtu")
    reader.Update()
    grid = reader.GetOutput()
    grid.point_data.GetArray("U").SetComponentName(0, "along")
    grid.point_data.GetArray("U").GetRange(-1)
    grid.point_data.SetActiveVectors("U")
    notes, bits = vtk.vtkStringArray(name="notes"), vtk.vtkBitArray(name="bits")
    for k in range(grid.GetNumberOfPoints()):
        notes.InsertNextValue("a b" * 30 if k == 1 else "")
        bits.InsertNextValue(k % 2)
    signed = numpy_support.numpy_to_vtk([-2] * grid.GetNumberOfPoints(), deep=True, array_type=vtk.VTK_SHORT)
    signed.SetName("T [°C]")
    for array in notes, bits:
        grid.point_data.AddArray(array)
    grid.point_data.SetScalars(signed)
    return grid


def write_with_vtk() -> None:
    grid = read_grid()
    surface = vtk.vtkGeometryFilter(input_data=grid)
    surface.Update()
    polygons = surface.GetOutput()
    for writer in (
        vtk.vtkXMLUnstructuredGridWriter(file_name="raw_zlib.vtu", input_data=grid, encode_appended_data=False),
        vtk.vtkXMLUnstructuredGridWriter(
            file_name="base64_lz4.vtu", input_data=grid, compressor_type=2, header_type=64, byte_order=0, block_size=256
        ),
        vtk.vtkXMLPolyDataWriter(file_name="inline.vtp", input_data=polygons, data_mode=1, compressor_type=0),
        vtk.vtkXMLPolyDataWriter(file_name="text.vtp", input_data=polygons, data_mode=0),
        vtk.vtkUnstructuredGridWriter(file_name="binary_5.1.vtk", input_data=grid, file_type=2),
        vtk.vtkPolyDataWriter(file_name="text_4.2.vtk", input_data=polygons, file_version=42),
    ):
        writer.Write()


write_with_gmsh()
meshio.vtu.write("meshio_lzma.vtu", meshio.read("binary_2.2.msh"), compression="lzma")
write_with_vtk()
