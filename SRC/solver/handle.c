/* handle.c: the life of a solver, its options and its results. */
#include "solver/handle.h"
#include "gpu/gpu.h"
#include "matrix/view.h"

#include <math.h>
#include <string.h>

/* Takes the settings unless some rank has failed to make them, or has others. Only the threads may differ. */
static plu_status adopt_settings(plu_solver *s, plu_status status, const plu_settings *settings) {
    plu_settings shared;
    memcpy(&shared, settings, sizeof shared);
    shared.threads = 0;
    PLU_CHECK(plu_vectors_agree_alike(&s->engine->vectors, status, &shared, sizeof shared, "their options"));
    memcpy(&s->common.settings, settings, sizeof *settings);
    plu_handle_set_threads(&s->common.handle, settings->threads);
    return PLU_OK;
}

plu_status plu_create_with(const plu_heap *heap, plu_engine_maker *make, void *argument, plu_solver **solver) {
    if (!solver) return PLU_ERR_ARG;
    *solver = plu_handle_new(heap, sizeof **solver);
    if (!*solver) return PLU_ERR_NOMEM;
    plu_solver *s = *solver;
    plu_common *common = &s->common;
    plu_handle_set_threads(&common->handle, -1); /* an engine may lower that number */
    common->results.backward_error = (double)NAN;
    plu_options_reset(plu_solver_options, &common->settings);
    plu_status status = make(common, argument, &s->engine);
    if (status != PLU_OK) {
        plu_destroy(s);
        *solver = NULL;
        return status;
    }
    plu_settings settings;
    memcpy(&settings, &common->settings, sizeof settings);
    status = plu_options_from_environment(&common->context, plu_solver_options, &settings);
    common->auto_threads = common->context.threads;
    return adopt_settings(s, status, &settings);
}

plu_status plu_create(plu_solver **solver) { return plu_create_with(NULL, plu_local_engine, NULL, solver); }

void plu_release_export(plu_solver *s) {
    const plu_factors *f = &s->exported;
    const void *arrays[] = {f->l.row, f->l.col,    f->l.values,  f->u.row,
                            f->u.col, f->u.values, f->row_order, f->row_scale};
    for (size_t k = 0; k < sizeof arrays / sizeof *arrays; k++) plu_free(&s->common.context, (void *)arrays[k]);
    s->exported = (plu_factors){0};
}

void plu_release_workspaces(plu_solver *s) {
    for (int k = 0; k < PLU_WORKSPACES; k++) plu_workspace_free(&s->workspaces[k]);
    plu_workspace_free(&s->on_host);
    plu_deflation_free(&s->common.context, &s->diagnosis.null);
    plu_release_export(s);
    plu_fgmres_workspace_free(&s->common.context, &s->gmres);
    plu_null_space_forget_bases(&s->null_space);
}

void plu_destroy(plu_solver *solver) {
    if (!solver) return;
    plu_common *common = &solver->common;
    plu_context context = common->context;
    plu_drop_batch(common);
    plu_release_workspaces(solver);
    plu_null_space_free(&context, &solver->null_space);
    plu_free(&context, common->hints.order);
    plu_free(&context, common->hints.border);
    plu_free(&context, common->hints.coordinates);
    if (solver->engine) plu_engine_close(solver->engine);
    plu_handle_delete(&common->handle);
}

const char *plu_message(const plu_solver *solver) {
    return solver ? solver->common.context.message : "there is no solver: it is NULL, or memory ran out for it";
}

plu_status plu_set(plu_solver *solver, const char *option, const char *value) {
    if (!solver) return PLU_ERR_ARG;
    plu_settings settings;
    memcpy(&settings, &solver->common.settings, sizeof settings);
    plu_status status = plu_options_set(&solver->common.context, plu_solver_options, &settings, option, value);
    return adopt_settings(solver, status, &settings);
}

plu_status plu_set_stream(plu_solver *solver, void *stream) {
    if (!solver) return PLU_ERR_ARG;
    return plu_vectors_agree(&solver->engine->vectors, plu_handle_set_stream(&solver->common.handle, stream));
}

plu_status plu_set_progress(plu_solver *solver, plu_progress progress, void *user) {
    if (!solver) return PLU_ERR_ARG;
    solver->common.context.progress = progress;
    solver->common.context.progress_user = user;
    return PLU_OK;
}

plu_status plu_get(plu_solver *solver, const char *key, double *value) {
    if (!solver) return PLU_ERR_ARG;
    plu_common *common = &solver->common;
    common->results.threads = common->context.threads;
    common->results.device_bytes = (double)common->gpu.peak_bytes;
    common->results.library_bytes = common->gpu.ops ? (double)plu_gpu_library_bytes(&common->gpu) : 0;
    return plu_results_number(&common->context, &common->results, key, value);
}

plu_status plu_get_text(plu_solver *solver, const char *key, const char **text) {
    if (!solver) return PLU_ERR_ARG;
    plu_common *common = &solver->common;
    common->results.device_reason = common->results.device ? common->device_reason : NULL;
    return plu_results_text(&common->context, &common->results, key, text);
}

plu_status plu_check_vectors(plu_solver *s, const char *name, const plu_dense *view) {
    plu_context *context = &s->common.context;
    const plu_vectors *v = &s->engine->vectors;
    PLU_CHECK(plu_check_dense(context, name, view));
    if (view->rows != v->rows)
        return plu_fail(context, PLU_ERR_ARG, "%s has %" PRId64 " rows, but A has %" PRId64, name, view->rows, v->rows);
    if (view->type != v->type)
        return plu_fail(context, PLU_ERR_ARG, "%s is %s, but A is %s", name, plu_type_name(view->type),
                        plu_type_name(v->type));
    return PLU_OK;
}

/* By way of a handle of its own, since a solver keeps to the device of the thread that opens it, and may be in use. */
void plu_warm_up(const plu_solver *solver) {
    plu_space *gpu = NULL;
    if (!solver || solver->common.settings.choices.device == PLU_DEVICE_CPU) return;
    plu_handle *handle = plu_handle_new(NULL, sizeof *handle);
    if (!handle) return;
    handle->neighbour = solver->common.neighbour;
    (void)plu_reach(handle, PLU_DEVICE, &gpu);
    plu_handle_delete(handle);
}
