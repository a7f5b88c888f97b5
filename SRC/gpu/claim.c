/* claim.c: gives the ranks on one machine its GPUs in turn, unless the caller has chosen one. */
#include "gpu/gpu.h"

#include <cuda_runtime_api.h>
#include <dlfcn.h>
#include <string.h>

/* The runtime cannot tell a caller who chose device 0 from one who chose none, but only the first has a context.
 * The driver is looked up at run time, so that the library loads on machines without one. */
static bool thread_has_context(void) {
    void *driver = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD), *context = NULL;
    void *symbol = driver ? dlsym(driver, "cuCtxGetCurrent") : NULL;
    int (*get_current)(void **) = NULL;
    memcpy(&get_current, &symbol, sizeof symbol);
    if (get_current) (void)get_current(&context);
    if (driver) (void)dlclose(driver);
    return context != NULL;
}

void plu_gpu_claim(int neighbour) {
    int count = 0;
    if (neighbour == 0 || thread_has_context()) return;
    if (cudaGetDeviceCount(&count) != cudaSuccess || (count > 1 && cudaSetDevice(neighbour % count) != cudaSuccess))
        (void)cudaGetLastError(); /* opening the space will say what is wrong */
}
