/* engine.c: what is decided alike for every engine: how A is scaled, whether a plan is kept, what its analysis sees,
 * and the device. */
#include "solver/engine.h"
#include "base/recycler.h"
#include "matrix/view.h"
#include "solver/placement.h"

#include <math.h>

static void drop_ordering(plu_engine *engine) {
    plu_free(&engine->common->context, engine->kept.order);
    plu_free(&engine->common->context, engine->kept.matched);
    engine->kept = (plu_kept_ordering){0};
}

void plu_engine_close(plu_engine *engine) {
    drop_ordering(engine);
    engine->close(engine);
}

plu_status plu_engine_import(plu_engine *engine, const plu_sparse *a, bool anew, bool *fresh) {
    plu_status status = engine->matrix->import(engine, a, anew, fresh);
    if (!*fresh) return status;
    engine->blind = false;
    engine->factor_space = NULL;
    engine->target = PLU_FOR_RANKS;
    engine->gpu_tried = false;
    drop_ordering(engine);
    return status;
}

static bool may_choose_device(const plu_engine *engine) {
    return engine->ranks == 1 && engine->common->choices.device == PLU_DEVICE_AUTO && engine->given_in == PLU_HOST;
}

/* If it does not, the result device_reason says why. */
static bool gpu_opens(plu_engine *engine) {
    plu_space *space = NULL;
    engine->gpu_tried = true;
    return plu_choose_space_if(engine->common, PLU_HOST, true, &space) == PLU_OK && space->memory == PLU_DEVICE;
}

bool plu_engine_should_move(plu_engine *engine, int64_t times) {
    return may_choose_device(engine) && !engine->gpu_tried && times > 0 &&
           plu_gpu_pays_by_now(&engine->common->results, engine->simplicial && engine->reducible, times) &&
           gpu_opens(engine);
}

plu_status plu_engine_move(plu_engine *engine, const plu_sparse *a) {
    bool fresh = false;
    plu_status status = plu_engine_import(engine, a, true, &fresh);
    engine->target = PLU_FOR_GPU;
    engine->gpu_tried = true;
    return status;
}

plu_status plu_engine_scale(plu_engine *engine, bool seek) {
    const int wanted = engine->common->choices.analysis.factorization;
    const bool complex_cholesky = wanted == PLU_FACTORIZATION_CHOLESKY && plu_is_complex(engine->vectors.type);
    int64_t where[2] = {0, 0};
    const bool glance = seek && wanted <= PLU_FACTORIZATION_LU && engine->matrix->is_far_from_symmetric &&
                        (!engine->factor_space || engine->blind);
    if (glance && engine->matrix->is_far_from_symmetric(engine)) seek = false;
    engine->may_peel = false;
    engine->symmetry = seek ? PLU_HERMITIAN : PLU_GENERAL;
    PLU_CHECK(engine->matrix->scale(engine));
    if (!seek || engine->n == 0) return PLU_OK;
    PLU_CHECK(engine->matrix->find_symmetry(engine, &engine->symmetry, wanted > PLU_FACTORIZATION_LU ? where : NULL));
    if (engine->symmetry == PLU_HERMITIAN || (engine->symmetry == PLU_SYMMETRIC && !complex_cholesky)) return PLU_OK;
    if (wanted <= PLU_FACTORIZATION_LU) return engine->matrix->scale(engine);
    if (where[0] == where[1] && complex_cholesky)
        return plu_fail(&engine->common->context, PLU_ERR_ARG,
                        "factorization=cholesky needs a Hermitian A, but its entry (%" PRId64 ", %" PRId64
                        ") is not real",
                        where[0] + engine->base, where[0] + engine->base);
    return plu_fail(&engine->common->context, PLU_ERR_ARG,
                    "factorization=%s needs a %s A, but its entry (%" PRId64 ", %" PRId64 ") does not mirror (%" PRId64
                    ", %" PRId64 ")",
                    wanted == PLU_FACTORIZATION_LDLT ? "ldlt" : "cholesky",
                    complex_cholesky ? "Hermitian" : "symmetric", where[0] + engine->base, where[1] + engine->base,
                    where[1] + engine->base, where[0] + engine->base);
}

/* The plain strategy needs the pattern alone. */
static plu_status needs_values(plu_engine *engine, const plu_analysis_request *request, bool *needs) {
    bool strong = false;
    if (engine->has_values && request->least == PLU_PLAIN && !request->balanced &&
        plu_strategy_allowed(request->options, request->symmetry != PLU_GENERAL, PLU_PLAIN)) {
        double clock = plu_seconds();
        PLU_CHECK(engine->matrix->has_strong_diagonal(engine, &strong));
        plu_lap(&clock, &engine->common->results.matching_seconds);
    }
    *needs = engine->has_values && !strong;
    return PLU_OK;
}

/* All ranks use the same kind of space, since it decides the size of tiles and messages. */
static plu_status choose_factor_space(plu_engine *engine) {
    plu_common *common = engine->common;
    plu_space *space = &common->host;
    const double flops = common->results.flops / engine->ranks;
    const bool large = engine->target >= PLU_FOR_EITHER || engine->gpu_tried || plu_gpu_pays_at_once(&common->results);
    plu_status status = engine->ranks == 1 ? plu_choose_space_if(common, engine->given_in, large, &space)
                                           : plu_choose_space(common, engine->given_in, flops, &space);
    PLU_CHECK(plu_vectors_agree(&engine->vectors, status));
    engine->gpu_tried = large;
    double on_host = space->memory == PLU_HOST;
    PLU_CHECK(plu_vectors_reduce(&engine->vectors, PLU_LARGEST, &on_host, 1));
    if (on_host > 0 && space->memory == PLU_DEVICE) plu_explain_device(common, "another rank does not use a GPU");
    engine->factor_space = on_host > 0 ? &common->host : space;
    return PLU_OK;
}

static void stay_on_host(plu_engine *engine) {
    plu_common *common = engine->common;
    const bool wanted =
        engine->target >= PLU_FOR_EITHER || plu_chosen_memory(common->choices.device, engine->given_in) == PLU_DEVICE;
    engine->factor_space = &common->host;
    if (engine->target == PLU_FOR_EITHER) engine->gpu_tried = false;
    if (engine->gpu_tried && !wanted) return;
    plu_explain_device(common, wanted ? "A is nearly triangular, and the GPU's fronts would fill it"
                               : common->choices.device == PLU_DEVICE_CPU ? "the device option asks for it"
                                                                          : "A is too small to gain from a GPU");
}

/* Until the first plan has chosen the device, it is a forecast. */
static plu_target target_of(plu_engine *engine, bool weak) {
    const plu_common *common = engine->common;
    if (engine->ranks > 1) return PLU_FOR_RANKS;
    if (engine->factor_space && !engine->blind)
        return engine->factor_space->memory == PLU_HOST ? PLU_FOR_HOST : PLU_FOR_GPU;
    if (engine->target != PLU_FOR_RANKS) return engine->target;
    if (plu_chosen_memory(common->choices.device, engine->given_in) == PLU_DEVICE) return PLU_FOR_GPU;
    return may_choose_device(engine) && plu_gpu_is_likely(common->results.nnz, weak, engine->symmetric_plan) &&
                   gpu_opens(engine)
               ? PLU_FOR_EITHER
               : PLU_FOR_HOST;
}

static plu_status plan(plu_engine *engine, const plu_analysis_request *request, bool single, plu_strategy *chosen) {
    plu_common *common = engine->common;
    bool with_values = false, optional = false;
    PLU_CHECK(needs_values(engine, request, &with_values));
    bool symmetric = request->symmetry != PLU_GENERAL, kept = engine->blind && !with_values &&
                                                              !(engine->may_peel && request->simplicial) &&
                                                              symmetric == engine->symmetric_plan;
    engine->symmetric_plan = symmetric;
    *chosen = PLU_PLAIN;
    plu_analysis_request aimed = *request;
    aimed.target = engine->target = target_of(engine, with_values);
    if (engine->blind && engine->simplicial && !kept && engine->has_view) engine->factor_space = NULL;
    plu_status status = kept ? PLU_OK : engine->analyze(engine, &aimed, with_values, chosen);
    engine->blind = false;
    PLU_CHECK(status);
    double clock = plu_seconds();
    if (engine->simplicial) {
        stay_on_host(engine);
    } else if (!engine->factor_space) {
        PLU_CHECK(choose_factor_space(engine));
        optional = engine->has_view && engine->factor_space->memory == PLU_DEVICE &&
                   common->choices.device == PLU_DEVICE_AUTO && engine->given_in == PLU_HOST &&
                   engine->factor_space->limit == 0;
    }
    PLU_CHECK(engine->factors->schedule(engine, single, optional));
    plu_lap(&clock, &common->results.schedule_seconds);
    engine->blind = !engine->has_values;
    return PLU_OK;
}

plu_status plu_engine_plan(plu_engine *engine, const plu_analysis_request *request, bool single, plu_strategy *chosen) {
    if (engine->common->results.nnz < PLU_PARALLEL_ITEMS) return plan(engine, request, single, chosen);
    plu_recycler recycler;
    plu_start_recycling(&engine->common->context, &recycler);
    const plu_status status = plan(engine, request, single, chosen);
    plu_stop_recycling(&recycler);
    return status;
}

plu_status plu_require_local(const plu_engine *engine, const char *what) {
    if (engine->ranks == 1) return PLU_OK;
    return plu_fail(&engine->common->context, PLU_ERR_ARG, "%s is not available on a solver that spans several ranks",
                    what);
}

plu_status plu_refuse_entry(const plu_engine *engine, const plu_csr *a, int64_t k, int64_t column) {
    int32_t row = plu_row_of_entry(a, k);
    const plu_block entry = {(char *)a->values + (size_t)k * plu_type_size(a->type), 1, 1, 1};
    return plu_check_finite(&engine->common->context, "A", &entry, a->type, engine->first_row + row + engine->base,
                            column + engine->base);
}

plu_status plu_refuse_zeros(const plu_engine *engine, int64_t row, int64_t column) {
    if ((row < 0 && column < 0) || !engine->common->choices.analysis.structural_check) return PLU_OK;
    return plu_fail(&engine->common->context, PLU_SINGULAR, "A is singular: %s %" PRId64 " has no nonzero entry",
                    row >= 0 ? "row" : "column", (row >= 0 ? row : column) + engine->base);
}
