/* views.c: see views.h. */
#include "meshless/views.h"
#include "matrix/view.h"

#include <stdio.h>

plu_status plu_check_field(plu_executor *exec, const char *name, const plu_dense *field, int64_t rows, int64_t cols) {
    if (!field) return plu_refuse(exec, "%s is NULL", name);
    PLU_CHECK(plu_check_dense(&exec->handle.context, name, field));
    if (plu_is_complex(field->type))
        return plu_refuse(exec, "%s is complex; pass its real and imaginary parts as columns", name);
    if (rows != PLU_ANY && field->rows != rows)
        return plu_refuse(exec, "%s has %" PRId64 " rows, and needs %" PRId64, name, field->rows, rows);
    if (cols != PLU_ANY && field->cols != cols)
        return plu_refuse(exec, "%s has %" PRId64 " columns, and needs %" PRId64, name, field->cols, cols);
    if (field->memory == PLU_DEVICE && !plu_on_gpu(exec))
        return plu_fail(&exec->handle.context, PLU_ERR_DEVICE,
                        "%s is in device memory, but the handle works on the CPU", name);
    return PLU_OK;
}

static plu_strided strides_of(const plu_dense *field) {
    return (plu_strided){field->values, 1, field->ld ? field->ld : field->rows, field->type == PLU_FLOAT};
}

/* A field of the same shape and type in the space: the field itself, or a borrowed workspace. */
static plu_status stand_in(plu_executor *exec, const plu_dense *field, plu_dense *inside) {
    *inside = *field;
    if (field->memory == exec->space->memory) return PLU_OK;
    inside->ld = 0;
    inside->memory = exec->space->memory;
    return plu_borrow(exec, PLU_DEVICE, &inside->values, field->rows * field->cols, plu_type_size(field->type));
}

static plu_status copy_field(plu_executor *exec, const plu_dense *to, const plu_dense *from) {
    size_t size = plu_type_size(to->type);
    if (to->memory == from->memory) return PLU_OK;
    return exec->space->ops->copy(exec->space, to->values, (size_t)strides_of(to).col_step * size, to->memory,
                                  from->values, (size_t)strides_of(from).col_step * size, from->memory,
                                  (size_t)to->rows * size, (size_t)to->cols);
}

plu_status plu_field_view(plu_executor *exec, const plu_dense *field, plu_strided *view) {
    plu_dense inside;
    PLU_CHECK(stand_in(exec, field, &inside));
    *view = strides_of(&inside);
    return copy_field(exec, &inside, field);
}

plu_status plu_field_read(plu_executor *exec, const char *name, const plu_dense *field, double *to, int64_t ld) {
    uint64_t words[PLU_TALLY_WORDS];
    plu_copy_reals_job job = {.to = plu_by_columns(to, ld), .cols = field->cols};
    PLU_CHECK(plu_field_view(exec, field, &job.from));
    PLU_CHECK(plu_tally_start(exec, &job.not_finite));
    PLU_CHECK(plu_run_copy_reals(exec, &job, field->rows));
    PLU_CHECK(plu_tally_read(exec, job.not_finite, words));
    if (!words[0]) return PLU_OK;
    return plu_refuse(exec, "row %" PRId64 " of %s holds a NaN or an infinity", plu_tallied_first(words[0]), name);
}

plu_status plu_field_write(plu_executor *exec, plu_strided from, const plu_dense *field) {
    plu_dense inside;
    PLU_CHECK(stand_in(exec, field, &inside));
    PLU_CHECK(plu_run_copy_reals(
        exec, &(plu_copy_reals_job){.from = from, .to = strides_of(&inside), .cols = field->cols}, field->rows));
    return copy_field(exec, field, &inside);
}

plu_status plu_check_points(plu_executor *exec, const char *name, const plu_points *points) {
    if (!points) return plu_refuse(exec, "the %s are NULL", name);
    int64_t run = points->layout == PLU_BY_POINT ? points->dimension : points->count;
    if (points->count < 0 || points->count > INT32_MAX / 2)
        return plu_refuse(exec, "there are %" PRId64 " %s; from 0 to %d can be used", points->count, name,
                          INT32_MAX / 2);
    if (points->dimension < 1 || points->dimension > PLU_MAX_DIMENSION)
        return plu_refuse(exec, "the %s have dimension %d; from 1 to %d can be used", name, points->dimension,
                          PLU_MAX_DIMENSION);
    if (points->count > 0 && !points->coordinates) return plu_refuse(exec, "the coordinates of the %s are NULL", name);
    if ((unsigned)points->layout > PLU_BY_AXIS || (unsigned)points->type > PLU_FLOAT ||
        (unsigned)points->memory > PLU_DEVICE)
        return plu_refuse(exec, "the %s need a known layout, a real type and a known kind of memory", name);
    if (points->ld != 0 && points->ld < run)
        return plu_refuse(exec, "ld of the %s is %" PRId64 ", and must be 0 or at least %" PRId64, name, points->ld,
                          run);
    if (points->ghosts < 0 || points->ghosts > points->count)
        return plu_refuse(exec, "%" PRId64 " of %" PRId64 " %s cannot be ghosts", points->ghosts, points->count, name);
    return PLU_OK;
}

static plu_status copy_live_axes(plu_executor *exec, const plu_points *points, unsigned dead, const plu_positions *to) {
    bool by_point = points->layout == PLU_BY_POINT;
    int64_t n = points->count, d = points->dimension;
    plu_dense array = {by_point ? d : n, by_point ? n : d, (void *)points->coordinates,
                       points->ld,       points->type,     points->memory};
    plu_strided all;
    PLU_CHECK(plu_check_field(exec, "the array of coordinates", &array, PLU_ANY, PLU_ANY));
    PLU_CHECK(plu_field_view(exec, &array, &all));
    if (by_point) {
        all.row_step = all.col_step;
        all.col_step = 1;
    }
    for (int a = 0, live = 0; a < d && n > 0; a++) {
        if (dead >> a & 1) continue;
        plu_copy_reals_job job = {.from = all, .to = plu_by_columns(to->x + live++ * n, n), .cols = 1};
        job.from.values = (char *)all.values + (size_t)(a * all.col_step) * plu_type_size(points->type);
        PLU_CHECK(plu_run_copy_reals(exec, &job, n));
    }
    return PLU_ZERO(exec, to->x + to->dimension * n, (plu_stored_axes(to->dimension) - to->dimension) * n);
}

plu_status plu_wrap_and_bound(plu_executor *exec, const char *name, plu_wrap_job *job, plu_bounds *bounds) {
    uint64_t words[PLU_TALLY_WORDS];
    int64_t n = job->points.count;
    job->parts = plu_on_gpu(exec) ? PLU_MIN(plu_ceil_div(n, 32), 1 << 15) : n > 0;
    PLU_CHECK(plu_tally_start(exec, &job->tally));
    PLU_CHECK(plu_run_wrap(exec, job, job->parts));
    PLU_CHECK(plu_tally_read(exec, job->tally, words));
    if (words[0])
        return plu_refuse(exec, "point %" PRId64 " of the %s has a coordinate that is NaN, infinite or beyond 1e100",
                          plu_tallied_first(words[0]), name);
    if (words[1]) {
        char place[PLU_PLACE_MAX];
        PLU_CHECK(plu_describe_place(exec, &job->points, plu_tallied_first(words[1]), place));
        return plu_refuse(exec, "point %" PRId64 " at %s is outside the box", plu_tallied_first(words[1]), place);
    }
    *bounds = (plu_bounds){{0}, {0}};
    for (int a = 0; a < job->points.dimension && n > 0; a++) {
        bounds->high[a] = plu_tallied_real(words[2 + 2 * a]);
        bounds->low[a] = -plu_tallied_real(words[3 + 2 * a]);
    }
    return PLU_OK;
}

plu_status plu_points_read(plu_executor *exec, const char *name, const plu_points *points, unsigned dead,
                           const plu_wrap_job *limits, plu_positions *positions, plu_bounds *bounds) {
    plu_wrap_job job = {0};
    for (int a = 0; a < PLU_MAX_DIMENSION; a++) {
        job.lower[a] = -INFINITY;
        job.upper[a] = INFINITY;
    }
    if (limits) job = *limits;
    job.points = (plu_positions){points->count, __builtin_popcount(~dead & ((1U << points->dimension) - 1)), NULL};
    if (job.points.dimension == 0) return plu_refuse(exec, "every axis of the %s is dead", name);
    PLU_CHECK(PLU_BORROW(exec, &job.points.x, plu_stored_axes(job.points.dimension) * points->count));
    PLU_CHECK(copy_live_axes(exec, points, dead, &job.points));
    *positions = job.points;
    return plu_wrap_and_bound(exec, name, &job, bounds);
}

plu_status plu_positions_keep(plu_arena *arena, const plu_positions *from, plu_positions *to) {
    int64_t count = plu_stored_axes(from->dimension) * from->count;
    PLU_CHECK(PLU_RESERVE(arena, &to->x, count));
    to->count = from->count;
    to->dimension = from->dimension;
    return PLU_COPY(arena->exec, to->x, from->x, count);
}

plu_status plu_describe_place(plu_executor *exec, const plu_positions *points, int64_t i, char text[PLU_PLACE_MAX]) {
    for (int a = 0, used = 0; a < points->dimension; a++) {
        double x;
        PLU_CHECK(PLU_DOWNLOAD(exec, &x, points->x + a * points->count + i, 1));
        used += snprintf(text + used, (size_t)(PLU_PLACE_MAX - used), "%s%.7g%s", a ? ", " : "(", x,
                         a + 1 == points->dimension ? ")" : "");
    }
    return PLU_OK;
}

plu_status plu_expose_sparse(plu_arena *arena, plu_sparse_view *kept, const plu_lists *lists, const void *values,
                             plu_memory memory, plu_sparse *a) {
    plu_executor *exec = arena->exec;
    const void *start = lists->start, *col = lists->neighbor;
    a->rows = lists->rows;
    a->nnz = lists->pairs;
    a->memory = memory;
    a->index_type = a->nnz > INT32_MAX ? PLU_INT64 : PLU_INT32;
    size_t size = plu_index_size(a->index_type);
    if (a->index_type == PLU_INT32) {
        PLU_CHECK(plu_arena_reserve(arena, PLU_DEVICE, &kept->narrow, a->rows + 1, 0, size));
        PLU_CHECK(plu_run_narrow(exec, &(plu_narrow_job){lists->start, kept->narrow}, a->rows + 1));
        start = kept->narrow;
    } else {
        PLU_CHECK(plu_arena_reserve(arena, PLU_DEVICE, &kept->wide, a->nnz, 0, size));
        PLU_CHECK(plu_run_widen(exec, &(plu_widen_job){lists->neighbor, kept->wide, NULL}, a->nnz));
        col = kept->wide;
    }
    PLU_CHECK(plu_expose(exec, arena, &kept->mirrors[0], memory, &a->row, start, a->rows + 1, size));
    PLU_CHECK(plu_expose(exec, arena, &kept->mirrors[1], memory, &a->col, col, a->nnz, size));
    return plu_expose(exec, arena, &kept->mirrors[2], memory, &a->values, values, a->nnz, plu_type_size(a->type));
}
