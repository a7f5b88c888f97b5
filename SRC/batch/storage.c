/* storage.c: where a batch's records lie, and how they and the members' arrays move.
 * If the device cannot hold all records, they live on the host and visit it a part at a time. */
#include "batch/state.h"
#include "gpu/gpu.h"

#include <string.h>

/* On the host a part only bounds the staging, and the time between two calls of the progress callback. */
enum { HOST_PART_BYTES_A_THREAD = 128 << 20 };

static int64_t member_bytes(const plu_batch_state *s) {
    return s->plan.entries * (int64_t)plu_type_size(plu_batch_type(s));
}

static void free_buffer(plu_batch_state *s, plu_buffer *buffer) {
    plu_space_free(s->space, buffer->block);
    *buffer = (plu_buffer){0};
}

plu_status plu_reserve_buffer(plu_batch_state *s, plu_buffer *buffer, int64_t count, size_t size) {
    if (buffer->block && count * (int64_t)size <= buffer->bytes) return PLU_OK;
    free_buffer(s, buffer);
    PLU_CHECK(plu_space_new(s->space, &buffer->block, count, size));
    buffer->bytes = count * (int64_t)size;
    return PLU_OK;
}

void plu_drop_records(plu_batch_state *s) {
    plu_buffer *buffers[] = {&s->marks, &s->reports, &s->staging, &s->workspace};
    for (size_t k = 0; k < sizeof buffers / sizeof buffers[0]; k++) free_buffer(s, buffers[k]);
    plu_space_free(s->space, s->records);
    plu_free(&s->common->context, s->home);
    s->records = s->home = NULL;
}

/* With the buffers that a factorization and a solve for one column take. */
static bool fits_device(plu_batch_state *s, int64_t members, plu_memory given_in) {
    const int64_t n = s->plan.n, staged = given_in == PLU_DEVICE ? n : PLU_MAX(n, s->store.signature.view.nnz);
    const double scalars = (double)(s->plan.entries + plu_solve_workspace(s) + staged),
                 bytes = (double)members *
                         (scalars * (double)plu_type_size(plu_batch_type(s)) + sizeof(plu_solve_report) + 1);
    if (bytes > 1e18 || (s->space->limit > 0 && bytes > (double)(s->space->limit - s->space->bytes))) return false;
    return plu_gpu_require(s->space, (int64_t)(1.05 * bytes)) == PLU_OK;
}

static int64_t whole_groups(plu_batch_state *s, int64_t members) {
    s->lanes = s->kernels->lanes(s->space, members);
    return plu_round_up(members, s->lanes);
}

static void choose_part(plu_batch_state *s, plu_memory given_in) {
    const plu_context before = s->common->context;
    s->part = whole_groups(s, PLU_MAX(s->count, 1));
    if (s->space->memory == PLU_HOST) {
        const int64_t groups = HOST_PART_BYTES_A_THREAD / (s->lanes * member_bytes(s) + 1) + 1;
        s->part = PLU_MIN(s->part, groups * before.threads * s->lanes);
        return;
    }
    while (s->part > 1 && !fits_device(s, s->part, given_in)) s->part = whole_groups(s, s->part / 2);
    plu_set_message(&s->common->context, "%s", before.message);
}

/* The first touch of the host's pages costs more than a factorization, so all threads share it. */
static plu_status zero_records(plu_batch_state *s, size_t bytes) {
    const size_t piece = 2 << 20;
    if (s->space->memory == PLU_DEVICE) return s->space->ops->zero(s->space, s->records, bytes);
#pragma omp parallel for num_threads(plu_start_threads(bytes > 2 * piece ? s->common->context.threads : 1))
    for (size_t at = 0; at < bytes; at += piece) memset((char *)s->records + at, 0, PLU_MIN(piece, bytes - at));
    return PLU_OK;
}

plu_status plu_allocate_records(plu_batch_state *s, plu_memory given_in) {
    plu_status status = PLU_OK;
    const size_t bytes = (size_t)member_bytes(s);
    choose_part(s, given_in);
    const int64_t all = plu_round_up(s->count, s->lanes), held = s->space->memory == PLU_HOST ? all : s->part;
    if (held < all && !(s->home = plu_allocate(&s->common->context, all, bytes, true))) return PLU_ERR_NOMEM;
    PLU_TRY(plu_space_new(s->space, &s->records, held, bytes));
    PLU_TRY(zero_records(s, (size_t)held * bytes));
done:
    if (status != PLU_OK) plu_drop_records(s);
    return status;
}

static plu_status run_part(plu_batch_state *s, int64_t first, bool writes, plu_part_step *step, const void *request) {
    plu_space *space = s->space;
    plu_batch_part part = {s->plan, s->records, s->lanes, PLU_MIN(s->part, s->count - first), s->pending + first};
    const size_t offset = (size_t)(first * member_bytes(s)),
                 bytes = (size_t)(plu_round_up(part.count, s->lanes) * member_bytes(s));
    if (!memchr(part.chosen, 1, (size_t)part.count)) return PLU_OK;
    if (!memchr(part.chosen, 0, (size_t)part.count)) part.chosen = NULL;
    if (part.chosen && space->memory == PLU_DEVICE) {
        PLU_CHECK(plu_reserve_buffer(s, &s->marks, s->part, 1));
        PLU_CHECK(plu_space_copy(space, s->marks.block, PLU_DEVICE, part.chosen, PLU_HOST, (size_t)part.count));
        part.chosen = s->marks.block;
    }
    if (!s->home) {
        part.records = (char *)s->records + offset;
        return step(s, &part, first, request);
    }
    PLU_CHECK(plu_space_copy(space, s->records, PLU_DEVICE, (char *)s->home + offset, PLU_HOST, bytes));
    PLU_CHECK(step(s, &part, first, request));
    return writes ? plu_space_copy(space, (char *)s->home + offset, PLU_HOST, s->records, PLU_DEVICE, bytes) : PLU_OK;
}

plu_status plu_each_part(plu_batch_state *s, const char *phase, plu_part_step *step, const void *request) {
    for (int64_t first = 0; first < s->count; first += s->part) {
        PLU_CHECK(plu_report(&s->common->context, phase, (double)first / (double)s->count));
        PLU_CHECK(run_part(s, first, strcmp(phase, "factor") == 0, step, request));
    }
    return PLU_OK;
}

/* Consecutive members go in one copy for each column, unless their columns overlap. */
plu_status plu_copy_members(plu_batch_state *s, const plu_batch_columns *from, const plu_batch_columns *to,
                            const uint8_t *marked, int64_t count) {
    const int64_t rows = from->first.rows;
    const size_t size = plu_type_size(from->first.type);
    plu_space *mover = NULL;
    if (rows == 0) return PLU_OK;
    PLU_CHECK(plu_reach(&s->common->handle, from->first.memory == PLU_DEVICE ? PLU_DEVICE : to->first.memory, &mover));
    for (int64_t k = 0, run = 1; k < count; k += run) {
        for (run = 1; from->stride >= rows && k + run < count && marked[k + run] == marked[k];) run++;
        for (int64_t j = 0; marked[k] && j < from->first.cols; j++)
            PLU_CHECK(mover->ops->copy(
                mover, plu_columns_from(to, k, j, 1).first.values, (size_t)(run > 1 ? to->stride : rows) * size,
                to->first.memory, plu_columns_from(from, k, j, 1).first.values,
                (size_t)(run > 1 ? from->stride : rows) * size, from->first.memory, (size_t)rows * size, (size_t)run));
    }
    return PLU_OK;
}

plu_status plu_fetch_member(plu_batch_state *s, int64_t k, void *values) {
    const size_t parts = plu_is_complex(plu_batch_type(s)) ? 2 : 1, real = plu_type_size(plu_batch_type(s)) / parts;
    const size_t pitch = (size_t)s->lanes * real, count = parts * (size_t)s->plan.nnz;
    const char *lane = (const char *)(s->home ? s->home : s->records) + (size_t)(k % s->lanes) * real +
                       (size_t)(k / s->lanes * s->plan.entries + s->plan.values) * parts * pitch;
    if (!s->home && s->space->memory == PLU_DEVICE) {
        PLU_CHECK(plu_reserve_buffer(s, &s->staging, (int64_t)count, real)); /* the bus is slow with short runs */
        PLU_CHECK(
            s->space->ops->copy(s->space, s->staging.block, real, PLU_DEVICE, lane, pitch, PLU_DEVICE, real, count));
        return plu_space_copy(s->space, values, PLU_HOST, s->staging.block, PLU_DEVICE, count * real);
    }
    for (size_t p = 0; p < count; p++) memcpy((char *)values + p * real, lane + p * pitch, real);
    return PLU_OK;
}
