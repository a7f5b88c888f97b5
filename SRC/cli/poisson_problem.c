/* poisson_problem.c: the arrays of a problem, and what its table and its mesh both need to fill them. */
#include "poisson.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

plu_status cli_allocate_poisson(cli_job *job, int64_t n, int d, cli_poisson_problem *p) {
    CLI_CHECK(CLI_NEW(job, &p->coordinates, n * d));
    CLI_CHECK(CLI_NEW(job, &p->normal, n * d));
    CLI_CHECK(CLI_NEW(job, &p->kind, n));
    CLI_CHECK(CLI_NEW(job, &p->alpha, n));
    CLI_CHECK(CLI_NEW(job, &p->beta, n));
    p->points = (plu_points){.count = n, .dimension = d, .coordinates = p->coordinates};
    CLI_CHECK(CLI_NEW(job, &p->source, n));
    for (int64_t k = 0; k < n; k++) {
        p->alpha[k] = 1;
        p->beta[k] = 1;
    }
    return CLI_NEW(job, &p->given, n);
}

void cli_free_poisson(cli_poisson_problem *p) {
    void *arrays[] = {p->coordinates, p->normal, p->kind, p->alpha, p->beta, p->given, p->source, p->exact};
    for (size_t k = 0; k < sizeof arrays / sizeof *arrays; k++) free(arrays[k]);
    plu_table_destroy(p->table);
}

bool cli_is_anchored(const cli_poisson_problem *p) {
    for (int64_t k = 0; k < p->points.count; k++)
        if (p->kind[k] == PLU_DIRICHLET || (p->kind[k] == PLU_ROBIN && p->alpha[k] != 0)) return true;
    return false;
}

const char *cli_place_of(const cli_poisson_problem *p, int64_t row) {
    static char place[CLI_MESSAGE_MAX / 2];
    const double *x = plu_table_points(p->table)->coordinates;
    if (plu_table_line(p->table, row) > 0)
        (void)snprintf(place, sizeof place, "%s:%" PRId64, p->path, plu_table_line(p->table, row));
    else
        (void)snprintf(place, sizeof place, "%s: at (%g, %g, %g)", p->path, x[3 * row], x[3 * row + 1], x[3 * row + 2]);
    return place;
}

plu_status cli_read_kind(cli_job *job, const cli_poisson_problem *p, int64_t row, int32_t *kind) {
    static const char *const words[] = {"interior", "dirichlet", "neumann", "robin"};
    const char *text = plu_table_text(p->table, row, p->column[CLI_KIND]);
    const bool is_number = (*text >= '0' && *text <= '3') || plu_table_line(p->table, row) == 0;
    double number = -1;
    char shown[32];
    if (is_number)
        CLI_CHECK(
            cli_relay(job, plu_table_number(p->table, row, p->column[CLI_KIND], &number), plu_table_message(p->table)));
    for (*kind = PLU_INTERIOR; *kind <= PLU_ROBIN; ++*kind)
        if (is_number ? number == *kind : !*text || strcasecmp(text, words[*kind]) == 0) return PLU_OK;
    (void)snprintf(shown, sizeof shown, "%g", number);
    return cli_fail_at(job, p, row,
                       "\"%.40s\" is no kind of boundary; take interior, dirichlet, neumann or robin, or 0 to 3",
                       *text ? text : shown);
}
