/* vanka.c: the life of a Vanka handle, and its settings. A setting that fails changes nothing. */
#include "vanka/vanka.h"
#include "matrix/view.h"
#include "solver/client.h"

#define FIELD(name) offsetof(plu_vanka_settings, name)

static const plu_option OPTIONS[] = {
    {"damping", PLU_OPTION_REAL, FIELD(damping), "auto", 1e-6, 2, "auto",
     "the factor omega in W; auto is 0.7, or less if smoothing would not converge with that"},
    {"steps", PLU_OPTION_INTEGER, FIELD(steps), "auto", 1, 1e6, "auto",
     "smoothing steps; auto is 1, or in a two-level cycle 2 before and 2 after the coarse correction"},
    {"masking", PLU_OPTION_WORD, FIELD(masking), "off|on", 0, 0, "on",
     "on leaves singular macros out of W; off makes one a failure"},
    {"pressures", PLU_OPTION_INTEGER, FIELD(pressures), "auto", 1, INT32_MAX, "auto",
     "how many of the last unknowns are pressures; auto takes the second block, or those with a zero diagonal"},
    {"scratch_megabytes", PLU_OPTION_REAL, FIELD(scratch), NULL, 0, 1e6, "256",
     "the most memory for inverses that wait to be summed into W"},
    {"device", PLU_OPTION_WORD, FIELD(device), PLU_DEVICE_WORDS, 0, 0, "auto",
     "where to work; auto is what PANELLU_OPTIONS says, or else where K is"},
    {0}};

const char *plu_vanka_option_at(int index, const char **default_value, const char **help) {
    return plu_options_at(OPTIONS, index, default_value, help);
}

plu_status plu_vanka_create_on(const plu_heap *heap, plu_vanka **vanka) {
    if (!vanka) return PLU_ERR_ARG;
    *vanka = plu_handle_new(heap, sizeof **vanka);
    if (!*vanka) return PLU_ERR_NOMEM;
    plu_options_reset(OPTIONS, &(*vanka)->settings);
    return PLU_OK;
}

plu_status plu_vanka_create(plu_vanka **vanka) { return plu_vanka_create_on(NULL, vanka); }

void plu_vanka_destroy(plu_vanka *vanka) {
    if (!vanka) return;
    plu_context *context = &vanka->handle.context;
    plu_destroy(vanka->coarse_solver);
    plu_vanka_forget(vanka);
    plu_operand_free(&vanka->k);
    plu_operand_free(&vanka->prolongation);
    plu_index_lists_free(context, &vanka->lists[0]);
    plu_index_lists_free(context, &vanka->lists[1]);
    plu_index_lists_free(context, &vanka->constraints);
    plu_handle_delete(&vanka->handle);
}

const char *plu_vanka_message(const plu_vanka *vanka) {
    return vanka ? vanka->handle.context.message : "the handle is NULL";
}

plu_status plu_vanka_set_stream(plu_vanka *vanka, void *stream) {
    if (!vanka) return PLU_ERR_ARG;
    PLU_CHECK(plu_handle_set_stream(&vanka->handle, stream));
    plu_status status = vanka->coarse_solver ? plu_set_stream(vanka->coarse_solver, stream) : PLU_OK;
    return status == PLU_OK ? status
                            : plu_fail(&vanka->handle.context, status, "%s", plu_message(vanka->coarse_solver));
}

static plu_status outdate(plu_vanka *vanka) {
    vanka->stale = true;
    vanka->ready = false;
    return PLU_OK;
}

plu_status plu_vanka_set(plu_vanka *vanka, const char *option, const char *value) {
    if (!vanka) return PLU_ERR_ARG;
    const plu_vanka_settings old = vanka->settings, *now = &vanka->settings;
    PLU_CHECK(plu_options_set(&vanka->handle.context, OPTIONS, &vanka->settings, option, value));
    if (now->damping != old.damping || now->masking != old.masking || now->device != old.device) vanka->ready = false;
    return now->pressures != old.pressures || now->scratch != old.scratch ? outdate(vanka) : PLU_OK;
}

static void exchange(plu_index_lists *a, plu_index_lists *b) {
    plu_index_lists kept = *a;
    *a = *b;
    *b = kept;
}

plu_status plu_vanka_set_macros(plu_vanka *vanka, int lists, const plu_macros *macros) {
    if (!vanka) return PLU_ERR_ARG;
    plu_status status = PLU_OK;
    plu_context *context = &vanka->handle.context;
    plu_index_lists copies[2] = {{0}};
    if (!macros) lists = 0;
    if (lists < 0 || lists > 2)
        return plu_fail(context, PLU_ERR_ARG, "there can be 0 to 2 lists of macros, not %d", lists);
    if (lists == 2 && macros[0].count != macros[1].count)
        return plu_fail(context, PLU_ERR_ARG, "block 0 has %" PRId64 " macros, but block 1 has %" PRId64,
                        macros[0].count, macros[1].count);
    for (int l = 0; l < lists; l++) {
        status = plu_copy_macros(&vanka->handle, &macros[l], &copies[l]);
        PLU_TRY(lists == 2 ? plu_blame(&vanka->handle.context, l == 0 ? "block 0" : "block 1", status) : status);
    }
    exchange(&vanka->lists[0], &copies[0]);
    exchange(&vanka->lists[1], &copies[1]);
    vanka->list_count = lists;
    status = outdate(vanka);
done:
    plu_index_lists_free(context, &copies[0]);
    plu_index_lists_free(context, &copies[1]);
    return status;
}

plu_status plu_vanka_set_constraints(plu_vanka *vanka, int64_t count, const void *unknowns, plu_index_type type,
                                     int base) {
    if (!vanka) return PLU_ERR_ARG;
    plu_status status = PLU_OK;
    plu_context *context = &vanka->handle.context;
    if (!unknowns) count = 0;
    if (count < 0 || count >= INT32_MAX || (unsigned)type > PLU_INT64 || (unsigned)base > 1)
        return plu_fail(context, PLU_ERR_ARG,
                        "the constraints cannot have count = %" PRId64 ", index type %d and base %d", count, (int)type,
                        base);
    plu_index_lists copy = {.count = (int32_t)count, .base = base};
    PLU_TRY(PLU_NEW(context, &copy.index, count));
    for (int64_t k = 0; k < count; k++) {
        int64_t index = plu_index_at(unknowns, type, k);
        if (index < base || index >= INT32_MAX)
            PLU_TRY(plu_fail(context, PLU_ERR_ARG,
                             "constraint %" PRId64 " names the unknown %" PRId64 ", outside any matrix with base %d",
                             k + base, index, base));
        copy.index[k] = (int32_t)(index - base);
    }
    exchange(&vanka->constraints, &copy);
    status = outdate(vanka);
done:
    plu_index_lists_free(context, &copy);
    return status;
}

static plu_status open_coarse_solver(plu_vanka *vanka) {
    if (vanka->coarse_solver) return PLU_OK;
    return plu_blame(&vanka->handle.context, "the coarse solver",
                     plu_create_for(&vanka->handle, &vanka->coarse_solver));
}

plu_status plu_vanka_set_prolongation(plu_vanka *vanka, const plu_sparse *p) {
    if (!vanka) return PLU_ERR_ARG;
    plu_status status = PLU_OK;
    plu_handle *handle = &vanka->handle;
    plu_operand copy = {0};
    if (p) {
        plu_tiled block;
        plu_block_shape shape;
        bool fresh = false;
        PLU_TRY(plu_measure_plain(&handle->context, "P", p, &block, &shape));
        PLU_TRY(plu_operand_load(handle, &handle->host, "P", &shape, &block, &copy, &fresh));
        PLU_TRY(open_coarse_solver(vanka));
    }
    plu_operand_free(&vanka->prolongation);
    vanka->prolongation = copy;
    return outdate(vanka);
done:
    plu_operand_free(&copy);
    return status;
}

plu_solver *plu_vanka_coarse_solver(plu_vanka *vanka) {
    return vanka && open_coarse_solver(vanka) == PLU_OK ? vanka->coarse_solver : NULL;
}
