/* mesh.c: builds a mesh for its readers, and keeps it consistent. */
#include "io/mesh.h"
#include "base/options.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { MOST_COLUMNS = 1 << 12, LONGEST_NAME = 256 };

static void free_cells(plu_context *context, plu_mesh_cells *cells) {
    plu_free(context, cells->type.item);
    plu_free(context, cells->start.item);
    plu_free(context, cells->point.item);
}

void plu_mesh_free(plu_context *context, plu_mesh *mesh) {
    for (int64_t k = 0; k < mesh->columns.count; k++) {
        plu_free(context, mesh->columns.item[k].name);
        plu_free(context, mesh->columns.item[k].values.item);
    }
    for (int64_t k = 0; k < mesh->groups.count; k++) plu_free(context, mesh->groups.item[k].name);
    plu_free(context, mesh->x.item);
    plu_free(context, mesh->columns.item);
    plu_free(context, mesh->groups.item);
    plu_free(context, mesh->members.item);
    free_cells(context, &mesh->cells);
    free_cells(context, &mesh->body);
}

void plu_mesh_add_point(plu_scanner *s, plu_mesh *mesh, const double x[3]) {
    if (!isfinite(x[0]) || !isfinite(x[1]) || !isfinite(x[2]))
        plu_scan_fail(s, "point %" PRId64 " has a coordinate that is not finite", plu_point_count(mesh));
    if (plu_point_count(mesh) == INT32_MAX) plu_scan_fail(s, "there are more than %d points", INT32_MAX);
    for (int a = 0; a < 3 && PLU_SCAN_APPEND(s, mesh->x, x[a]); a++) continue;
}

void plu_mesh_end_cell(plu_scanner *s, plu_mesh *mesh, plu_cell_type type) {
    plu_mesh_cells *cells = &mesh->cells;
    if (!plu_scanning(s)) return;
    const plu_shape *shape = plu_shape_of(type);
    int64_t size = cells->point.count - cells->start.item[cells->type.count];
    if (shape->points > 0 ? size != shape->points : size <= shape->dimension || size > INT32_MAX / 2)
        plu_scan_fail(s, "cell %" PRId64 ", of VTK's type %d, cannot have %" PRId64 " points", cells->type.count,
                      (int)type, size);
    if (cells->type.count == INT32_MAX) plu_scan_fail(s, "there are more than %d cells", INT32_MAX);
    if (PLU_SCAN_APPEND(s, cells->start, cells->point.count)) (void)PLU_SCAN_APPEND(s, cells->type, (uint8_t)type);
}

/* A name, with a component's number unless that is negative. NULL after a failure. */
static char *new_name(plu_scanner *s, plu_span name, int32_t component) {
    enum { SUFFIX = 16 };
    char *copy = NULL;
    if (name.end - name.begin > LONGEST_NAME) name.end = name.begin + LONGEST_NAME;
    if (!plu_scanning(s) || !plu_scan_keep(s, PLU_NEW(s->context, &copy, name.end - name.begin + SUFFIX))) return NULL;
    char *end = plu_copy_plain(name, copy) - 1;
    if (component >= 0) (void)snprintf(end, SUFFIX, ":%d", component);
    return copy;
}

void plu_mesh_name_group(plu_scanner *s, plu_mesh *mesh, plu_span name, int dimension, int32_t number) {
    char *copy = plu_span_empty(name) ? NULL : new_name(s, name, -1);
    if (copy && !PLU_SCAN_APPEND(s, mesh->groups, (plu_mesh_group){copy, dimension, number}))
        plu_free(s->context, copy);
}

static int64_t find_column(plu_scanner *s, plu_mesh *mesh, char *name) {
    int64_t column = 0;
    if (!name) return 0;
    while (column < mesh->columns.count && strcmp(mesh->columns.item[column].name, name) != 0) column++;
    if (column == MOST_COLUMNS) plu_scan_fail(s, "the fields have more than %d components", MOST_COLUMNS);
    if (column < mesh->columns.count || !PLU_SCAN_APPEND(s, mesh->columns, (plu_mesh_column){.name = name}))
        plu_free(s->context, name);
    return column;
}

int64_t plu_mesh_field(plu_scanner *s, plu_mesh *mesh, plu_span name, int32_t components) {
    if (plu_span_empty(name)) name = plu_span_of("unnamed");
    int64_t first = find_column(s, mesh, new_name(s, name, components == 1 ? -1 : 0));
    for (int32_t k = 1; k < components && plu_scanning(s); k++)
        if (find_column(s, mesh, new_name(s, name, k)) != first + k)
            plu_scan_fail(s, "two fields are named \"%.*s\"", PLU_SHOW(name));
    return first;
}

static void pad(plu_scanner *s, plu_reals *values, int64_t count) {
    while (values->count < count && PLU_SCAN_APPEND(s, *values, (double)NAN)) continue;
}

void plu_mesh_put(plu_scanner *s, plu_mesh *mesh, int64_t column, int64_t point, double value) {
    if (!plu_scanning(s)) return;
    plu_mesh_column *to = &mesh->columns.item[column];
    pad(s, &to->values, point + 1);
    if (!plu_scanning(s)) return;
    if (!isnan(to->values.item[point]) && to->values.item[point] != value)
        plu_scan_fail(s, "two fields are named \"%.60s\"", to->name);
    to->values.item[point] = value;
}

/* ---- Finishing ---- */

static int by_cell(const void *left, const void *right) {
    const plu_membership *a = left, *b = right;
    return a->cell != b->cell ? a->cell - b->cell : a->number - b->number;
}

static bool is_named(const plu_mesh *mesh, plu_membership member) {
    for (int64_t g = mesh->groups.count - 1; g >= 0; g--)
        if (plu_is_member(mesh, member, &mesh->groups.item[g])) return true;
    return false;
}

static void name_groups_by_number(plu_scanner *s, plu_mesh *mesh) {
    for (int64_t k = 0; k < mesh->members.count && plu_scanning(s); k++) {
        const plu_membership member = mesh->members.item[k];
        char name[PLU_NUMBER_MAX];
        if (is_named(mesh, member)) continue;
        int length = plu_format_integer(name, member.number);
        plu_mesh_name_group(s, mesh, (plu_span){name, name + length}, plu_cell_dimension(&mesh->cells, member.cell),
                            member.number);
    }
}

static void drop_empty_groups(plu_context *context, plu_mesh *mesh) {
    int64_t kept = 0;
    for (int64_t g = 0; g < mesh->groups.count; g++) {
        int64_t k = 0;
        while (k < mesh->members.count && !plu_is_member(mesh, mesh->members.item[k], &mesh->groups.item[g])) k++;
        if (k < mesh->members.count)
            mesh->groups.item[kept++] = mesh->groups.item[g];
        else
            plu_free(context, mesh->groups.item[g].name);
    }
    mesh->groups.count = kept;
}

static void gather_body(plu_scanner *s, plu_mesh *mesh) {
    plu_mesh_cells *body = &mesh->body;
    int dimension = 0;
    for (int64_t c = 0; c < mesh->cells.type.count; c++)
        dimension = PLU_MAX(dimension, plu_cell_dimension(&mesh->cells, c));
    (void)PLU_SCAN_APPEND(s, body->start, 0);
    for (int64_t c = 0; c < mesh->cells.type.count && dimension > 0; c++) {
        const plu_cell cell = plu_cell_at(&mesh->cells, c);
        if (plu_cell_dimension(&mesh->cells, c) < dimension) continue;
        for (int32_t k = 0; k < cell.size && PLU_SCAN_APPEND(s, body->point, cell.point[k]); k++) continue;
        if (PLU_SCAN_APPEND(s, body->start, body->point.count))
            (void)PLU_SCAN_APPEND(s, body->type, (uint8_t)cell.type);
    }
    mesh->elements = (plu_elements){
        dimension, {body->type.count, body->point.count, body->start.item, body->point.item}, body->type.item};
}

plu_status plu_mesh_read(plu_lines *file, plu_mesh_reader *read, plu_mesh *mesh) {
    plu_span text;
    PLU_CHECK(plu_lines_read_all(file, &text));
    plu_scanner s = {file->input.context, file, text.begin, text.begin, text.end, .status = PLU_OK};
    if (PLU_SCAN_APPEND(&s, mesh->cells.start, 0)) read(&s, mesh);
    if (!plu_scanning(&s)) return s.status;
    if (mesh->has_unknown_cells) mesh->cells.type.count = mesh->members.count = 0;
    for (int64_t k = 0; k < mesh->columns.count; k++) pad(&s, &mesh->columns.item[k].values, plu_point_count(mesh));
    if (mesh->members.count > 0)
        qsort(mesh->members.item, (size_t)mesh->members.count, sizeof(plu_membership), by_cell);
    name_groups_by_number(&s, mesh);
    drop_empty_groups(s.context, mesh);
    gather_body(&s, mesh);
    return s.status;
}

/* ---- Groups ---- */

/* A name is better than one in other letter case, and that than a number. Among equals the boundary's dimension wins.
 */
static int likeness(const plu_mesh *mesh, const plu_mesh_group *group, const char *name) {
    char number[PLU_NUMBER_MAX] = "";
    number[plu_format_integer(number, group->number)] = '\0';
    int grade = strcmp(group->name, name) == 0 ? 3 : plu_span_is(plu_span_of(group->name), name) ? 2 : 0;
    if (strcmp(number, name) == 0) grade = 1;
    return grade == 0 ? 0 : 2 * grade + (group->dimension == mesh->elements.dimension - 1);
}

plu_status plu_mesh_find_group(plu_context *context, const char *path, const plu_mesh *mesh, const char *name,
                               const plu_mesh_group **group) {
    char names[PLU_MESSAGE_MAX] = "";
    int best = 0;
    for (int64_t g = 0; g < mesh->groups.count; g++) {
        int grade = likeness(mesh, &mesh->groups.item[g], name);
        if (grade > best) {
            best = grade;
            *group = &mesh->groups.item[g];
        }
        plu_list_append(names, mesh->groups.item[g].name);
    }
    if (best > 0) return PLU_OK;
    return plu_fail(context, PLU_ERR_ARG, "%s: there is no group \"%.60s\"; %s%s", path, name,
                    *names ? "the groups are " : "the file has none", names);
}

/* ---- Pruning ---- */

/* Renumbers the cells' points in place, and drops the cells that have lost one. Notes the cells' new numbers. */
static void renumber(plu_mesh_cells *cells, const int32_t *new_point, int32_t *new_cell) {
    int32_t kept = 0;
    for (int64_t c = 0, first = 0; c < cells->type.count; c++) {
        int64_t to = cells->start.item[kept], end = cells->start.item[c + 1];
        bool whole = true;
        for (; first < end; first++, to++) {
            cells->point.item[to] = new_point[cells->point.item[first]];
            whole &= cells->point.item[to] >= 0;
        }
        new_cell[c] = whole ? kept : -1;
        if (whole) {
            cells->type.item[kept] = cells->type.item[c];
            cells->start.item[++kept] = to;
        }
    }
    cells->type.count = kept;
    cells->start.count = kept + 1;
    cells->point.count = cells->start.item[kept];
}

static void move_points(plu_mesh *mesh, int32_t *new_point) {
    int32_t kept = 0;
    for (int64_t p = 0; p < plu_point_count(mesh); p++) {
        new_point[p] = new_point[p] ? kept++ : -1;
        if (new_point[p] < 0) continue;
        for (int a = 0; a < 3; a++) mesh->x.item[3 * (int64_t)new_point[p] + a] = mesh->x.item[3 * p + a];
        for (int64_t c = 0; c < mesh->columns.count; c++)
            mesh->columns.item[c].values.item[new_point[p]] = mesh->columns.item[c].values.item[p];
    }
    mesh->x.count = 3 * (int64_t)kept;
}

plu_status plu_mesh_prune(plu_context *context, plu_mesh *mesh) {
    int32_t *new_point = NULL;
    int64_t kept = 0;
    PLU_CHECK(PLU_NEW_ZERO(context, &new_point, plu_point_count(mesh) + mesh->cells.type.count));
    int32_t *new_cell = new_point + plu_point_count(mesh);
    for (int64_t k = 0; k < mesh->body.point.count; k++) new_point[mesh->body.point.item[k]] = 1;
    move_points(mesh, new_point);
    renumber(&mesh->body, new_point, new_cell);
    renumber(&mesh->cells, new_point, new_cell);
    for (int64_t k = 0; k < mesh->members.count; k++) {
        const plu_membership member = {new_cell[mesh->members.item[k].cell], mesh->members.item[k].number};
        if (member.cell >= 0) mesh->members.item[kept++] = member;
    }
    mesh->members.count = kept;
    drop_empty_groups(context, mesh);
    plu_free(context, new_point);
    return PLU_OK;
}
