/* executor.c: see executor.h. */
#include "meshless/executor.h"

#include <omp.h>

enum { FEWEST_FOR_GPU = 20000 }; /* fewer points are done on the host before a GPU has started */

struct plu_allocation {
    plu_allocation *next;
    plu_space *space;
    void *address;
    size_t bytes;
    int64_t ticket; /* of a loan; 0 while the block is free */
};

void *plu_executor_new(const plu_heap *heap, size_t size) {
    plu_executor *exec = plu_handle_new(heap, size);
    if (!exec) return NULL;
    exec->space = &exec->handle.host;
    exec->loans.exec = exec;
    return exec;
}

void plu_executor_delete(plu_executor *exec) {
    plu_arena_free(&exec->loans);
    plu_handle_delete(&exec->handle);
}

void plu_executor_begin(plu_executor *exec, const plu_placement *settings) {
    plu_handle_set_threads(&exec->handle, settings->threads > 0 ? settings->threads : omp_get_max_threads());
    exec->handle.context.message[0] = '\0';
    plu_return_since(exec, 0);
}

plu_status plu_executor_settle(plu_executor *exec, const plu_placement *settings, int64_t points, plu_memory memory) {
    if (!exec->settled)
        PLU_CHECK(
            plu_choose_device(&exec->handle, settings->device, memory, points >= FEWEST_FOR_GPU, &exec->space, NULL));
    exec->settled = true;
    if (plu_chosen_memory(settings->device, exec->space->memory) == exec->space->memory) return PLU_OK;
    return plu_refuse(exec, "the handle already works on the %s; set the device before the first points",
                      plu_on_gpu(exec) ? "GPU" : "CPU");
}

static plu_space *space_of(plu_executor *exec, plu_memory memory) {
    return memory == PLU_DEVICE && plu_on_gpu(exec) ? exec->space : &exec->handle.host;
}

static void *read_pointer(const void *pointer) {
    void *address;
    memcpy(&address, pointer, sizeof address);
    return address;
}

static bool holds(const plu_allocation *held, int64_t count, size_t size) {
    return count >= 0 && (size_t)count <= held->bytes / size;
}

/* Gives a block new memory, or makes a block if there is none. One that grows gets room to grow further. */
static plu_status renew(plu_arena *arena, plu_space *space, plu_allocation **held, int64_t count, int64_t kept,
                        size_t size) {
    void *address = NULL;
    if (*held && count < INT64_MAX / 2) count += count / 8;
    PLU_CHECK(plu_space_new(space, &address, count, size));
    plu_status status = PLU_OK;
    if (*held) {
        PLU_TRY(plu_space_copy(space, address, space->memory, (*held)->address, space->memory, (size_t)kept * size));
        plu_space_free(space, (*held)->address);
    } else {
        PLU_TRY(PLU_NEW(space->context, held, 1));
        **held = (plu_allocation){.next = arena->first, .space = space};
        arena->first = *held;
    }
    (*held)->address = address;
    (*held)->bytes = (size_t)count * size;
    return PLU_OK;
done:
    plu_space_free(space, address);
    return status;
}

plu_status plu_arena_reserve(plu_arena *arena, plu_memory memory, void *pointer, int64_t count, int64_t kept,
                             size_t size) {
    plu_allocation *held = arena->first;
    while (held && held->address != read_pointer(pointer)) held = held->next;
    if (!held || !holds(held, count, size))
        PLU_CHECK(renew(arena, space_of(arena->exec, memory), &held, count, kept, size));
    memcpy(pointer, &held->address, sizeof held->address);
    return PLU_OK;
}

void plu_arena_free(plu_arena *arena) {
    while (arena->first) {
        plu_allocation *held = arena->first;
        arena->first = held->next;
        plu_space_free(held->space, held->address);
        plu_free(&arena->exec->handle.context, held);
    }
}

/* The smallest free block that suits; failing that, the largest that is too small grows. A block many times too large
 * does not suit, since the request that it was made for would then need another. */
plu_status plu_borrow(plu_executor *exec, plu_memory memory, void *pointer, int64_t count, size_t size) {
    plu_space *space = space_of(exec, memory);
    plu_allocation *fitting = NULL, *small = NULL;
    for (plu_allocation *held = exec->loans.first; held; held = held->next) {
        if (held->ticket || held->space != space) continue;
        if (!holds(held, count, size)) {
            if (holds(held, count / 2, size) && (!small || held->bytes > small->bytes)) small = held;
        } else if (held->bytes / 4 <= (size_t)count * size + 1024 && (!fitting || held->bytes < fitting->bytes))
            fitting = held;
    }
    if (!fitting) PLU_CHECK(renew(&exec->loans, space, &small, count, 0, size));
    plu_allocation *chosen = fitting ? fitting : small;
    chosen->ticket = ++exec->tickets;
    memcpy(pointer, &chosen->address, sizeof chosen->address);
    return PLU_OK;
}

void plu_return_since(plu_executor *exec, int64_t tickets) {
    for (plu_allocation *held = exec->loans.first; held; held = held->next)
        if (held->ticket > tickets) held->ticket = 0;
}

plu_status plu_expose(plu_executor *exec, plu_arena *arena, void **mirror, plu_memory memory, void *view,
                      const void *array, int64_t count, size_t size) {
    if (memory != PLU_HOST && memory != PLU_DEVICE) return plu_refuse(exec, "%d is no kind of memory", (int)memory);
    if (memory == PLU_DEVICE && !plu_on_gpu(exec))
        return plu_fail(&exec->handle.context, PLU_ERR_DEVICE,
                        "a view in device memory was asked for, but no GPU is in use");
    if (memory != exec->space->memory) {
        void *borrowed = NULL, **copy = arena ? mirror : &borrowed;
        PLU_CHECK(arena ? plu_arena_reserve(arena, PLU_HOST, copy, count, 0, size)
                        : plu_borrow(exec, PLU_HOST, copy, count, size));
        PLU_CHECK(plu_space_copy(exec->space, *copy, PLU_HOST, array, PLU_DEVICE, (size_t)count * size));
        array = *copy;
    }
    memcpy(view, &array, sizeof array);
    return PLU_OK;
}
