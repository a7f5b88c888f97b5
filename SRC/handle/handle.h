/* handle.h: what the solver, cloud, map, Vanka and GMRES handles all begin with: a context, the two spaces, a stream,
 * the choice of a device, and results by key. */
#pragma once
#include "base/options.h"
#include "matrix/kernels.h"

/* The option "device". */
enum { PLU_DEVICE_AUTO, PLU_DEVICE_CPU, PLU_DEVICE_GPU };
#define PLU_DEVICE_WORDS "auto|cpu|gpu"

/* The two options that every handle takes from PANELLU_OPTIONS. A negative number of threads means "auto". */
typedef struct {
    int device, threads;
} plu_placement;

/* Their rows in the table of a struct that holds them at `offset`. */
// clang-format off
#define PLU_PLACEMENT_OPTIONS(offset, device_help) \
    {"device", PLU_OPTION_WORD, (offset) + offsetof(plu_placement, device), PLU_DEVICE_WORDS, 0, 0, "auto", device_help}, \
    {"threads", PLU_OPTION_INTEGER, (offset) + offsetof(plu_placement, threads), "auto", 1, 4096, "auto", \
     "host threads; auto is OpenMP's number"}
// clang-format on

/* Named, so that a struct can also offer them as members of its own. */
#define PLU_HANDLE_MEMBERS                                                                                             \
    plu_context context;                                                                                               \
    plu_space host, gpu; /* gpu.ops is NULL until the GPU is first needed */                                           \
    void *stream;                                                                                                      \
    plu_placement environment; /* as PANELLU_OPTIONS was when the handle was made */                                   \
    int auto_threads;          /* OpenMP's number at that time */                                                      \
    int neighbour;             /* the rank's number on its machine, which decides its GPU; 0 without MPI */

typedef struct {
    PLU_HANDLE_MEMBERS
} plu_handle;

/* A zeroed struct of `size` bytes that begins with a plu_handle, or NULL. A NULL heap means the system's. */
void *plu_handle_new(const plu_heap *heap, size_t size);
void plu_handle_delete(plu_handle *handle);
/* Waits for the work on the last stream, if this is another. */
plu_status plu_handle_set_stream(plu_handle *handle, void *stream);
/* By the option "threads". */
void plu_handle_set_threads(plu_handle *handle, int threads);

/* The space that can read and write such memory. Opens the GPU if need be. */
PLU_INTERNAL plu_status plu_reach(plu_handle *handle, plu_memory memory, plu_space **space);
/* Whether any handle of the process has, so that CUDA has been started. */
bool plu_has_opened_gpu(void);
/* The memory that the option "device" names, or else that of the data. */
static inline plu_memory plu_chosen_memory(int device, plu_memory data) {
    return device == PLU_DEVICE_AUTO ? data : device == PLU_DEVICE_GPU ? PLU_DEVICE : PLU_HOST;
}
/* The space of that memory. With "auto", work on the host's data that is `large` takes the GPU if it can be opened;
 * if not, the host does it, and `excuse` says why unless it is NULL. */
plu_status plu_choose_device(plu_handle *handle, int device, plu_memory data, bool large, plu_space **space,
                             char excuse[PLU_MESSAGE_MAX]);
const plu_kernels *plu_kernels_in(const plu_space *space, plu_type type);
/* Copies between any two memories. */
plu_status plu_copy_bytes(plu_handle *handle, void *to, plu_memory to_memory, const void *from, plu_memory from_memory,
                          size_t bytes);

/* A result by key. A table ends with a NULL key. */
typedef struct {
    const char *key;
    double value;
} plu_figure;
plu_status plu_find_figure(plu_handle *handle, const plu_figure *figures, const char *key, double *value);
