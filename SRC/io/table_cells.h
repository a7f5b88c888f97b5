/* table_cells.h: finds a table's header and separator, and cuts its lines into cells. */
#pragma once
#include "io/mesh.h"

/* A line of the file: where its text starts, and its number. */
typedef struct {
    int64_t at, number;
} plu_table_row;

typedef struct {
    char *path, *text;   /* all lines, and later all cells, each ended by a zero */
    char *names;         /* those of the columns, if a row of units was joined to them */
    plu_table_row *rows; /* all lines; later the header, then the rows of data */
    int64_t lines;
    const char **cells; /* row by row, from the header on */
    int columns;
    char separator;    /* a blank stands for any run of them */
    char decimal_mark; /* 0 if the file leaves open whether its commas are decimal */
    double *coordinates;
    plu_points points;
    bool is_mesh; /* then only the path, the count of columns and the points are set above */
    plu_mesh mesh;
} plu_table_contents;

/* Reads as far as the cells. The caller frees the contents, even after a failure. */
plu_status plu_table_read_cells(plu_context *context, plu_lines *lines, plu_table_contents *contents);

/* Reads a number that has this decimal mark, if any. */
bool plu_parse_cell(plu_span cell, char decimal_mark, double *value);

#define plu_table_fail(context, contents, line, format, ...)                                                           \
    plu_fail((context), PLU_ERR_FILE, "%s:%" PRId64 ": " format, (contents)->path, (line), __VA_ARGS__)
