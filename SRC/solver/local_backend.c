/* local_backend.c: opens and closes the local engine's back end, and counts the memory that it needs. */
#include "base/memory.h"
#include "cpu/cpu.h"
#include "gpu/gpu.h"
#include "solver/local.h"

/* What a solve with host arrays and refinement needs, and the probe of doubtful factors. */
enum { PROMISED_VECTORS = 6 };
static const double SURELY_THERE = 1e7; /* bytes */

static void close_backend(plu_local *l) {
    if (l->backend) l->backend->close(l->factors);
    l->backend = NULL;
    l->factors = NULL;
    l->allocated = false;
}

void plu_local_unprepare(plu_local *l) {
    close_backend(l);
    plu_space_free(l->store.space, l->col_start);
    l->col_start = NULL;
}

void plu_local_drop_plan(plu_local *l) {
    plu_local_unprepare(l);
    plu_analysis_free(&l->engine.common->context, &l->analysis);
    plu_simplicial_close(&l->engine.common->context, &l->simplicial);
    plu_peeling_close(&l->engine.common->context, &l->peeling);
    l->engine.simplicial = false;
    l->engine.peeled = PLU_GENERAL;
}

static int64_t vector_bytes(const plu_local *l) { return l->engine.n * (int64_t)plu_type_size(l->engine.vectors.type); }

double plu_local_device_bytes_needed(const plu_local *l) {
    return l->engine.common->results.device_bytes_estimate + (PROMISED_VECTORS - 1) * (double)vector_bytes(l);
}

/* The host's memory may be promised freely, and the process killed when it is touched. So it is counted first. */
plu_status plu_local_check_memory(const plu_local *l) {
    const plu_space *space = l->store.space;
    double bytes = (double)l->backend->bytes(l->factors);
    double needed = plu_local_device_bytes_needed(l);
    double panels = (double)l->analysis.plan.layout.size * (double)plu_type_size(l->factor_type);
    double on_host = space->memory == PLU_DEVICE ? panels - bytes : bytes;
    if (space->limit > 0 && needed > (double)space->limit)
        return plu_fail(space->context, PLU_ERR_NOMEM,
                        "the factorization needs %.0f bytes of GPU memory even with its factors on the host, and "
                        "device_memory_limit is %" PRId64,
                        needed, space->limit);
    if (l->allocated || on_host < SURELY_THERE) return PLU_OK;
    double available = plu_available_bytes();
    if (on_host <= available) return PLU_OK;
    return plu_fail(
        space->context, PLU_ERR_NOMEM,
        "the factorization needs %.0f bytes of host memory, and the machine or the control group has %.0f available",
        on_host, available);
}

plu_status plu_local_open_backend(plu_local *l, bool single) {
    plu_type type = single ? plu_single_of(l->engine.vectors.type) : l->engine.vectors.type;
    plu_space *space = l->store.space;
    if (l->backend && type == l->factor_type) return PLU_OK;
    close_backend(l);
    l->factor_type = type;
    l->backend = space->memory == PLU_DEVICE ? plu_gpu_backend(type) : plu_cpu_backend(type);
    int64_t staging = plu_store_load_bytes(l->border.count ? &l->border.whole : &l->store, &l->view);
    int64_t held = space->bytes + staging + vector_bytes(l); /* one residual */
    space->promised = staging + PROMISED_VECTORS * vector_bytes(l);
    plu_status status = l->backend->open(space, &l->analysis.plan, &l->factors);
    if (status != PLU_OK) close_backend(l);
    if (status == PLU_OK)
        l->engine.common->results.device_bytes_estimate =
            space->memory == PLU_DEVICE ? (double)(held + l->backend->bytes(l->factors)) : 0;
    return status;
}
