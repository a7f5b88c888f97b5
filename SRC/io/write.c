/* write.c: the public writers. They bring a matrix into one form, and choose the format by the file's name. */
#include "io/matrix_formats.h"
#include "io/system.h"
#include "io/view.h"

#include <math.h>
#include <string.h>

typedef enum { MARKET, HARWELL, RUTHERFORD } file_format;

static file_format format_of(const char *path) {
    plu_span name = {path, path + strlen(path)};
    if (name.end - name.begin > 3 && plu_span_is((plu_span){name.end - 3, name.end}, ".gz")) name.end -= 3;
    plu_span type = {name.end, name.end};
    while (type.begin > name.begin && type.begin[-1] != '.') type.begin--;
    if (type.begin == name.begin) return MARKET;
    if (plu_span_is(type, "rb")) return RUTHERFORD;
    bool is_type = type.end - type.begin == 3 && strchr("rcpi", plu_lower(type.begin[0])) &&
                   strchr("usrhz", plu_lower(type.begin[1])) && plu_lower(type.begin[2]) == 'a';
    return is_type || plu_span_is(type, "hb") ? HARWELL : MARKET;
}

const char *plu_format_for(const char *path) {
    static const char *const names[] = {"matrix-market", "harwell-boeing", "rutherford-boeing"};
    return names[path ? format_of(path) : MARKET];
}

static plu_status sort_by_column(plu_context *context, plu_entries *entries) {
    plu_entries_transpose(entries);
    plu_status status = plu_entries_sort(context, entries);
    plu_entries_transpose(entries);
    return status;
}

/* What no reader would take back is not written. */
static plu_status check_values(plu_context *context, const char *path, const plu_matrix_output *what) {
    const plu_entries *entries = &what->entries;
    for (int64_t k = 0; k < entries->count && entries->width > 0; k++) {
        double value[2];
        plu_entries_value(entries, k, value);
        if (!isfinite(value[0]) || !isfinite(value[1]))
            return plu_fail(context, PLU_ERR_ARG, "%s: entry (%d, %d), counting from 1, is not finite", path,
                            entries->row[k] + 1, entries->col[k] + 1);
        if (what->symmetry == PLU_SKEW_SYMMETRIC && entries->row[k] == entries->col[k] &&
            (value[0] != 0 || value[1] != 0))
            return plu_fail(context, PLU_ERR_ARG,
                            "%s: diagonal entry %d, counting from 1, is not zero in a skew-symmetric matrix", path,
                            entries->row[k] + 1);
    }
    return PLU_OK;
}

/* Takes the status of making the list, and frees the list. */
static plu_status finish(plu_context *context, const char *path, plu_matrix_output *what, plu_status status) {
    plu_output output;
    file_format format = format_of(path);
    int width = what->entries.width;
    if ((what->symmetry == PLU_HERMITIAN && width < 2) || (what->symmetry == PLU_SKEW_SYMMETRIC && width == 0))
        what->symmetry = PLU_SYMMETRIC;
    PLU_TRY(status);
    PLU_TRY(sort_by_column(context, &what->entries));
    PLU_TRY(check_values(context, path, what));
    PLU_TRY(plu_output_open(context, path, &output));
    if (format == MARKET)
        plu_write_market(&output, what);
    else
        status = plu_write_boeing(&output, what, format == RUTHERFORD);
    status = plu_output_finish(&output, status);
done:
    plu_entries_free(context, &what->entries);
    return status;
}

static plu_status require(plu_system *system, const char *path, const void *matrix) {
    if (!system) return PLU_ERR_ARG;
    if (path && matrix) return PLU_OK;
    return plu_fail(&system->context, PLU_ERR_ARG, "the %s is NULL", path ? "matrix" : "name");
}

plu_status plu_write_sparse(plu_system *system, const char *path, const plu_sparse *a) {
    PLU_CHECK(require(system, path, a));
    plu_matrix_output what = {.symmetry = a->symmetry, .title = ""};
    return finish(&system->context, path, &what, plu_entries_of_sparse(&system->context, a, &what.entries));
}

plu_status plu_write_dense(plu_system *system, const char *path, const plu_dense *x) {
    PLU_CHECK(require(system, path, x));
    plu_matrix_output what = {.dense = true, .title = ""};
    return finish(&system->context, path, &what, plu_entries_of_dense(&system->context, x, &what.entries));
}

plu_status plu_write_bytes(plu_system *system, const char *path, const void *bytes, int64_t count) {
    plu_output output;
    PLU_CHECK(require(system, path, system));
    if (count < 0 || (count > 0 && !bytes))
        return plu_fail(&system->context, PLU_ERR_ARG, "the bytes are NULL or their count is negative");
    PLU_CHECK(plu_output_open(&system->context, path, &output));
    plu_output_write(&output, bytes, (size_t)count);
    return plu_output_finish(&output, PLU_OK);
}

static plu_status keep_lower_triangle(plu_context *context, plu_entries *entries) {
    int64_t count = entries->count;
    entries->count = 0;
    for (int64_t k = 0; k < count; k++) {
        double value[2];
        plu_entries_value(entries, k, value);
        if (entries->row[k] >= entries->col[k])
            PLU_CHECK(plu_entries_add(context, entries, entries->row[k], entries->col[k], value));
    }
    return PLU_OK;
}

plu_status plu_system_write(plu_system *system, const char *path) {
    PLU_CHECK(require(system, path, system));
    plu_context *context = &system->context;
    plu_matrix_output what = {.symmetry = system->facts.symmetry, .title = system->facts.title};
    if (format_of(path) == HARWELL) PLU_CHECK(plu_system_rhs(system, &what.rhs));
    plu_status status = plu_entries_of_sparse(context, &system->matrix, &what.entries);
    if (status == PLU_OK && what.symmetry != PLU_GENERAL) status = keep_lower_triangle(context, &what.entries);
    return finish(context, path, &what, status);
}
