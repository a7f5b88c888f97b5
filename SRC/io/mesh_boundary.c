/* mesh_boundary.c: a mesh's boundary, which is the sides that only one cell has, and the normals at its points.
 *
 * A point's normal is a weighted sum of those of the facets around it. On a smooth part the weights are Max's (1999),
 * which are exact on circles and spheres however the points are spaced. On a crease they are the facets' angles, and
 * the conditions of the facets add up with the same weights to an exact one along that normal. */
#include "io/table.h"

#include <math.h>
#include <stdlib.h>

static const double CREASE = 0.94; /* the cosine of 20 degrees, between a facet's normal and its point's */

/* ---- Sides ---- */

typedef struct {
    int32_t key[4]; /* the corners, descending */
    int32_t cell, side, part;
} face;

typedef PLU_LIST(face) faces;

static face face_of(const int32_t *corner, int corners) {
    face made = {.key = {-1, -1, -1, -1}};
    for (int c = 0; c < corners && c < 4; c++) {
        int k = c;
        for (; k > 0 && made.key[k - 1] < corner[c]; k--) made.key[k] = made.key[k - 1];
        made.key[k] = corner[c];
    }
    return made;
}

static int by_key(const void *left, const void *right) {
    const face *a = left, *b = right;
    for (int k = 0; k < 4; k++)
        if (a->key[k] != b->key[k]) return a->key[k] < b->key[k] ? -1 : 1;
    return 0;
}

/* A file may list a cell once for each of its groups. */
static bool is_repeat(const plu_mesh *mesh, const face *a, const face *b) {
    const plu_cell one = plu_cell_at(&mesh->body, a->cell), other = plu_cell_at(&mesh->body, b->cell);
    return a->side == b->side && plu_same_cell(&one, &other);
}

/* Sorted by key. The caller frees the list, even after a failure. */
static plu_status find_faces(plu_context *context, const plu_mesh *mesh, int32_t part, faces *found) {
    int64_t kept = 0;
    for (int32_t c = 0; c < mesh->body.type.count; c++) {
        const plu_cell cell = plu_cell_at(&mesh->body, c);
        for (int32_t k = plu_side_count(&cell) - 1; k >= 0; k--) {
            const plu_side side = plu_side_of(&cell, k);
            face next = face_of(side.corner, side.corners);
            next.cell = c;
            next.side = k;
            next.part = part;
            PLU_CHECK(PLU_APPEND(context, *found, next));
        }
    }
    if (found->count > 0) qsort(found->item, (size_t)found->count, sizeof(face), by_key);
    for (int64_t first = 0, end = 0; first < found->count; first = end) {
        bool alone = true;
        for (end = first + 1; end < found->count && by_key(&found->item[first], &found->item[end]) == 0; end++)
            alone &= is_repeat(mesh, &found->item[first], &found->item[end]);
        if (alone) found->item[kept++] = found->item[first];
    }
    found->count = kept;
    return PLU_OK;
}

static plu_status assign_group(plu_table *table, const char *name, int32_t part, const faces *boundary) {
    const plu_mesh *mesh = &table->contents.mesh;
    const plu_mesh_group *group = NULL;
    if (!name) return plu_fail(&table->context, PLU_ERR_ARG, "the name of group %d is NULL", part);
    PLU_CHECK(plu_mesh_find_group(&table->context, table->contents.path, mesh, name, &group));
    if (group->dimension != mesh->elements.dimension - 1)
        return plu_fail(&table->context, PLU_ERR_ARG, "%s: the group \"%.60s\" has dimension %d, and the boundary %d",
                        table->contents.path, name, group->dimension, mesh->elements.dimension - 1);
    for (int64_t k = 0; k < mesh->members.count; k++) {
        if (!plu_is_member(mesh, mesh->members.item[k], group)) continue;
        const plu_cell cell = plu_cell_at(&mesh->cells, mesh->members.item[k].cell);
        const face sought = face_of(cell.point, plu_corner_count(&cell));
        face *found =
            boundary->item ? bsearch(&sought, boundary->item, (size_t)boundary->count, sizeof(face), by_key) : NULL;
        if (!found)
            return plu_fail(&table->context, PLU_ERR_ARG,
                            "%s: the group \"%.60s\" is not on the boundary, at point %d, so it has no normal",
                            table->contents.path, name, cell.point[0]);
        found->part = part;
    }
    return PLU_OK;
}

/* ---- Geometry ---- */

typedef struct {
    double x, y, z;
} vector;

static vector sum(vector a, double factor, vector b) {
    return (vector){a.x + factor * b.x, a.y + factor * b.y, a.z + factor * b.z};
}
static vector cross(vector a, vector b) {
    return (vector){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}
static double dot(vector a, vector b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
static double length(vector a) { return sqrt(dot(a, a)); }
static vector unit(vector a) { return sum((vector){0, 0, 0}, length(a) > 0 ? 1 / length(a) : 0, a); }

static vector between(const plu_mesh *mesh, int32_t from, int32_t to) {
    const double *a = mesh->x.item + 3 * (int64_t)from, *b = mesh->x.item + 3 * (int64_t)to;
    return (vector){b[0] - a[0], b[1] - a[1], b[2] - a[2]};
}

/* Twice the area of a plane cell, as a vector. */
static vector area_of(const plu_mesh *mesh, const plu_cell *cell) {
    vector area = {0, 0, 0};
    for (int32_t k = 0; k < plu_corner_count(cell); k++)
        area = sum(area, 1,
                   cross(between(mesh, cell->point[0], plu_ring_corner(cell, k)),
                         between(mesh, cell->point[0], plu_ring_corner(cell, k + 1))));
    return area;
}

/* ---- Normals ---- */

typedef struct {
    vector smooth, normal; /* the sums with Max's weights, and with the final ones */
    double weight;
    bool creased;
} rim_point;

typedef struct {
    const plu_mesh *mesh;
    enum { SMOOTHING, FINDING_CREASES, SHARING } pass;
    rim_point *points;
    double *share; /* the column of the present face's part */
} boundary_survey;

static void visit(const boundary_survey *s, int32_t p, vector normal, double smooth_weight, double angle) {
    rim_point *point = &s->points[p];
    if (!(length(normal) > 0)) return;
    normal = unit(normal);
    if (s->pass == SMOOTHING) point->smooth = sum(point->smooth, smooth_weight, normal);
    if (s->pass == FINDING_CREASES) point->creased |= dot(unit(point->smooth), normal) < CREASE;
    if (s->pass != SHARING) return;
    double weight = point->creased ? angle : smooth_weight;
    point->normal = sum(point->normal, weight, normal);
    point->weight += weight;
    s->share[p] += weight;
}

static void visit_segment(const boundary_survey *s, int32_t a, int32_t b, vector area) {
    const vector along = between(s->mesh, a, b);
    visit(s, a, cross(along, area), 1 / length(along), 1);
    visit(s, b, cross(along, area), 1 / length(along), 1);
}

static void visit_facet(const boundary_survey *s, const int32_t *ring, int count, double sign) {
    for (int k = 0; k < count; k++) {
        const vector next = between(s->mesh, ring[k], ring[(k + 1) % count]);
        const vector last = between(s->mesh, ring[k], ring[(k + count - 1) % count]), area = cross(next, last);
        visit(s, ring[k], sum((vector){0, 0, 0}, sign, area), length(area) / dot(next, next) / dot(last, last),
              atan2(length(area), dot(next, last)));
    }
}

/* Cells may be listed inside out, so a face is turned away from the mean of the corners. A quadratic face is a triangle
 * at each corner, and the ring of its middles. */
static void visit_solid(const boundary_survey *s, const plu_cell *cell, const plu_side *side) {
    const int n = side->corners;
    const vector area = area_of(s->mesh, &(plu_cell){PLU_POLYGON, n, side->corner});
    double inward = 0;
    for (int k = 0; k < n; k++)
        for (int32_t c = 0; c < plu_corner_count(cell); c++)
            inward += dot(area, between(s->mesh, side->corner[k], cell->point[c]));
    const double sign = inward > 0 ? -1 : 1;
    visit_facet(s, side->middle[0] < 0 ? side->corner : side->middle, n, sign);
    for (int k = 0; k < n && side->middle[0] >= 0; k++)
        visit_facet(s, (int32_t[]){side->corner[k], side->middle[k], side->middle[(k + n - 1) % n]}, 3, sign);
    if (side->centre >= 0)
        visit(s, side->centre,
              sum((vector){0, 0, 0}, sign, area_of(s->mesh, &(plu_cell){PLU_POLYGON, n, side->middle})), 1, 1);
}

static void visit_face(const boundary_survey *s, const face *f) {
    const plu_cell cell = plu_cell_at(&s->mesh->body, f->cell);
    const plu_side side = plu_side_of(&cell, f->side);
    if (side.corners == 1) {
        int32_t inner = cell.point[f->side == 0 ? 1 : plu_corner_count(&cell) - 2];
        visit(s, side.corner[0], between(s->mesh, inner, side.corner[0]), 1, 1);
    } else if (side.corners == 2) {
        const vector area = area_of(s->mesh, &cell);
        visit_segment(s, side.corner[0], side.middle[0] < 0 ? side.corner[1] : side.middle[0], area);
        if (side.middle[0] >= 0) visit_segment(s, side.middle[0], side.corner[1], area);
    } else {
        visit_solid(s, &cell, &side);
    }
}

/* Where the facets' normals cancel, as at the tip of a crack, there is none. */
static void finish_point(const rim_point *point, int64_t n, int parts, double *normal, double *share) {
    bool exists = length(point->normal) > 1e-9 * point->weight;
    const vector direction = exists ? unit(point->normal) : (vector){0, 0, 0};
    normal[0] = direction.x;
    normal[n] = direction.y;
    normal[2 * n] = direction.z;
    for (int part = 0; part < parts && point->weight > 0; part++)
        share[part * n] /= point->creased && exists ? length(point->normal) : point->weight;
}

plu_status plu_table_boundary(plu_table *table, int count, const char *const *groups, double *normal, double *share) {
    plu_status status = PLU_OK;
    PLU_CHECK(plu_table_need_elements(table));
    if (count < 0 || (count > 0 && !groups) || !normal || !share)
        return plu_fail(&table->context, PLU_ERR_ARG, "the groups, the normals or the shares are missing");
    boundary_survey s = {.mesh = &table->contents.mesh};
    const int64_t n = plu_point_count(s.mesh);
    faces boundary = {0};
    PLU_TRY(find_faces(&table->context, s.mesh, count, &boundary));
    for (int g = 0; g < count; g++) PLU_TRY(assign_group(table, groups[g], g, &boundary));
    PLU_TRY(PLU_NEW_ZERO(&table->context, &s.points, n));
    memset(share, 0, (size_t)n * ((size_t)count + 1) * sizeof *share);
    for (s.pass = SMOOTHING; s.pass <= SHARING; s.pass++)
        for (int64_t k = 0; k < boundary.count; k++) {
            s.share = share + boundary.item[k].part * n;
            visit_face(&s, &boundary.item[k]);
        }
    for (int64_t p = 0; p < n; p++) finish_point(&s.points[p], n, count + 1, normal + p, share + p);
done:
    plu_free(&table->context, s.points);
    plu_free(&table->context, boundary.item);
    return status;
}
