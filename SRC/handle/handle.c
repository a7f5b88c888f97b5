/* handle.c: see handle.h. */
#include "handle/handle.h"
#include "gpu/gpu.h"

#include <string.h>

static const plu_option placement_options[] = {PLU_PLACEMENT_OPTIONS(0, ""), {0}};

void *plu_handle_new(const plu_heap *heap, size_t size) {
    plu_context context;
    plu_context_init(&context, heap);
    plu_handle *handle = plu_allocate(&context, 1, size, true);
    if (!handle) return NULL;
    handle->context = context;
    handle->host = plu_host_space(&handle->context);
    handle->auto_threads = context.threads;
    /* The variable is written in the solver's options, so a solver reports what is wrong with it. */
    plu_options_reset(placement_options, &handle->environment);
    (void)plu_options_from_environment(&context, placement_options, &handle->environment);
    plu_handle_set_threads(handle, handle->environment.threads);
    return handle;
}

void plu_handle_delete(plu_handle *handle) {
    if (handle->gpu.ops) handle->gpu.ops->close(&handle->gpu);
    plu_context context = handle->context;
    plu_free(&context, handle);
}

plu_status plu_handle_set_stream(plu_handle *handle, void *stream) {
    if (handle->gpu.ops && stream != handle->stream) PLU_CHECK(handle->gpu.ops->wait(&handle->gpu));
    handle->stream = stream;
    handle->gpu.stream = stream;
    return PLU_OK;
}

void plu_handle_set_threads(plu_handle *handle, int threads) {
    handle->context.threads = threads > 0 ? threads : handle->auto_threads;
}

static bool opened_gpu;

bool plu_has_opened_gpu(void) { return __atomic_load_n(&opened_gpu, __ATOMIC_RELAXED); }

plu_status plu_reach(plu_handle *handle, plu_memory memory, plu_space **space) {
    if (memory == PLU_DEVICE && !handle->gpu.ops) {
        plu_gpu_claim(handle->neighbour);
        plu_status status = plu_gpu_open(&handle->context, &handle->gpu);
        if (status != PLU_OK) {
            handle->gpu = (plu_space){0};
            return status;
        }
        handle->gpu.stream = handle->stream;
        __atomic_store_n(&opened_gpu, true, __ATOMIC_RELAXED);
    }
    *space = memory == PLU_DEVICE ? &handle->gpu : &handle->host;
    return PLU_OK;
}

plu_status plu_choose_device(plu_handle *handle, int device, plu_memory data, bool large, plu_space **space,
                             char excuse[PLU_MESSAGE_MAX]) {
    if (device != PLU_DEVICE_AUTO || data == PLU_DEVICE || !large)
        return plu_reach(handle, plu_chosen_memory(device, data), space);
    const plu_context before = handle->context;
    if (plu_reach(handle, PLU_DEVICE, space) == PLU_OK) return PLU_OK;
    if (excuse) memcpy(excuse, handle->context.message, PLU_MESSAGE_MAX);
    plu_set_message(&handle->context, "%s", before.message);
    return plu_reach(handle, PLU_HOST, space);
}

const plu_kernels *plu_kernels_in(const plu_space *space, plu_type type) {
    return space->memory == PLU_HOST ? plu_host_kernels(type) : plu_gpu_kernels(type);
}

plu_status plu_copy_bytes(plu_handle *handle, void *to, plu_memory to_memory, const void *from, plu_memory from_memory,
                          size_t bytes) {
    plu_space *mover = NULL;
    if (bytes == 0) return PLU_OK;
    PLU_CHECK(plu_reach(handle, to_memory == PLU_DEVICE ? PLU_DEVICE : from_memory, &mover));
    return plu_space_copy(mover, to, to_memory, from, from_memory, bytes);
}

plu_status plu_find_figure(plu_handle *handle, const plu_figure *figures, const char *key, double *value) {
    char keys[PLU_MESSAGE_MAX] = "";
    if (!key || !value)
        return plu_fail(&handle->context, PLU_ERR_ARG, "the %s is NULL", key ? "place for the result" : "key");
    for (; figures->key; figures++) {
        plu_list_append(keys, figures->key);
        if (strcmp(key, figures->key) != 0) continue;
        *value = figures->value;
        return PLU_OK;
    }
    return plu_fail(&handle->context, PLU_ERR_ARG, "there is no result \"%.60s\"; the results are %s", key, keys);
}
