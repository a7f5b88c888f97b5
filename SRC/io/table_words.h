/* table_words.h: recognizes the words at the head of a table, which are names of columns or units. */
#pragma once
#include "io/text.h"

/* Whether a column's name is this one, letter case and a unit in brackets aside. "Points:0" to "Points:2", which
 * ParaView writes, are x, y and z. */
bool plu_names_column(plu_span cell, const char *name);
/* Whether the cell is a usual unit of length, or any text in brackets. */
bool plu_is_length_unit(plu_span cell);
/* "mm" for "[mm]" or "(mm)". Any other cell stays as it is. */
plu_span plu_without_brackets(plu_span cell);
