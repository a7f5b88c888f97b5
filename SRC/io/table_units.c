/* table_units.c: see table_units.h. */
#include "io/table_units.h"
#include "io/table_words.h"

#include <stdio.h>

static bool holds_units(const plu_table_contents *table, const char **row) {
    for (int k = 0; k < table->columns; k++) {
        const plu_span name = plu_span_of(table->cells[k]);
        const bool is_coordinate =
            plu_names_column(name, "x") || plu_names_column(name, "y") || plu_names_column(name, "z");
        if (is_coordinate && !plu_is_length_unit(plu_span_of(row[k]))) return false;
    }
    return true;
}

/* Joined files repeat the row, as they do the header. */
static void drop_rows_like(plu_table_contents *table, const char **units) {
    const size_t width = (size_t)table->columns;
    int64_t kept = 1;
    for (int64_t line = 1; line < table->lines; line++) {
        const char **row = table->cells + line * table->columns;
        size_t same = 0;
        while (same < width && strcmp(row[same], units[same]) == 0) same++;
        if (same == width) continue;
        memmove((void *)(table->cells + kept * table->columns), (const void *)row, width * sizeof *row);
        table->rows[kept++] = table->rows[line];
    }
    table->lines = kept;
}

static plu_status join_names(plu_context *context, plu_table_contents *table, const char **units) {
    size_t room = 0;
    for (int k = 0; k < table->columns; k++) room += strlen(table->cells[k]) + strlen(units[k]) + sizeof " []";
    PLU_CHECK(PLU_NEW(context, &table->names, (int64_t)room));
    char *to = table->names;
    for (int k = 0; k < table->columns; k++) {
        const char *name = table->cells[k];
        const plu_span unit = plu_without_brackets(plu_span_of(units[k]));
        if (plu_span_empty(unit) || !*name || strpbrk(name, "([")) continue;
        table->cells[k] = to;
        to += snprintf(to, room - (size_t)(to - table->names), "%s [%.*s]", name, (int)(unit.end - unit.begin),
                       unit.begin) +
              1;
    }
    return PLU_OK;
}

plu_status plu_table_take_units(plu_context *context, plu_table_contents *table) {
    const char **units = NULL;
    if (table->lines < 2 || !holds_units(table, table->cells + table->columns)) return PLU_OK;
    PLU_CHECK(PLU_NEW(context, &units, table->columns));
    memcpy((void *)units, (const void *)(table->cells + table->columns), (size_t)table->columns * sizeof *units);
    drop_rows_like(table, units);
    const plu_status status = join_names(context, table, units);
    plu_free(context, (void *)units);
    return status;
}
