/* routines.c: finds cuBLAS and cuSOLVER, in the major versions that the build was compiled against. */
#include "gpu/routines.h"

#ifdef PLU_CUDA_LIBRARY_FOLDER
#include <dlfcn.h>
#include <stdio.h>

#define QUOTE(word) #word
#define EXPANDED(word) QUOTE(word)

typedef struct {
    const char *file, *missing;
    void *handle;
} library;

/* The system's search comes first, as it would for a linked library; then the toolkit of the build. */
static plu_status open_library(plu_context *context, library *l) {
    char path[sizeof PLU_CUDA_LIBRARY_FOLDER + 32];
    const int flags = RTLD_LAZY | RTLD_LOCAL | RTLD_NODELETE;
    if ((l->handle = dlopen(l->file, flags))) return PLU_OK;
    char reason[256];
    (void)snprintf(reason, sizeof reason, "%s", dlerror());
    (void)snprintf(path, sizeof path, "%s/%s", PLU_CUDA_LIBRARY_FOLDER, l->file);
    if ((l->handle = dlopen(path, flags))) return PLU_OK;
    return plu_fail(context, PLU_ERR_DEVICE,
                    "%s cannot be loaded (%s): add its folder to LD_LIBRARY_PATH, or set device=cpu", l->file, reason);
}

static void *find(library *l, const char *name) {
    void *address = dlsym(l->handle, name);
    if (!address && !l->missing) l->missing = name;
    return address;
}

static plu_status close_library(plu_context *context, library *l) {
    (void)dlclose(l->handle);
    if (!l->missing) return PLU_OK;
    return plu_fail(context, PLU_ERR_DEVICE,
                    "the %s that was found has no %s: check LD_LIBRARY_PATH, or set device=cpu", l->file, l->missing);
}

#define LIBRARY(name, major) ((library){.file = "lib" name ".so." EXPANDED(major)})
#define FIND(routine) routines->routine = (__typeof__(routines->routine))find(&l, EXPANDED(routine));

plu_status plu_load_cublas(plu_context *context, plu_routines *routines) {
    library l = LIBRARY("cublas", CUBLAS_VER_MAJOR);
    PLU_CHECK(open_library(context, &l));
    PLU_CUBLAS_ROUTINES(FIND)
    return close_library(context, &l);
}

plu_status plu_load_cusolver(plu_context *context, plu_routines *routines) {
    library l = LIBRARY("cusolver", CUSOLVER_VER_MAJOR);
    PLU_CHECK(open_library(context, &l));
    PLU_CUSOLVER_ROUTINES(FIND)
    return close_library(context, &l);
}

#else /* the emulator is linked */
#define TAKE(routine) routines->routine = routine;

plu_status plu_load_cublas(plu_context *context, plu_routines *routines) {
    (void)context;
    PLU_CUBLAS_ROUTINES(TAKE)
    return PLU_OK;
}

plu_status plu_load_cusolver(plu_context *context, plu_routines *routines) {
    (void)context;
    PLU_CUSOLVER_ROUTINES(TAKE)
    return PLU_OK;
}
#endif
