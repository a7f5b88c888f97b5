/* gallery.c: finds a family by name and gathers its rows. */
#include "matrix/gallery.h"
#include "base/type.h"
#include "matrix/gallery_family.h"
#include "panellu_io.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const char *name, *help;
    void (*row)(const plu_lattice *lattice, int32_t i, plu_gallery_row *row);
    int dim, unknowns_per_point;
    int row_length; /* the mean, on a large lattice */
    plu_type type;
} family;

static const family families[] = {
    {"cd2d", "convection-diffusion, 5-point stencil", plu_convection_row, 2, 1, 5, PLU_DOUBLE},
    {"cd3d", "convection-diffusion, 7-point stencil", plu_convection_row, 3, 1, 7, PLU_DOUBLE},
    {"elast3d", "linear elasticity, trilinear elements", plu_elasticity_row, 3, 3, 81, PLU_DOUBLE},
    {"helm3d", "damped Helmholtz equation, complex and indefinite", plu_helmholtz_row, 3, 1, 7, PLU_COMPLEX_DOUBLE},
    {"stokes2d", "Stokes flow on a staggered grid, a saddle point", plu_stokes_row, 2, 3, 6, PLU_DOUBLE},
    {"cloud2d", "meshless Laplacian on jittered points in a square", plu_cloud_row, 2, 1, 33, PLU_DOUBLE},
    {"cloud3d", "meshless Laplacian on jittered points in a cube", plu_cloud_row, 3, 1, 55, PLU_DOUBLE},
};
enum { FAMILIES = sizeof families / sizeof *families };

const char *plu_gallery_at(int index, const char **help) {
    if (index < 0 || index >= FAMILIES) return NULL;
    if (help) *help = families[index].help;
    return families[index].name;
}

static const family *find_family(const char *name) {
    size_t length = strcspn(name, "_");
    for (int k = 0; k < FAMILIES; k++)
        if (strlen(families[k].name) == length && strncmp(name, families[k].name, length) == 0) return &families[k];
    return NULL;
}

static plu_status refuse_family(plu_context *context, const char *name) {
    plu_set_message(context, "'%.100s' is not in the gallery; its families are %s", name, families[0].name);
    for (int k = 1; k < FAMILIES; k++) plu_set_message(context, "%s, %s", context->message, families[k].name);
    return PLU_ERR_ARG;
}

static plu_status refuse_size(plu_context *context, const char *name) {
    return plu_fail(context, PLU_ERR_ARG, "%.100s is too large: the limit is %d entries", name, INT32_MAX);
}

static plu_status parse_side(plu_context *context, const char *name, const family *kind, int32_t *side) {
    const char *size = name + strlen(kind->name);
    int least = kind->row == plu_stokes_row ? 2 : 1;
    bool digits = size[0] == '_' && size[1 + strspn(size + 1, "0123456789")] == '\0';
    double points = digits ? strtod(size + 1, NULL) : 0;
    if (points < least)
        return plu_fail(context, PLU_ERR_ARG,
                        "'%.100s' needs a whole number of points per side from %d up, as in %s_20", name, least,
                        kind->name);
    if (pow(points, kind->dim) * kind->unknowns_per_point * kind->row_length > INT32_MAX)
        return refuse_size(context, name);
    *side = (int32_t)points;
    return PLU_OK;
}

static int32_t order_of(const family *kind, int32_t side) {
    int32_t order = kind->unknowns_per_point * side * side * (kind->dim == 3 ? side : 1);
    /* Stokes has no unknown on the walls, nor the last pressure. */
    return kind->row == plu_stokes_row ? order - 2 * side - 1 : order;
}

static void count_rows(plu_context *context, const family *kind, const plu_lattice *lattice, plu_csr *a) {
#pragma omp parallel for schedule(dynamic, 1024) num_threads(plu_threads_for(context, a->rows))
    for (int32_t i = 0; i < a->rows; i++) {
        plu_gallery_row row;
        row.pattern_only = true;
        row.count = 0;
        kind->row(lattice, i, &row);
        a->start[i + 1] = row.count;
    }
    a->start[0] = 0;
    for (int32_t i = 0; i < a->rows; i++) a->start[i + 1] += a->start[i];
    a->nnz = a->start[a->rows];
}

static void fill_rows(plu_context *context, const family *kind, const plu_lattice *lattice, const plu_csr *a) {
    double *values = a->values;
#pragma omp parallel for schedule(dynamic, 4096) num_threads(plu_threads_for(context, a->rows))
    for (int32_t i = 0; i < a->rows; i++) {
        plu_gallery_row row;
        row.pattern_only = false;
        row.count = 0;
        kind->row(lattice, i, &row);
        for (int k = 0; k < row.count; k++) {
            int64_t at = a->start[i] + k;
            a->col[at] = row.col[k];
            if (plu_is_complex(a->type)) {
                values[2 * at] = row.re[k];
                values[2 * at + 1] = row.im[k];
            } else {
                values[at] = row.re[k];
            }
        }
    }
}

/* The caller frees the lattice's points. */
static plu_status lay_out(plu_context *context, const char *name, const family **kind, plu_lattice *lattice) {
    if (!(*kind = find_family(name))) return refuse_family(context, name);
    *lattice = (plu_lattice){.dim = (*kind)->dim};
    PLU_CHECK(parse_side(context, name, *kind, &lattice->side));
    return (*kind)->row == plu_cloud_row ? plu_place_cloud(context, lattice, order_of(*kind, lattice->side)) : PLU_OK;
}

plu_status plu_gallery(plu_context *context, const char *name, plu_csr *a) {
    plu_status status = PLU_OK;
    plu_space host = plu_host_space(context);
    const family *kind = NULL;
    plu_lattice lattice = {0};
    *a = (plu_csr){0};
    PLU_CHECK(lay_out(context, name, &kind, &lattice));
    a->rows = a->cols = order_of(kind, lattice.side);
    a->type = kind->type;
    PLU_TRY(PLU_NEW(context, &a->start, (int64_t)a->rows + 1));
    count_rows(context, kind, &lattice, a);
    if (a->nnz > INT32_MAX) PLU_TRY(refuse_size(context, name));
    PLU_TRY(PLU_NEW(context, &a->col, a->nnz));
    PLU_TRY(plu_space_new(&host, &a->values, a->nnz, plu_type_size(a->type)));
    fill_rows(context, kind, &lattice, a);
done:
    plu_free(context, lattice.points);
    if (status != PLU_OK) plu_csr_free(&host, a);
    return status;
}

static void locate(const family *kind, const plu_lattice *lattice, int32_t i, double position[3]) {
    if (lattice->points) {
        memcpy(position, lattice->points + (int64_t)i * kind->dim, (size_t)kind->dim * sizeof *position);
    } else if (kind->row == plu_stokes_row) {
        plu_stokes_position(lattice->side, i, position);
    } else {
        int32_t point = i / kind->unknowns_per_point;
        for (int axis = kind->dim - 1; axis >= 0; axis--, point /= lattice->side)
            position[axis] = point % lattice->side;
    }
}

plu_status plu_gallery_coordinates(plu_context *context, const char *name, plu_dense *coordinates) {
    const family *kind = NULL;
    plu_lattice lattice = {0};
    double *values = NULL, position[3] = {0};
    *coordinates = (plu_dense){0};
    PLU_CHECK(lay_out(context, name, &kind, &lattice));
    int64_t n = order_of(kind, lattice.side);
    plu_status status = PLU_NEW(context, &values, n * kind->dim);
    for (int32_t i = 0; values && i < n; i++) {
        locate(kind, &lattice, i, position);
        for (int axis = 0; axis < kind->dim; axis++) values[axis * n + i] = position[axis];
    }
    plu_free(context, lattice.points);
    *coordinates = (plu_dense){n, kind->dim, values, n, PLU_DOUBLE, PLU_HOST};
    return status;
}
