/* kernels.c: the GPU's table of matrix/kernels.h: runs each launcher and brings its results to the host. */
#include "base/scalar.h"
#include "gpu/device.h"
#include "gpu/matrix_kernels.h"

#define LAUNCH(space, kernel, ...)                                                                                     \
    PLU_CUDA((space), PLU_NAME(matrix_launchers).kernel(__VA_ARGS__, plu_stream_of(space)))

enum { DOT_COLUMNS_AT_ONCE = 16 };

_Static_assert(sizeof(plu_row_workspace) <= PLU_SCRATCH_BYTES, "a walk's workspace is the device's scratch");

static plu_row_workspace *workspace_of(const plu_space *space) { return plu_device_of(space)->scratch; }

static plu_status clear_workspace(plu_space *space) {
    return space->ops->zero(space, workspace_of(space), offsetof(plu_row_workspace, pieces.partial));
}

static plu_status fetch_faults(plu_space *space, plu_device_faults *found) {
    return plu_space_copy(space, found, PLU_HOST, &workspace_of(space)->faults, PLU_DEVICE, sizeof *found);
}

static plu_block columns_of(plu_block block, int64_t first, int64_t most) {
    block.values = (plu_scalar *)block.values + first * block.ld;
    block.cols = PLU_MIN(block.cols - first, most);
    return block;
}

static plu_status gather_values(plu_space *space, const plu_value_map *map, const void *source, void *values) {
    PLU_CHECK(plu_check_current(space));
    return LAUNCH(space, gather_values, map, source, values);
}

static plu_status equilibrate(plu_space *space, const plu_scaled *a, const double *col_start, bool scale,
                              plu_value_faults *faults) {
    plu_device_faults found;
    PLU_CHECK(clear_workspace(space));
    PLU_CHECK(space->ops->zero(space, a->col_scale, (size_t)a->a.cols * sizeof(double)));
    PLU_CHECK(LAUNCH(space, equilibrate, a, col_start, scale, workspace_of(space)));
    if (!faults) return PLU_OK;
    PLU_CHECK(fetch_faults(space, &found));
    *faults = (plu_value_faults){(int64_t)~found.not_finite, (int64_t)~found.zero_row, (int64_t)~found.zero_col};
    return PLU_OK;
}

static plu_status rescale_rows(plu_space *space, const plu_scaled *a, int32_t own, plu_value_faults *faults,
                               bool *changed) {
    plu_device_faults found;
    PLU_CHECK(clear_workspace(space));
    PLU_CHECK(LAUNCH(space, rescale_rows, a, own, workspace_of(space)));
    if (!changed) return PLU_OK;
    PLU_CHECK(fetch_faults(space, &found));
    *faults = (plu_value_faults){(int64_t)~found.not_finite, (int64_t)~found.zero_row, -1};
    *changed = found.changed != 0;
    return PLU_OK;
}

static plu_status find_asymmetry(plu_space *space, const plu_scaled *a, plu_asymmetry *first) {
    plu_device_faults found;
    PLU_CHECK(clear_workspace(space));
    PLU_CHECK(LAUNCH(space, find_asymmetry, a, workspace_of(space)));
    PLU_CHECK(fetch_faults(space, &found));
    *first = (plu_asymmetry){(int64_t)~found.plain, (int64_t)~found.conjugated};
    return PLU_OK;
}

static plu_status has_strong_diagonal(plu_space *space, const plu_scaled *a, double threshold, bool *strong) {
    plu_device_faults found;
    PLU_CHECK(clear_workspace(space));
    PLU_CHECK(LAUNCH(space, find_weak, a, threshold, workspace_of(space)));
    PLU_CHECK(fetch_faults(space, &found));
    *strong = found.weak == 0;
    return PLU_OK;
}

static plu_status residual(plu_space *space, const plu_residual_job *job, plu_residual_norms *norms) {
    for (int64_t first = 0; first < job->x.cols; first += PLU_RESIDUAL_COLUMNS) {
        plu_residual_job part = *job;
        part.b = columns_of(job->b, first, PLU_RESIDUAL_COLUMNS);
        part.x = columns_of(job->x, first, PLU_RESIDUAL_COLUMNS);
        part.r = columns_of(job->r, first, PLU_RESIDUAL_COLUMNS);
        size_t bytes = (size_t)part.x.cols * sizeof *norms;
        PLU_CHECK(clear_workspace(space));
        PLU_CHECK(LAUNCH(space, residual, &part, workspace_of(space)));
        PLU_CHECK(plu_space_copy(space, norms + first, PLU_HOST, workspace_of(space)->norms, PLU_DEVICE, bytes));
    }
    return PLU_OK;
}

static plu_status multiply(plu_space *space, const plu_csr *a, bool conjugate, double alpha, const void *x, double beta,
                           void *y) {
    PLU_CHECK(clear_workspace(space));
    return LAUNCH(space, multiply, a, conjugate, alpha, x, beta, y, workspace_of(space));
}

static plu_status dots(plu_space *space, const plu_block *v, const void *x, plu_number *sums) {
    plu_number partial[DOT_COLUMNS_AT_ONCE * PLU_DOT_BLOCKS], *on_device = plu_device_of(space)->scratch;
    int blocks = (int)PLU_MIN(v->rows / 1024 + 1, PLU_DOT_BLOCKS);
    for (int64_t first = 0; first < v->cols; first += DOT_COLUMNS_AT_ONCE) {
        plu_block part = columns_of(*v, first, DOT_COLUMNS_AT_ONCE);
        PLU_CHECK(LAUNCH(space, dots, &part, x, blocks, on_device));
        PLU_CHECK(plu_space_copy(space, partial, PLU_HOST, on_device, PLU_DEVICE,
                                 (size_t)(part.cols * blocks) * sizeof *partial));
        for (int64_t j = 0; j < part.cols; j++) {
            plu_number sum = {0, 0};
            for (int64_t k = j * blocks; k < (j + 1) * blocks; k++) {
                sum.re += partial[k].re;
                sum.im += partial[k].im;
            }
            sums[first + j] = sum;
        }
    }
    return PLU_OK;
}

static plu_status combine(plu_space *space, const plu_block *v, const plu_number *c, double beta, void *y) {
    plu_number *on_device = plu_device_of(space)->scratch;
    size_t bytes = (size_t)v->cols * sizeof *c;
    if (bytes > PLU_SCRATCH_BYTES)
        return plu_fail(space->context, PLU_ERR_ARG, "%" PRId64 " vectors are too many to combine", v->cols);
    PLU_CHECK(plu_space_copy(space, on_device, PLU_DEVICE, c, PLU_HOST, bytes));
    return LAUNCH(space, combine, v, on_device, beta, y);
}

static plu_status scale(plu_space *space, int64_t n, const double *d, bool divide, const void *x, void *y) {
    return LAUNCH(space, scale, n, d, divide, x, y);
}

static plu_status correct(plu_space *space, int64_t n, double noise, const double *unit, const void *x, void *dx) {
    return LAUNCH(space, correct, n, noise, unit, x, dx);
}

const plu_kernels PLU_NAME(gpu_kernels) = {.gather_values = gather_values,
                                           .equilibrate = equilibrate,
                                           .rescale_rows = rescale_rows,
                                           .find_asymmetry = find_asymmetry,
                                           .has_strong_diagonal = has_strong_diagonal,
                                           .residual = residual,
                                           .multiply = multiply,
                                           .dots = dots,
                                           .combine = combine,
                                           .scale = scale,
                                           .correct = correct};
