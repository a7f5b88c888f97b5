/* options.c: the defaults of the options, and what callers can ask or print about them and the machine. */
#include "panellu.h"
#include "parameters.h"

#include <float.h>

/* The variable is for libraries such as hypre, which keep the defaults and give their users no way to change them. */
void set_default_options_dist(superlu_dist_options_t *options) {
    const char *replace = getenv("PANELLU_REPLACE_TINY_PIVOT");
    *options = (superlu_dist_options_t){.Fact = DOFACT,
                                        .Equil = YES,
                                        .DiagInv = YES,
                                        .ColPerm = METIS_AT_PLUS_A,
                                        .Trans = NOTRANS,
                                        .IterRefine = SLU_DOUBLE,
                                        .RowPerm = LargeDiag_MC64,
                                        .ReplaceTinyPivot = replace && strcmp(replace, "1") == 0 ? YES : NO,
                                        .ILU_level = SLU_EMPTY,
                                        .PrintStat = YES,
                                        .num_lookaheads = 10,
                                        .superlu_relax = 30,
                                        .superlu_maxsup = 256,
                                        .superlu_n_gemm = 5000,
                                        .superlu_max_buffer_size = 256000000,
                                        .superlu_num_gpu_streams = 8,
                                        .superlu_acc_offload = 1,
                                        .superlu_rankorder = "Z",
                                        .superlu_lbs = "GD"};
}

int get_acc_offload(superlu_dist_options_t *options) {
    return sp_ienv_dist(PLU_SLU_OFFLOAD, options) && plu_gpu_available();
}

void print_options_dist(superlu_dist_options_t *options) {
    if (options->PrintStat == NO) return;
    printf("PanelLU %s options: Fact %d, Equil %d, RowPerm %d, ColPerm %d, SymPattern %d, Trans %d, IterRefine %d, "
           "ReplaceTinyPivot %d\n",
           plu_version(), options->Fact, options->Equil, options->RowPerm, options->ColPerm, options->SymPattern,
           options->Trans, options->IterRefine, options->ReplaceTinyPivot);
}

void print_sp_ienv_dist(superlu_dist_options_t *options) {
    if (options->PrintStat == NO) return;
    printf("PanelLU parameters: offload " IFMT "; without effect: relax " IFMT ", maxsup " IFMT ", fill " IFMT
           ", n_gemm " IFMT "\n",
           sp_ienv_dist(PLU_SLU_OFFLOAD, options), sp_ienv_dist(PLU_SLU_RELAXATION, options),
           sp_ienv_dist(PLU_SLU_WIDEST, options), sp_ienv_dist(PLU_SLU_FILL, options),
           sp_ienv_dist(PLU_SLU_GEMM, options));
}

int superlu_dist_GetVersionNumber(int *major, int *minor, int *patch) {
    if (major) *major = SUPERLU_DIST_MAJOR_VERSION;
    if (minor) *minor = SUPERLU_DIST_MINOR_VERSION;
    if (patch) *patch = SUPERLU_DIST_PATCH_VERSION;
    return 0;
}

int xerr_dist(char *routine, int *position) {
    (void)fprintf(stderr, "%s: argument %d is invalid\n", routine, *position);
    return 0;
}

static double machine_parameter(const char *name, int digits, int least, int most, double largest) {
    switch (toupper((unsigned char)*name)) {
    case 'E': return ldexp(1, -digits);
    case 'P': return ldexp(2, -digits);
    case 'S':
    case 'U': return ldexp(1, least - 1);
    case 'O': return largest;
    case 'B': return FLT_RADIX;
    case 'N': return digits;
    case 'R': return 1;
    case 'M': return least;
    case 'L': return most;
    default: return 0;
    }
}

double dmach_dist(const char *name) { return machine_parameter(name, DBL_MANT_DIG, DBL_MIN_EXP, DBL_MAX_EXP, DBL_MAX); }

float smach_dist(const char *name) {
    return (float)machine_parameter(name, FLT_MANT_DIG, FLT_MIN_EXP, FLT_MAX_EXP, FLT_MAX);
}
