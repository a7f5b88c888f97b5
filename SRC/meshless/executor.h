/* executor.h: where a meshless handle works, on the host or a GPU, and the memory that it holds there.
 *
 * Every array belongs to an arena, which frees it in the end, so no function has anything to clean up. Arrays that
 * last for one call are borrowed from the executor, and go back to it when the next call begins. Both kinds are used
 * again while they are large enough: repeating a piece of work allocates nothing. */
#pragma once
#include "handle/handle.h"
#include "meshless/kernels/arrays.h"

typedef struct plu_executor plu_executor;
typedef struct plu_allocation plu_allocation;

typedef struct {
    plu_executor *exec;
    plu_allocation *first;
} plu_arena;

#define PLU_EXECUTOR_DEVICE_HELP "where to work; auto takes a GPU for device arrays and for large clouds"

struct plu_executor {
    plu_handle handle;
    plu_space *space; /* the host, until... */
    bool settled;     /* ...it has been chosen */
    plu_arena loans;
    int64_t tickets; /* loans made so far */
};

/* A zeroed struct of `size` bytes that begins with an executor, or NULL. */
void *plu_executor_new(const plu_heap *heap, size_t size);
void plu_executor_delete(plu_executor *exec);
/* Starts a public call. */
void plu_executor_begin(plu_executor *exec, const plu_placement *settings);
/* Chooses the space, the first time, for work on so many points in that memory. */
plu_status plu_executor_settle(plu_executor *exec, const plu_placement *settings, int64_t points, plu_memory memory);
static inline bool plu_on_gpu(const plu_executor *exec) { return exec->space->memory == PLU_DEVICE; }

/* Makes the array at `pointer`, which is NULL or the arena's, hold `count` items. The first `kept` stay as they are.
 * PLU_DEVICE stands for the executor's space, even if that is the host. A failure changes nothing. */
plu_status plu_arena_reserve(plu_arena *arena, plu_memory memory, void *pointer, int64_t count, int64_t kept,
                             size_t size);
#define PLU_RESERVE(arena, pointer, count)                                                                             \
    plu_arena_reserve((arena), PLU_DEVICE, (pointer), (count), 0, sizeof **(pointer))
#define PLU_RESERVE_HOST(arena, pointer, count)                                                                        \
    plu_arena_reserve((arena), PLU_HOST, (pointer), (count), 0, sizeof **(pointer))
void plu_arena_free(plu_arena *arena);

plu_status plu_borrow(plu_executor *exec, plu_memory memory, void *pointer, int64_t count, size_t size);
#define PLU_BORROW(exec, pointer, count) plu_borrow((exec), PLU_DEVICE, (pointer), (count), sizeof **(pointer))
#define PLU_BORROW_HOST(exec, pointer, count) plu_borrow((exec), PLU_HOST, (pointer), (count), sizeof **(pointer))
/* Takes back what has been borrowed since the executor's tickets were at this count. */
void plu_return_since(plu_executor *exec, int64_t tickets);

/* Copies within the space, into it and out of it. */
#define PLU_MOVE(exec, to, to_memory, from, from_memory, count)                                                        \
    plu_space_copy((exec)->space, (to), (to_memory), (from), (from_memory), (size_t)(count) * sizeof *(to))
#define PLU_COPY(exec, to, from, count) PLU_MOVE(exec, to, (exec)->space->memory, from, (exec)->space->memory, count)
#define PLU_UPLOAD(exec, to, from, count) PLU_MOVE(exec, to, (exec)->space->memory, from, PLU_HOST, count)
#define PLU_DOWNLOAD(exec, to, from, count) PLU_MOVE(exec, to, PLU_HOST, from, (exec)->space->memory, count)
#define PLU_ZERO(exec, to, count) (exec)->space->ops->zero((exec)->space, (to), (size_t)(count) * sizeof *(to))

/* Points `view` at an array of the space or, if the caller wants it elsewhere, at a copy that the arena keeps in
 * `mirror`. With no arena the copy is borrowed. */
plu_status plu_expose(plu_executor *exec, plu_arena *arena, void **mirror, plu_memory memory, void *view,
                      const void *array, int64_t count, size_t size);
#define PLU_ON_HOST(exec, view, array, count)                                                                          \
    plu_expose((exec), NULL, NULL, PLU_HOST, (view), (array), (count), sizeof *(array))

#define plu_refuse(exec, ...) plu_fail(&(exec)->handle.context, PLU_ERR_ARG, __VA_ARGS__)

/* Passes on a solver's status, with its message. */
static inline plu_status plu_relay(plu_executor *exec, const plu_solver *solver, plu_status status) {
    return status == PLU_OK ? PLU_OK : plu_fail(&exec->handle.context, status, "%s", plu_message(solver));
}
