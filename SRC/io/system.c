/* system.c: fills the handle of panellu_io.h, and hands out what it holds. */
#include "io/system.h"
#include "matrix/gallery.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

static void release(plu_system *system) {
    plu_context *context = &system->context;
    plu_free(context, (void *)system->matrix.row);
    plu_free(context, (void *)system->matrix.col);
    plu_free(context, (void *)system->matrix.values);
    plu_free(context, system->dense_rhs);
    plu_free(context, system->coordinates.values);
    plu_entries_free(context, &system->rhs);
    system->coordinates.values = NULL;
    system->dense_rhs = NULL;
}

plu_status plu_system_create_on(const plu_heap *heap, plu_system **system) {
    plu_context context;
    int32_t *start = NULL;
    if (!system) return PLU_ERR_ARG;
    *system = NULL;
    plu_context_init(&context, heap);
    PLU_CHECK(PLU_NEW_ZERO(&context, &start, 1));
    if (PLU_NEW(&context, system, 1) != PLU_OK) {
        plu_free(&context, start);
        return PLU_ERR_NOMEM;
    }
    **system = (plu_system){context, {.row = start}, .facts = {.format = "", .storage = "", .field = ""}};
    return PLU_OK;
}

plu_status plu_system_create(plu_system **system) { return plu_system_create_on(NULL, system); }

void plu_system_destroy(plu_system *system) {
    if (!system) return;
    plu_context context = system->context;
    release(system);
    plu_free(&context, system);
}

const char *plu_system_message(const plu_system *system) {
    return system ? system->context.message : "there is no handle: out of host memory";
}

static plu_status require_name(plu_system *system, const char *name) {
    if (!system) return PLU_ERR_ARG;
    return name ? PLU_OK : plu_fail(&system->context, PLU_ERR_ARG, "the name is NULL");
}

static plu_status check_sums(plu_context *context, const char *path, const plu_entries *matrix) {
    for (int64_t k = 0; k < matrix->count * matrix->width; k++)
        if (!isfinite(matrix->values[k]))
            return plu_fail(context, PLU_ERR_FILE, "%s: the sum of the entries at (%d, %d) overflows", path,
                            matrix->row[k / matrix->width] + 1, matrix->col[k / matrix->width] + 1);
    return PLU_OK;
}

/* Complex right-hand sides make the matrix complex. */
static plu_status match_rhs(plu_context *context, const plu_entries *rhs, plu_sparse *a) {
    const double *real = a->values;
    double *values = NULL;
    if (rhs->width < 2 || a->type == PLU_COMPLEX_DOUBLE) return PLU_OK;
    if (real) PLU_CHECK(PLU_NEW_ZERO(context, &values, 2 * a->nnz));
    for (int64_t k = 0; real && k < a->nnz; k++) values[2 * k] = real[k];
    plu_free(context, (void *)real);
    a->values = values;
    a->type = PLU_COMPLEX_DOUBLE;
    return PLU_OK;
}

/* Moves the contents into the handle, which a failure leaves as it was. */
static plu_status adopt(plu_system *system, plu_contents *contents) {
    plu_context *context = &system->context;
    plu_entries *matrix = &contents->matrix;
    int32_t *start = NULL;
    PLU_CHECK(plu_entries_starts(context, matrix, &start));
    plu_sparse a = {matrix->rows,
                    matrix->cols,
                    matrix->count,
                    start,
                    matrix->col,
                    matrix->width > 0 ? matrix->values : NULL,
                    .type = matrix->width == 2 ? PLU_COMPLEX_DOUBLE : PLU_DOUBLE};
    if (match_rhs(context, &contents->rhs, &a) != PLU_OK) {
        plu_free(context, start);
        return PLU_ERR_NOMEM;
    }
    release(system);
    system->matrix = a;
    matrix->col = NULL;
    if (a.values) matrix->values = NULL;
    system->facts = contents->facts;
    plu_entries_move(context, &system->rhs, &contents->rhs);
    return PLU_OK;
}

plu_status plu_system_read(plu_system *system, const char *path) {
    plu_status status = PLU_OK;
    plu_contents contents;
    PLU_CHECK(require_name(system, path));
    plu_context *context = &system->context;
    PLU_TRY(plu_read_contents(context, path, -1, &contents));
    PLU_TRY(plu_entries_reserve(context, &contents.matrix, 0)); /* no entries is not the same as no values */
    PLU_TRY(plu_entries_sort(context, &contents.matrix));
    PLU_TRY(check_sums(context, path, &contents.matrix));
    PLU_TRY(adopt(system, &contents));
done:
    plu_contents_free(context, &contents);
    return status;
}

plu_status plu_system_read_rhs(plu_system *system, const char *path) {
    plu_status status = PLU_OK;
    plu_contents contents;
    PLU_CHECK(require_name(system, path));
    plu_context *context = &system->context;
    PLU_TRY(plu_read_contents(context, path, system->matrix.rows, &contents));
    if (contents.matrix.width == 0)
        PLU_TRY(plu_fail(context, PLU_ERR_FILE, "%s: right-hand sides need values, and this is a pattern", path));
    if (system->matrix.type == PLU_COMPLEX_DOUBLE && contents.matrix.cols == 2 &&
        strcmp(contents.facts.format, "plain") == 0)
        PLU_TRY(plu_fail(
            context, PLU_ERR_FILE,
            "%s: two numbers a line may be one complex right-hand side or two real ones; use Matrix Market", path));
    PLU_TRY(match_rhs(context, &contents.matrix, &system->matrix));
    if (contents.facts.warning[0]) memcpy(system->facts.warning, contents.facts.warning, sizeof system->facts.warning);
    plu_entries_move(context, &system->rhs, &contents.matrix);
    plu_free(context, system->dense_rhs);
    system->dense_rhs = NULL;
done:
    plu_contents_free(context, &contents);
    return status;
}

plu_status plu_system_generate(plu_system *system, const char *name) {
    plu_status status = PLU_OK;
    plu_csr a;
    int32_t *start = NULL;
    PLU_CHECK(require_name(system, name));
    plu_space host = plu_host_space(&system->context);
    PLU_CHECK(plu_gallery(&system->context, name, &a));
    PLU_TRY(PLU_NEW(&system->context, &start, (int64_t)a.rows + 1));
    for (int32_t i = 0; i <= a.rows; i++) start[i] = (int32_t)a.start[i];
    plu_facts facts = {.format = "gallery", .storage = "", .field = a.type == PLU_DOUBLE ? "real" : "complex"};
    (void)snprintf(facts.title, sizeof facts.title, "%s", name);
    release(system);
    system->matrix = (plu_sparse){a.rows, a.cols, a.nnz, start, a.col, a.values, .type = a.type};
    system->rhs = (plu_entries){0};
    system->facts = facts;
    a.col = NULL;
    a.values = NULL;
done:
    plu_csr_free(&host, &a);
    return status;
}

const plu_sparse *plu_system_matrix(const plu_system *system) { return system ? &system->matrix : NULL; }

int64_t plu_system_rhs_count(const plu_system *system) { return system ? system->rhs.cols : 0; }

static plu_status make_rhs_dense(plu_system *system) {
    const plu_entries *rhs = &system->rhs;
    int64_t rows = system->matrix.rows, width = system->matrix.type == PLU_DOUBLE ? 1 : 2;
    PLU_CHECK(PLU_NEW_ZERO(&system->context, &system->dense_rhs, rows * rhs->cols * width));
    for (int64_t k = 0; k < rhs->count; k++)
        for (int part = 0; part < rhs->width; part++)
            system->dense_rhs[(rhs->col[k] * rows + rhs->row[k]) * width + part] += rhs->values[k * rhs->width + part];
    return PLU_OK;
}

plu_status plu_system_rhs(plu_system *system, plu_dense *b) {
    if (!system) return PLU_ERR_ARG;
    if (!b) return plu_fail(&system->context, PLU_ERR_ARG, "the view to fill is NULL");
    if (!system->dense_rhs) PLU_CHECK(make_rhs_dense(system));
    int64_t rows = system->matrix.rows;
    *b = (plu_dense){rows, system->rhs.cols, system->dense_rhs, rows, system->matrix.type, PLU_HOST};
    return PLU_OK;
}

plu_status plu_system_coordinates(plu_system *system, plu_dense *coordinates) {
    if (!system) return PLU_ERR_ARG;
    if (!coordinates) return plu_fail(&system->context, PLU_ERR_ARG, "the view to fill is NULL");
    if (strcmp(system->facts.format, "gallery") != 0)
        return plu_fail(&system->context, PLU_ERR_ARG, "only the matrices of the gallery come with coordinates");
    if (!system->coordinates.values)
        PLU_CHECK(plu_gallery_coordinates(&system->context, system->facts.title, &system->coordinates));
    *coordinates = system->coordinates;
    return PLU_OK;
}

const char *plu_system_fact(const plu_system *system, const char *key) {
    if (!system || !key) return NULL;
    const plu_facts *facts = &system->facts;
    if (strcmp(key, "format") == 0) return facts->format;
    if (strcmp(key, "storage") == 0) return facts->storage;
    if (strcmp(key, "field") == 0) return facts->field;
    if (strcmp(key, "symmetry") == 0) return plu_symmetry_name(facts->symmetry);
    if (strcmp(key, "title") == 0) return facts->title;
    return strcmp(key, "warning") == 0 ? facts->warning : NULL;
}
