/* table.c: the table's handle, and the meaning of its cells: names, numbers and points. */
#include "io/table.h"
#include "io/mesh_formats.h"
#include "io/table_units.h"
#include "io/table_words.h"

#include <math.h>
#include <string.h>

static const char *const AXES[] = {"x", "y", "z"};

/* As 1,234 is, whose mark could also group thousands. */
static bool could_be_grouped(const char *text) {
    text += *text == '-' || *text == '+';
    size_t whole = strspn(text, "0123456789");
    return *text != '0' && whole >= 1 && whole <= 3 && text[whole] && strspn(text + whole + 1, "0123456789") == 3 &&
           !text[whole + 4];
}

/* The first number that can only have a decimal mark settles it for the file. */
static char find_decimal_mark(const plu_table_contents *table) {
    bool commas = false, points = false;
    for (int64_t k = table->columns; k < table->lines * table->columns; k++) {
        const char *cell = table->cells[k], *mark = strpbrk(cell, ".,");
        double value;
        if (!mark || !plu_parse_cell(plu_span_of(cell), *mark, &value)) continue;
        if (!could_be_grouped(cell)) return *mark;
        commas |= *mark == ',';
        points |= *mark == '.';
    }
    return (char)(!commas ? '.' : table->separator == ';' && !points ? ',' : 0);
}

static plu_span cell_at(const plu_table_contents *table, int64_t row, int column) {
    return plu_span_of(table->cells[(row + 1) * table->columns + column]);
}

static bool parse_number(const plu_table_contents *table, int64_t row, int column, double *value) {
    return plu_parse_cell(cell_at(table, row, column), table->decimal_mark == ',' ? ',' : '.', value);
}

static plu_status read_number(plu_context *context, const plu_table_contents *table, int64_t row, int column,
                              double *value) {
    const char *name = table->cells[column], *mark = table->decimal_mark == ',' ? "commas" : "points";
    plu_span cell = cell_at(table, row, column);
    int64_t line = table->rows[row + 1].number;
    if (parse_number(table, row, column, value)) return PLU_OK;
    if (plu_span_empty(cell)) return plu_table_fail(context, table, line, "column \"%.60s\" is empty", name);
    if (!plu_parse_cell(cell, ',', value) && !plu_parse_cell(cell, '.', value))
        return plu_table_fail(context, table, line, "\"%.*s\" in column \"%.60s\" is not a plain finite number",
                              PLU_SHOW(cell), name);
    if (!table->decimal_mark)
        return plu_table_fail(
            context, table, line,
            "the comma of \"%.*s\" may mark decimals or thousands; write numbers with a decimal point alone",
            PLU_SHOW(cell));
    return plu_table_fail(
        context, table, line,
        "\"%.*s\" in column \"%.60s\" does not go with the file's decimal %s; use one mark, and do not group thousands",
        PLU_SHOW(cell), name, mark);
}

static const char *name_of(const plu_table_contents *table, int column) {
    if (!table->is_mesh) return table->cells[column];
    return column < 3 ? AXES[column] : table->mesh.columns.item[column - 3].name;
}

static plu_status look_up_number(plu_context *context, const plu_table_contents *table, int64_t row, int column,
                                 double *value) {
    const double *x = table->mesh.x.item + 3 * row;
    double found = column < 3 ? x[column] : table->mesh.columns.item[column - 3].values.item[row];
    if (isfinite(found)) {
        *value = found;
        return PLU_OK;
    }
    return plu_fail(context, PLU_ERR_FILE,
                    "%s: the field \"%.60s\" has no finite value at point %" PRId64 ", (%g, %g, %g)", table->path,
                    name_of(table, column), row, x[0], x[1], x[2]);
}

static int find_column(const plu_table_contents *table, const char *name, int first) {
    for (int k = first; k < table->columns; k++)
        if (plu_names_column(plu_span_of(name_of(table, k)), name)) return k;
    return -1;
}

/* Takes off the mark that kept a name from being a formula in a spreadsheet, and refuses a name that comes twice. */
static plu_status check_names(plu_context *context, plu_table_contents *table) {
    const char **names = table->cells;
    for (int k = 0; k < table->columns; k++) {
        if (names[k][0] == '\'' && names[k][1] && strchr("=+-@", names[k][1])) names[k]++;
        for (int other = 0; other < k && *names[k]; other++)
            if (strcmp(names[k], names[other]) == 0)
                return plu_table_fail(context, table, table->rows[0].number, "two columns are named \"%.60s\"",
                                      names[k]);
    }
    return PLU_OK;
}

static plu_status read_points(plu_context *context, plu_table_contents *table) {
    int column[3], d = 0;
    int64_t n = table->lines - 1;
    for (int a = 0; a < 3; a++) {
        column[a] = find_column(table, AXES[a], 0);
        if (column[a] < 0) continue;
        if (d++ < a)
            return plu_table_fail(context, table, table->rows[0].number, "there is a column %s, and none named %s",
                                  AXES[a], AXES[a - 1]);
        if (find_column(table, AXES[a], column[a] + 1) >= 0)
            return plu_table_fail(context, table, table->rows[0].number, "two columns stand for %s", AXES[a]);
    }
    PLU_CHECK(PLU_NEW(context, &table->coordinates, n * d));
    table->points = (plu_points){.count = n, .dimension = d, .coordinates = table->coordinates};
    double *x = table->coordinates;
#pragma omp parallel for num_threads(plu_threads_for(context, n))
    for (int64_t row = 0; row < n; row++)
        for (int a = 0; a < d; a++)
            if (!parse_number(table, row, column[a], &x[row * d + a])) x[row * d + a] = NAN;
    for (int64_t row = 0; row < n; row++) /* the first fault gets the message */
        for (int a = 0; a < d; a++)
            if (isnan(x[row * d + a])) return read_number(context, table, row, column[a], &x[row * d + a]);
    return PLU_OK;
}

static void free_contents(plu_context *context, plu_table_contents *contents) {
    plu_free(context, contents->path);
    plu_free(context, contents->text);
    plu_free(context, contents->names);
    plu_free(context, contents->rows);
    plu_free(context, (void *)contents->cells);
    plu_free(context, contents->coordinates);
    plu_mesh_free(context, &contents->mesh);
}

/* A table's title may say anything, so another format is suspected only once no header has been found. */
static plu_status read_text(plu_context *context, plu_lines *file, plu_table_contents *table) {
    const char *foreign = plu_foreign_format(file);
    plu_status status = plu_table_read_cells(context, file, table);
    if (status == PLU_ERR_FILE && foreign && !table->separator)
        return plu_fail(context, status,
                        "%s: this is %s; only tables, Gmsh's .msh and VTK's .vtu, .vtp and .vtk are read", table->path,
                        foreign);
    PLU_CHECK(status);
    PLU_CHECK(plu_table_take_units(context, table));
    PLU_CHECK(check_names(context, table));
    table->decimal_mark = find_decimal_mark(table);
    return read_points(context, table);
}

static plu_status read_mesh(plu_lines *file, plu_mesh_reader *reader, plu_table_contents *table) {
    PLU_CHECK(plu_mesh_read(file, reader, &table->mesh));
    table->is_mesh = true;
    table->columns = 3 + (int)table->mesh.columns.count;
    table->points =
        (plu_points){.count = plu_point_count(&table->mesh), .dimension = 3, .coordinates = table->mesh.x.item};
    return PLU_OK;
}

plu_status plu_table_read(plu_table *table, const char *path) {
    if (!table) return PLU_ERR_ARG;
    if (!path) return plu_fail(&table->context, PLU_ERR_ARG, "the path is NULL");
    plu_status status = PLU_OK;
    plu_table_contents read = {0};
    plu_lines file = {0};
    PLU_TRY(PLU_NEW(&table->context, &read.path, (int64_t)strlen(path) + 1));
    memcpy(read.path, path, strlen(path) + 1);
    PLU_TRY(plu_lines_start(&table->context, path, &file));
    plu_mesh_reader *reader = plu_find_mesh_reader(&file);
    status = reader ? read_mesh(&file, reader, &read) : read_text(&table->context, &file, &read);
done:
    plu_lines_close(&file);
    free_contents(&table->context, status == PLU_OK ? &table->contents : &read);
    if (status == PLU_OK) table->contents = read;
    return status;
}

plu_status plu_table_create_with(const plu_heap *heap, plu_table **table) {
    plu_context context;
    if (!table) return PLU_ERR_ARG;
    plu_context_init(&context, heap);
    PLU_CHECK(PLU_NEW(&context, table, 1));
    **table = (plu_table){context, {.points.dimension = 1}};
    return PLU_OK;
}

plu_status plu_table_create(plu_table **table) { return plu_table_create_with(NULL, table); }

void plu_table_destroy(plu_table *table) {
    if (!table) return;
    plu_context context = table->context;
    free_contents(&context, &table->contents);
    plu_free(&context, table);
}

const char *plu_table_message(const plu_table *table) { return table ? table->context.message : "there is no table"; }

const plu_points *plu_table_points(const plu_table *table) { return table ? &table->contents.points : NULL; }

static bool has_cell(const plu_table *table, int64_t row, int column) {
    return table && row >= 0 && row < table->contents.points.count && column >= 0 && column < table->contents.columns;
}

const char *plu_table_name(const plu_table *table, int column) {
    return table && column >= 0 && column < table->contents.columns ? name_of(&table->contents, column) : NULL;
}

int plu_table_find(const plu_table *table, const char *name) {
    return table && name ? find_column(&table->contents, name, 0) : -1;
}

const char *plu_table_text(const plu_table *table, int64_t row, int column) {
    return has_cell(table, row, column) && !table->contents.is_mesh
               ? table->contents.cells[(row + 1) * table->contents.columns + column]
               : "";
}

plu_status plu_table_number(plu_table *table, int64_t row, int column, double *value) {
    if (!table) return PLU_ERR_ARG;
    if (value && has_cell(table, row, column))
        return (table->contents.is_mesh ? look_up_number : read_number)(&table->context, &table->contents, row, column,
                                                                        value);
    return plu_fail(&table->context, PLU_ERR_ARG,
                    "there is no cell in row %" PRId64 " and column %d, or no place for its value", row, column);
}

int64_t plu_table_line(const plu_table *table, int64_t row) {
    return has_cell(table, row, 0) && !table->contents.is_mesh ? table->contents.rows[row + 1].number : 0;
}
