/* table_units.h: a row of units under a table's header. */
#pragma once
#include "io/table_cells.h"

/* Whether the cell is a usual unit of length, or any text in brackets. */
bool plu_is_length_unit(plu_span cell);
/* If the first row has a unit under each coordinate, it is no data: "x" above "mm" becomes the name "x [mm]". */
plu_status plu_table_take_units(plu_context *context, plu_table_contents *table);
