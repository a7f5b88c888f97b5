/* table_units.h: a row of units under a table's header. */
#pragma once
#include "io/table_cells.h"

/* If the first row has a unit under each coordinate, it is no data: "x" above "mm" becomes the name "x [mm]". */
plu_status plu_table_take_units(plu_context *context, plu_table_contents *table);
