/* mesh_formats.h: tells the formats of meshes apart, those that are read and those that are not. */
#pragma once
#include "io/mesh.h"

/* From the start of a file: its reader or NULL, and the name of a format that is not read or NULL. */
plu_mesh_reader *plu_find_mesh_reader(const plu_lines *file);
const char *plu_foreign_format(const plu_lines *file);
