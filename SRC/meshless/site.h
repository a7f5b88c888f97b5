/* site.h: where a meshless handle works, on the host or a GPU, and the memory that it holds there.
 *
 * Every array belongs to an arena, which frees it in the end, so no function has anything to clean up. Arrays that
 * last for one call are borrowed from the site, and go back to it when the next call begins. Both kinds are used again
 * while they are large enough: repeating a piece of work allocates nothing. */
#pragma once
#include "base/options.h"
#include "base/space.h"
#include "gpu/meshless/arrays.h"

typedef struct plu_site plu_site;
typedef struct plu_held plu_held;

typedef struct {
    plu_site *site;
    plu_held *first;
} plu_arena;

typedef struct {
    int device, threads;
} plu_site_settings;

/* The options of every handle with a site, for a struct whose member `site` holds them. */
#define PLU_SITE_OPTIONS(type)                                                                                         \
    {"device",                                                                                                         \
     PLU_OPTION_WORD,                                                                                                  \
     offsetof(type, site.device),                                                                                      \
     "auto|cpu|gpu",                                                                                                   \
     0,                                                                                                                \
     0,                                                                                                                \
     "auto",                                                                                                           \
     "where to work; auto takes a GPU for device arrays and for large clouds"},                                        \
    {                                                                                                                  \
        "threads", PLU_OPTION_INTEGER, offsetof(type, site.threads), "auto", 1, 4096, "auto",                          \
            "host threads; auto is OpenMP's number"                                                                    \
    }

struct plu_site {
    plu_context context;
    plu_space space, host;
    bool settled; /* the space has been chosen */
    void *stream;
    plu_arena loans;
    int64_t tickets; /* loans made so far */
};

/* Also resets the settings, and takes "device" and "threads" from PANELLU_OPTIONS. The site must not move. */
void plu_site_init(plu_site *site, const plu_heap *heap, const plu_option *table, void *settings);
void plu_site_close(plu_site *site);
/* Starts a public call. */
void plu_site_begin(plu_site *site, const plu_site_settings *settings);
/* Chooses the space, the first time, for work on so many points in that memory. */
plu_status plu_site_settle(plu_site *site, const plu_site_settings *settings, int64_t points, plu_memory memory);
plu_status plu_site_set_stream(plu_site *site, void *stream);
static inline bool plu_on_gpu(const plu_site *site) { return site->space.memory == PLU_DEVICE; }

/* Makes the array at `pointer`, which is NULL or the arena's, hold `count` items. The first `kept` stay as they are.
 * PLU_DEVICE stands for the site's space, even if that is the host. A failure changes nothing. */
plu_status plu_reserve(plu_arena *arena, plu_memory memory, void *pointer, int64_t count, int64_t kept, size_t size);
#define PLU_RESERVE(arena, pointer, count) plu_reserve((arena), PLU_DEVICE, (pointer), (count), 0, sizeof **(pointer))
#define PLU_RESERVE_HOST(arena, pointer, count)                                                                        \
    plu_reserve((arena), PLU_HOST, (pointer), (count), 0, sizeof **(pointer))
void plu_arena_free(plu_arena *arena);

plu_status plu_borrow(plu_site *site, plu_memory memory, void *pointer, int64_t count, size_t size);
#define PLU_BORROW(site, pointer, count) plu_borrow((site), PLU_DEVICE, (pointer), (count), sizeof **(pointer))
#define PLU_BORROW_HOST(site, pointer, count) plu_borrow((site), PLU_HOST, (pointer), (count), sizeof **(pointer))
/* Takes back what has been borrowed since the site's tickets were at this count. */
void plu_return_since(plu_site *site, int64_t tickets);

/* Copies within the space, into it and out of it. */
#define PLU_MOVE(site, to, to_memory, from, from_memory, count)                                                        \
    plu_space_copy(&(site)->space, (to), (to_memory), (from), (from_memory), (size_t)(count) * sizeof *(to))
#define PLU_COPY(site, to, from, count) PLU_MOVE(site, to, (site)->space.memory, from, (site)->space.memory, count)
#define PLU_UPLOAD(site, to, from, count) PLU_MOVE(site, to, (site)->space.memory, from, PLU_HOST, count)
#define PLU_DOWNLOAD(site, to, from, count) PLU_MOVE(site, to, PLU_HOST, from, (site)->space.memory, count)
#define PLU_ZERO(site, to, count) (site)->space.ops->zero(&(site)->space, (to), (size_t)(count) * sizeof *(to))

/* Points `view` at an array of the space or, if the caller wants it elsewhere, at a copy that the arena keeps in
 * `mirror`. With no arena the copy is borrowed. */
plu_status plu_expose(plu_site *site, plu_arena *arena, void **mirror, plu_memory memory, void *view, const void *array,
                      int64_t count, size_t size);
#define PLU_ON_HOST(site, view, array, count)                                                                          \
    plu_expose((site), NULL, NULL, PLU_HOST, (view), (array), (count), sizeof *(array))

/* A result by key. A table ends with a NULL key. */
typedef struct {
    const char *key;
    double value;
} plu_figure;
plu_status plu_find_figure(plu_site *site, const plu_figure *figures, const char *key, double *value);

#define plu_refuse(site, ...) plu_fail(&(site)->context, PLU_ERR_ARG, __VA_ARGS__)

/* Passes on a solver's status, with its message. */
static inline plu_status plu_relay(plu_site *site, const plu_solver *solver, plu_status status) {
    return status == PLU_OK ? PLU_OK : plu_fail(&site->context, status, "%s", plu_message(solver));
}
