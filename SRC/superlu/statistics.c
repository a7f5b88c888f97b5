/* statistics.c: the record of times and counts. The solver's figures are the same on all ranks, so none are sent. */
#include "memory.h"

#include <time.h>

double SuperLU_timer_(void) {
    struct timespec now = {0};
    (void)clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

void PStatInit(SuperLUStat_t *stat) {
    *stat = (SuperLUStat_t){.utime = calloc(NPHASES, sizeof(double)), .ops = calloc(NPHASES, sizeof(flops_t))};
}

void PStatClear(SuperLUStat_t *stat) {
    *stat = (SuperLUStat_t){.utime = stat->utime, .ops = stat->ops};
    if (stat->utime) memset(stat->utime, 0, NPHASES * sizeof *stat->utime);
    if (stat->ops) memset(stat->ops, 0, NPHASES * sizeof *stat->ops);
}

void PStatFree(SuperLUStat_t *stat) {
    if (!stat) return;
    free(stat->utime);
    free(stat->ops);
    stat->utime = NULL;
    stat->ops = NULL;
}

static void print_phase(const SuperLUStat_t *stat, PhaseType phase, const char *name) {
    double operations = (double)stat->ops[phase] * stat->panellu.ranks;
    if (stat->utime[phase] <= 0) return;
    printf("    %-9s %10.4f s", name, stat->utime[phase]);
    if (operations > 0) printf(", %.3e flops", operations);
    putchar('\n');
}

/* In a grid of zeros every rank seems to be the first, so the driver's word on that counts too. */
void PStatPrint(superlu_dist_options_t *options, SuperLUStat_t *stat, gridinfo_t *grid) {
    if (options->PrintStat == NO || (grid && grid->iam != 0) || stat->panellu.rank != 0) return;
    if (!stat->utime || !stat->ops || stat->panellu.ranks == 0) return;
    printf("PanelLU: %d rank%s, device %s\n", stat->panellu.ranks, stat->panellu.ranks > 1 ? "s" : "",
           *stat->panellu.device ? stat->panellu.device : "none");
    print_phase(stat, EQUIL, "import");
    print_phase(stat, ROWPERM, "matching");
    print_phase(stat, COLPERM, "ordering");
    print_phase(stat, SYMBFAC, "symbolic");
    print_phase(stat, DIST, "schedule");
    print_phase(stat, FACT, "factor");
    print_phase(stat, SOLVE, "solve");
    printf("    %d tiny pivots replaced, %d refinement steps\n", stat->TinyPivots, stat->RefineSteps);
    (void)fflush(stdout);
}
