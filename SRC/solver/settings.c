/* settings.c: the table of the solver's options, which every interface and the manual read. */
#include "solver/settings.h"

#include <string.h>

#define AT(field) offsetof(plu_settings, field)

const plu_option plu_solver_options[] = {
    {"device", PLU_OPTION_WORD, AT(choices.device), "auto|cpu|gpu", 0, 0, "auto",
     "auto, cpu or gpu. auto takes the GPU if there is one and A is on it or is large enough to gain from it"},
    {"device_memory_limit", PLU_OPTION_REAL, AT(choices.device_memory_limit), "auto", 1, 1e18, "auto",
     "bytes of GPU memory, such as 6e9, beyond which factors are kept on the host. auto is what is free"},
    {"threads", PLU_OPTION_INTEGER, AT(threads), "auto", 1, 1024, "auto",
     "host threads, from 1 to 1024. auto is OpenMP's number when the handle was created"},
    {"factorization", PLU_OPTION_WORD, AT(choices.analysis.factorization), "auto|lu|cholesky|ldlt", 0, 0, "auto",
     "auto, lu, cholesky or ldlt. auto finds out whether A is symmetric, and definite. The last two refuse an A that "
     "they do not suit"},
    {"ordering", PLU_OPTION_WORD, AT(choices.analysis.ordering), "auto|metis|dissection|natural", 0, 0, "auto",
     "auto, metis, dissection (PanelLU's parallel nested dissection) or natural"},
    {"matching", PLU_OPTION_WORD, AT(choices.analysis.matching), "auto|on|off", 0, 0, "auto",
     "auto, on or off: permute large entries onto the diagonal. auto does so where the diagonal proves weak"},
    {"pivoting", PLU_OPTION_WORD, AT(choices.analysis.pivoting), "auto|static|symmetric|search", 0, 0, "auto",
     "auto searches for pivots on the host when all else fails, static never, search always. symmetric permutes rows "
     "only with their columns, so that the pivots' signs give the inertia"},
    {"pivot_threshold", PLU_OPTION_REAL, AT(pivot_threshold), NULL, 0, 1, "0.1",
     "from 0 to 1: a diagonal pivot is kept if it reaches this share of the largest candidate"},
    {"precision", PLU_OPTION_WORD, AT(choices.precision), "full|mixed", 0, 0, "full",
     "full or mixed. mixed factors a double matrix in float and refines, and returns to double if that fails"},
    {"structural_check", PLU_OPTION_WORD, AT(choices.analysis.structural_check), "off|on", 0, 0, "on",
     "on refuses a matrix whose pattern of nonzeros makes it singular, off factors it as any other singular one"},
    {"check", PLU_OPTION_WORD, AT(check), "on|report|off", 0, 0, "on",
     "on checks and repairs each solution, report checks it but does not factor again or, as a rule, refine, off "
     "applies the factors once"},
    {"tolerance", PLU_OPTION_REAL, AT(tolerance), "auto", 0, 1, "auto",
     "the backward error to reach, from 0 to 1. auto is 1e-14 in double and 5e-6 in float"},
    {"max_refinement_steps", PLU_OPTION_INTEGER, AT(max_refinement_steps), NULL, 0, 1000, "20",
     "from 0 to 1000: steps of iterative refinement on one set of factors, besides those that reach far smaller "
     "entries of x"},
    {"max_gmres_steps", PLU_OPTION_INTEGER, AT(max_gmres_steps), NULL, 0, 10000, "40",
     "from 0 to 10000: steps of GMRES that follow where refinement stalls"},
    {0},
};

bool plu_same_choices(const plu_choices *a, const plu_choices *b) {
    return memcmp(&a->analysis, &b->analysis, sizeof a->analysis) == 0 && a->device == b->device &&
           a->precision == b->precision && a->device_memory_limit == b->device_memory_limit;
}

const char *plu_option_at(int index, const char **default_value, const char **help) {
    return plu_options_at(plu_solver_options, index, default_value, help);
}
