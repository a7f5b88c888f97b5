/* parameters.c: sp_ienv_dist. It is alone in its file, so that a program's own can replace it in a static link too. */
#include "parameters.h"

static int_t from_environment(const char *name, int otherwise) {
    const char *text = getenv(name);
    char *end = NULL;
    long value = text ? strtol(text, &end, 10) : 0;
    return end != text && value >= 0 && value <= INT_MAX ? (int_t)value : otherwise;
}

int_t sp_ienv_dist(int which, superlu_dist_options_t *options) {
    switch (which) {
    case PLU_SLU_RELAXATION: return from_environment("SUPERLU_RELAX", options->superlu_relax);
    case PLU_SLU_WIDEST: return from_environment("SUPERLU_MAXSUP", options->superlu_maxsup);
    case PLU_SLU_FILL: return from_environment("SUPERLU_FILL", 5);
    case PLU_SLU_GEMM: return from_environment("SUPERLU_N_GEMM", options->superlu_n_gemm);
    case PLU_SLU_BUFFER: return options->superlu_max_buffer_size;
    case PLU_SLU_STREAMS: return options->superlu_num_gpu_streams;
    case PLU_SLU_OFFLOAD: return from_environment("SUPERLU_ACC_OFFLOAD", options->superlu_acc_offload);
    default: return SLU_EMPTY;
    }
}
