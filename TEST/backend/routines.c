/* routines.c: the loading of cuBLAS and cuSOLVER, on systems that have them, hide them or lack them. Needs no GPU. */
#include "gpu/routines.h"
#include "support/check.h"

#include <dlfcn.h>
#include <string.h>

static enum { AS_IT_IS, NOT_ON_THE_PATH, ABSENT, ANOTHER_LIBRARY } machine;

/* The linker sends the library's calls of dlopen here. */
void *real_dlopen(const char *file, int flags) __asm__("__real_dlopen");
void *staged_dlopen(const char *file, int flags) __asm__("__wrap_dlopen");

void *staged_dlopen(const char *file, int flags) {
    if (machine == ABSENT || (machine == NOT_ON_THE_PATH && file[0] != '/')) file = "libpanellu_absent.so";
    return real_dlopen(machine == ANOTHER_LIBRARY ? "libm.so.6" : file, flags);
}

int main(void) {
    plu_context context;
    plu_routines call = {0};
    plu_context_init(&context, NULL);
    PLU_EXPECT(!dlsym(real_dlopen(NULL, RTLD_LAZY), "cublasCreate_v2")); /* it is not linked */

    machine = ABSENT;
    PLU_EXPECT(plu_load_cublas(&context, &call) == PLU_ERR_DEVICE && strstr(context.message, "libcublas.so."));
    PLU_EXPECT(plu_load_cusolver(&context, &call) == PLU_ERR_DEVICE && strstr(context.message, "libcusolver.so."));
    machine = ANOTHER_LIBRARY;
    PLU_EXPECT(plu_load_cublas(&context, &call) == PLU_ERR_DEVICE && strstr(context.message, "no cublasCreate"));
    PLU_EXPECT(plu_load_cusolver(&context, &call) == PLU_ERR_DEVICE && strstr(context.message, "no cusolverDnCreate"));

    for (int on_path = 0; on_path < 2; on_path++) {
        machine = on_path ? AS_IT_IS : NOT_ON_THE_PATH;
        call = (plu_routines){0};
        PLU_REQUIRE(plu_load_cublas(&context, &call) == PLU_OK && plu_load_cusolver(&context, &call) == PLU_OK);
        PLU_EXPECT(call.cublasZgemm && call.cusolverDnZgetrf);
        PLU_EXPECT(strcmp(call.cublasGetStatusString(CUBLAS_STATUS_SUCCESS), "success") == 0);
    }
    return plu_test_finish();
}
