/* site.c: see site.h. */
#include "meshless/site.h"
#include "gpu/gpu.h"

#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

enum { DEVICE_AUTO, DEVICE_CPU, DEVICE_GPU };
enum { FEWEST_FOR_GPU = 20000 }; /* fewer points are done on the host before a GPU has started */

struct plu_held {
    plu_held *next;
    plu_space *space;
    void *address;
    size_t bytes;
    int64_t ticket; /* of a loan; 0 while the block is free */
};

/* The solver reports what is wrong with the variable; here, all else in it is passed over. */
static void read_environment(plu_context *context, const plu_option *table, void *settings) {
    static const char gaps[] = ", \t\r\n";
    for (const char *list = getenv("PANELLU_OPTIONS"); list && *list; list += strspn(list, gaps)) {
        char item[64];
        size_t length = strcspn(list, gaps);
        (void)snprintf(item, sizeof item, "%.*s", (int)PLU_MIN(length, sizeof item - 1), list);
        if (strncasecmp(item, "device=", 7) == 0 || strncasecmp(item, "threads=", 8) == 0)
            (void)plu_options_parse(context, table, settings, item);
        list += length;
    }
    context->message[0] = '\0';
}

void plu_site_init(plu_site *site, const plu_heap *heap, const plu_option *table, void *settings) {
    *site = (plu_site){.loans = {.site = site}};
    plu_context_init(&site->context, heap);
    site->space = site->host = plu_host_space(&site->context);
    plu_options_reset(table, settings);
    read_environment(&site->context, table, settings);
}

void plu_site_close(plu_site *site) {
    plu_arena_free(&site->loans);
    site->space.ops->close(&site->space);
}

void plu_site_begin(plu_site *site, const plu_site_settings *settings) {
    site->context.threads = settings->threads > 0 ? settings->threads : omp_get_max_threads();
    site->context.message[0] = '\0';
    plu_return_since(site, 0);
}

plu_status plu_site_settle(plu_site *site, const plu_site_settings *settings, int64_t points, plu_memory memory) {
    if (site->settled) {
        if (settings->device == DEVICE_AUTO || (settings->device == DEVICE_GPU) == plu_on_gpu(site)) return PLU_OK;
        return plu_refuse(site, "the handle already works on the %s; set the device before the first points",
                          plu_on_gpu(site) ? "GPU" : "CPU");
    }
    if (settings->device == DEVICE_GPU || (settings->device == DEVICE_AUTO && memory == PLU_DEVICE))
        PLU_CHECK(plu_gpu_open(&site->context, &site->space));
    else if (settings->device == DEVICE_AUTO && points >= FEWEST_FOR_GPU &&
             plu_gpu_open(&site->context, &site->space) != PLU_OK)
        site->context.message[0] = '\0'; /* the host does the work */
    site->space.stream = site->stream;
    site->settled = true;
    return PLU_OK;
}

plu_status plu_site_set_stream(plu_site *site, void *stream) {
    PLU_CHECK(site->space.ops->wait(&site->space));
    site->space.stream = site->stream = stream;
    return PLU_OK;
}

static plu_space *space_of(plu_site *site, plu_memory memory) {
    return memory == PLU_DEVICE && plu_on_gpu(site) ? &site->space : &site->host;
}

static void *read_pointer(const void *pointer) {
    void *address;
    memcpy(&address, pointer, sizeof address);
    return address;
}

static bool holds(const plu_held *held, int64_t count, size_t size) {
    return count >= 0 && (size_t)count <= held->bytes / size;
}

/* Gives a block new memory, or makes a block if there is none. One that grows gets room to grow further. */
static plu_status renew(plu_arena *arena, plu_space *space, plu_held **held, int64_t count, int64_t kept, size_t size) {
    void *address = NULL;
    if (*held && count < INT64_MAX / 2) count += count / 8;
    PLU_CHECK(plu_space_new(space, &address, count, size));
    plu_status status = PLU_OK;
    if (*held) {
        PLU_TRY(plu_space_copy(space, address, space->memory, (*held)->address, space->memory, (size_t)kept * size));
        plu_space_free(space, (*held)->address);
    } else {
        PLU_TRY(PLU_NEW(space->context, held, 1));
        **held = (plu_held){.next = arena->first, .space = space};
        arena->first = *held;
    }
    (*held)->address = address, (*held)->bytes = (size_t)count * size;
    return PLU_OK;
done:
    plu_space_free(space, address);
    return status;
}

plu_status plu_reserve(plu_arena *arena, plu_memory memory, void *pointer, int64_t count, int64_t kept, size_t size) {
    plu_held *held = arena->first;
    while (held && held->address != read_pointer(pointer)) held = held->next;
    if (!held || !holds(held, count, size))
        PLU_CHECK(renew(arena, space_of(arena->site, memory), &held, count, kept, size));
    memcpy(pointer, &held->address, sizeof held->address);
    return PLU_OK;
}

void plu_arena_free(plu_arena *arena) {
    while (arena->first) {
        plu_held *held = arena->first;
        arena->first = held->next;
        plu_space_free(held->space, held->address);
        plu_free(&arena->site->context, held);
    }
}

/* The smallest free block that suits; failing that, the largest that is too small grows. A block many times too large
 * does not suit, since the request that it was made for would then need another. */
plu_status plu_borrow(plu_site *site, plu_memory memory, void *pointer, int64_t count, size_t size) {
    plu_space *space = space_of(site, memory);
    plu_held *fitting = NULL, *small = NULL;
    for (plu_held *held = site->loans.first; held; held = held->next) {
        if (held->ticket || held->space != space) continue;
        if (!holds(held, count, size)) {
            if (holds(held, count / 2, size) && (!small || held->bytes > small->bytes)) small = held;
        } else if (held->bytes / 4 <= (size_t)count * size + 1024 && (!fitting || held->bytes < fitting->bytes))
            fitting = held;
    }
    if (!fitting) PLU_CHECK(renew(&site->loans, space, &small, count, 0, size));
    plu_held *chosen = fitting ? fitting : small;
    chosen->ticket = ++site->tickets;
    memcpy(pointer, &chosen->address, sizeof chosen->address);
    return PLU_OK;
}

void plu_return_since(plu_site *site, int64_t tickets) {
    for (plu_held *held = site->loans.first; held; held = held->next)
        if (held->ticket > tickets) held->ticket = 0;
}

plu_status plu_expose(plu_site *site, plu_arena *arena, void **mirror, plu_memory memory, void *view, const void *array,
                      int64_t count, size_t size) {
    if (memory != PLU_HOST && memory != PLU_DEVICE) return plu_refuse(site, "%d is no kind of memory", (int)memory);
    if (memory == PLU_DEVICE && !plu_on_gpu(site))
        return plu_fail(&site->context, PLU_ERR_DEVICE, "a view in device memory was asked for, but no GPU is in use");
    if (memory != site->space.memory) {
        void *borrowed = NULL, **copy = arena ? mirror : &borrowed;
        PLU_CHECK(arena ? plu_reserve(arena, PLU_HOST, copy, count, 0, size)
                        : plu_borrow(site, PLU_HOST, copy, count, size));
        PLU_CHECK(plu_space_copy(&site->space, *copy, PLU_HOST, array, PLU_DEVICE, (size_t)count * size));
        array = *copy;
    }
    memcpy(view, &array, sizeof array);
    return PLU_OK;
}

plu_status plu_find_figure(plu_site *site, const plu_figure *figures, const char *key, double *value) {
    char keys[PLU_MESSAGE_MAX] = "";
    if (!key || !value) return plu_refuse(site, "the %s is NULL", key ? "place for the result" : "key");
    for (; figures->key; figures++) {
        if (strcmp(key, figures->key) == 0) return *value = figures->value, PLU_OK;
        plu_list_append(keys, figures->key);
    }
    return plu_refuse(site, "there is no result \"%.60s\"; the results are %s", key, keys);
}
