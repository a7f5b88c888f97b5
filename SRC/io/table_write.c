/* table_write.c: points and their fields: the checks, the choice of a format, and CSV. */
#include "io/table.h"
#include "io/write_vtk.h"

#include <string.h>

/* A spreadsheet would run a name that starts like a formula, even in quotes, unless an apostrophe comes first. */
static void write_csv_name(plu_output *out, const char *name) {
    bool quoted = strpbrk(name, ",;|\" \t\r\n");
    char first = name[strspn(name, " \t\r\n")];
    plu_output_text(out, quoted ? ",\"" : ",");
    if (first && strchr("=+-@", first)) plu_output_text(out, "'");
    for (; *name; name++)
        plu_output_write(out, *name == '"' ? "\"\"" : (unsigned char)*name < ' ' ? " " : name, *name == '"' ? 2 : 1);
    if (quoted) plu_output_text(out, "\"");
}

static void write_csv(const plu_table_output *w) {
    int d = w->points->dimension;
    int64_t columns = d + w->fields->cols;
    plu_output_write(w->out, "x,y,z", (size_t)(2 * d - 1));
    for (int64_t f = 0; f < w->fields->cols; f++) write_csv_name(w->out, w->names[f]);
    plu_output_text(w->out, "\n");
    for (int64_t p = 0; p < w->points->count && w->out->status == PLU_OK; p++)
        for (int64_t k = 0; k < columns; k++)
            plu_output_real(w->out, k < d ? plu_coordinate(w->points, p, (int)k) : plu_field_value(w->fields, p, k - d),
                            k + 1 < columns ? ',' : '\n');
}

static plu_status check_arguments(plu_context *context, const plu_table_output *w) {
    const plu_points *points = w->points;
    if (!points || !w->fields) return plu_fail(context, PLU_ERR_ARG, "the points or the fields are NULL");
    bool by_point = points->layout == PLU_BY_POINT;
    plu_dense array = {by_point ? points->dimension : points->count,
                       by_point ? points->count : points->dimension,
                       (void *)points->coordinates,
                       points->ld,
                       points->type,
                       points->memory};
    PLU_CHECK(plu_check_dense(context, "the array of coordinates", &array));
    PLU_CHECK(plu_check_dense(context, "the array of fields", w->fields));
    if (points->dimension < 1 || points->dimension > 3 || w->fields->rows != points->count)
        return plu_fail(context, PLU_ERR_ARG,
                        "a table needs points in 1 to 3 dimensions, and a row of the fields for each");
    if (plu_is_complex(points->type) || plu_is_complex(w->fields->type) || points->memory != PLU_HOST ||
        w->fields->memory != PLU_HOST)
        return plu_fail(context, PLU_ERR_ARG, "a table is written from real arrays on the host");
    for (int64_t f = 0; f < w->fields->cols; f++)
        if (!w->names || !w->names[f] || !*w->names[f])
            return plu_fail(context, PLU_ERR_ARG, "field %" PRId64 " has no name", f);
    plu_block blocks[] = {plu_block_of(&array), plu_block_of(w->fields)};
    PLU_CHECK(plu_check_finite(context, "the array of coordinates", &blocks[0], array.type, 0, 0));
    return plu_check_finite(context, "the array of fields", &blocks[1], w->fields->type, 0, 0);
}

static plu_status write_file(plu_context *context, const char *path, plu_table_output w) {
    plu_output output;
    if (!path) return plu_fail(context, PLU_ERR_ARG, "the path is NULL");
    const bool grid = plu_has_extension(path, plu_span_of(".vtu")),
               polygonal = plu_has_extension(path, plu_span_of(".vtp"));
    PLU_CHECK(check_arguments(context, &w));
    if (w.mesh && plu_has_extension(path, plu_span_of(".msh")))
        return plu_fail(context, PLU_ERR_ARG, "%s: Gmsh's format is not written; name a .vtu, or a .vtk for Gmsh",
                        path);
    if (w.mesh && polygonal && !plu_is_polygonal(w.mesh))
        return plu_fail(context, PLU_ERR_ARG, "%s: a .vtp cannot hold solid or quadratic cells; name a .vtu", path);
    PLU_CHECK(plu_output_open(context, path, w.out = &output));
    if (grid || polygonal)
        plu_write_vtk_xml(&w, grid);
    else if (plu_has_extension(path, plu_span_of(".vtk")))
        plu_write_vtk_legacy(&w);
    else
        write_csv(&w);
    return plu_output_finish(&output, PLU_OK);
}

plu_status plu_table_write(plu_table *table, const char *path, const plu_points *points, const char *const *names,
                           const plu_dense *fields) {
    return table ? write_file(&table->context, path, (plu_table_output){NULL, points, names, fields, NULL})
                 : PLU_ERR_ARG;
}

plu_status plu_table_write_fields(plu_table *table, const char *path, const char *const *names,
                                  const plu_dense *fields) {
    if (!table) return PLU_ERR_ARG;
    for (plu_span rest = plu_span_of(".vtu .vtp .vtk"); path && !plu_span_empty(rest);)
        if (plu_has_extension(path, plu_span_word(&rest))) PLU_CHECK(plu_table_need_known_cells(table));
    const plu_mesh *mesh = table->contents.mesh.cells.type.count > 0 ? &table->contents.mesh : NULL;
    return write_file(&table->context, path, (plu_table_output){NULL, &table->contents.points, names, fields, mesh});
}
