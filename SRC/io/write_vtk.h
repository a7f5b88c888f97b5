/* write_vtk.h: points, cells and fields as text, in VTK's XML and legacy formats. */
#pragma once
#include "io/table_output.h"

/* Whether polygonal data can hold all the cells. */
bool plu_is_polygonal(const plu_mesh *mesh);
void plu_write_vtk_xml(const plu_table_output *w, bool grid);
void plu_write_vtk_legacy(const plu_table_output *w);
