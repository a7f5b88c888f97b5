/* table.h: the inside of a table of points. */
#pragma once
#include "io/mesh.h"

/* A line of the file: where its text starts, and its number. */
typedef struct {
    int64_t at, number;
} plu_table_row;

typedef struct {
    char *path, *text;   /* all lines, and later all cells, each ended by a zero */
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

struct plu_table {
    plu_context context;
    plu_table_contents contents;
};

plu_status plu_table_create_with(const plu_heap *heap, plu_table **table);
/* Reads as far as the cells. The caller frees the contents, even after a failure. */
plu_status plu_table_read_cells(plu_context *context, plu_lines *lines, plu_table_contents *contents);
plu_status plu_table_need_known_cells(plu_table *table);
plu_status plu_table_need_elements(plu_table *table);

/* Copies text as UTF-8 with a terminator, in at most twice its bytes and one, and returns the end. Stray bytes are
 * taken for Latin-1. A typeset minus and a fixed space become the plain ones. */
char *plu_copy_as_utf8(plu_span line, char *to);
bool plu_spans_alike(plu_span a, plu_span b); /* letter case aside */
/* Whether a file's name ends so, or so and then in .gz. */
bool plu_has_extension(const char *path, plu_span extension);

/* Whether a column's name is this one, letter case and a unit in brackets aside. "Points:0" to "Points:2", which
 * ParaView writes, are x, y and z. */
bool plu_names_column(plu_span cell, const char *name);
/* Reads a number that has this decimal mark, if any. */
bool plu_parse_cell(plu_span cell, char decimal_mark, double *value);

static inline plu_span plu_span_of(const char *text) { return (plu_span){text, text + __builtin_strlen(text)}; }
static inline bool plu_spells(plu_span text, const char *word) { return plu_spans_alike(text, plu_span_of(word)); }
#define plu_table_fail(context, contents, line, format, ...)                                                           \
    plu_fail((context), PLU_ERR_FILE, "%s:%" PRId64 ": " format, (contents)->path, (line), __VA_ARGS__)
