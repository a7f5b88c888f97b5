# Text files of any kind.
plu_sources(batch.c input.c lines.c number.c output.c text.c unpack.c)
# Matrix files.
plu_sources(boeing_header.c entries.c fortran_block.c fortran_format.c number_rows.c read.c read_boeing.c read_market.c
    read_petsc.c read_plain.c read_tar.c read_text.c reading.c system.c view.c write.c write_boeing.c write_market.c)
# Tables of points.
plu_sources(table.c table_cells.c table_mesh.c table_units.c table_words.c table_write.c)
# Meshes, which are tables with cells.
plu_sources(mesh.c mesh_boundary.c mesh_formats.c read_gmsh.c read_vtk_legacy.c read_vtk_xml.c scanner.c shapes.c vtk.c
    vtk_unpack.c write_vtk.c)
