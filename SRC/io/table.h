/* table.h: the inside of a table of points. */
#pragma once
#include "io/table_cells.h"

struct plu_table {
    plu_context context;
    plu_table_contents contents;
};

plu_status plu_table_create_with(const plu_heap *heap, plu_table **table);
plu_status plu_table_need_known_cells(plu_table *table);
plu_status plu_table_need_elements(plu_table *table);
