/* poisson_mesh.c: the conditions of a problem on a mesh, from flags that name its groups or else from its fields.
 * A Dirichlet condition wins where conditions meet. The others are blended, and the boundary that has none is
 * insulated. */
#include "poisson.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A number, or a field. */
typedef struct {
    int column; /* -1 for the number */
    double number;
} quantity;

/* alpha u + beta du/dn = value */
typedef struct {
    plu_boundary_kind kind;
    char group[600];
    quantity alpha, beta, value;
} condition;

typedef struct {
    cli_job *job;
    cli_poisson_problem *p;
    int64_t n;
    condition *fluxes, *fixed; /* the fluxes end with the condition on the rest of the boundary, of any kind */
    int flux_count, fixed_count;
    const char **groups;
    double *normal, *share;
    uint8_t *member;
} posing;

static const char *const FLAGS[] = {[PLU_DIRICHLET] = "dirichlet", [PLU_NEUMANN] = "neumann", [PLU_ROBIN] = "robin"};

static plu_status from_table(const posing *m, plu_status status) {
    return cli_relay(m->job, status, plu_table_message(m->p->table));
}

static plu_status value_at(const posing *m, quantity q, int64_t row, double *value) {
    *value = q.number;
    return q.column < 0 ? PLU_OK : from_table(m, plu_table_number(m->p->table, row, q.column, value));
}

/* ---- Flags ---- */

static bool has_conditions(const cli_job *job) {
    return cli_value(job, "dirichlet") || cli_value(job, "neumann") || cli_value(job, "robin");
}

bool cli_has_mesh_flags(const cli_job *job) { return has_conditions(job) || cli_value(job, "source"); }

static plu_status parse_quantity(const posing *m, const char *text, size_t length, quantity *q) {
    char word[600], *end = NULL;
    (void)snprintf(word, sizeof word, "%.*s", (int)length, text);
    *q = (quantity){-1, strtod(word, &end)};
    if (*word && !*end && isfinite(q->number)) return PLU_OK;
    q->column = plu_table_find(m->p->table, word);
    if (q->column >= 0) return PLU_OK;
    return cli_fail(m->job, PLU_ERR_ARG, "'%.60s' is neither a number nor a point field of %s", word, m->p->path);
}

static plu_status parse_condition(const posing *m, plu_boundary_kind kind, const char *text, condition *c) {
    const char *sign = strrchr(text, '='), *values = sign ? sign + 1 : text;
    *c = (condition){kind, .alpha = {-1, 0}, .beta = {-1, 1}};
    (void)snprintf(c->group, sizeof c->group, "%.*s", sign ? (int)(sign - text) : 0, text);
    for (int k = 0; k < 2 && kind == PLU_ROBIN; k++) {
        size_t length = strcspn(values, ",");
        if (!values[length])
            return cli_fail(m->job, PLU_ERR_ARG, "--robin takes [GROUP=]ALPHA,BETA,VALUE, not '%.60s'", text);
        CLI_CHECK(parse_quantity(m, values, length, k == 0 ? &c->alpha : &c->beta));
        values += length + 1;
    }
    return parse_quantity(m, values, strlen(values), &c->value);
}

static plu_status parse_conditions(posing *m) {
    condition rest = {PLU_NEUMANN, "", {-1, 0}, {-1, 1}, {-1, 0}}, next;
    CLI_CHECK(CLI_NEW(m->job, &m->fluxes, m->job->count + 1));
    CLI_CHECK(CLI_NEW(m->job, &m->fixed, m->job->count));
    CLI_CHECK(CLI_NEW(m->job, &m->groups, m->job->count));
    for (const cli_argument *given = m->job->arguments; given < m->job->arguments + m->job->count; given++)
        for (plu_boundary_kind kind = PLU_DIRICHLET; kind <= PLU_ROBIN && given->flag; kind++) {
            if (strcmp(given->flag->name, FLAGS[kind]) != 0) continue;
            CLI_CHECK(parse_condition(m, kind, given->text, &next));
            *(!*next.group            ? &rest
              : kind == PLU_DIRICHLET ? &m->fixed[m->fixed_count++]
                                      : &m->fluxes[m->flux_count++]) = next;
        }
    for (int k = 0; k < m->flux_count; k++) m->groups[k] = m->fluxes[k].group;
    m->fluxes[m->flux_count] = rest;
    return PLU_OK;
}

/* ---- Points ---- */

static plu_status fix(const posing *m, const condition *c, int64_t row) {
    m->p->kind[row] = PLU_DIRICHLET;
    return value_at(m, c->value, row, &m->p->given[row]);
}

/* Adds a share of du/dn + (alpha / beta) u = value / beta. */
static plu_status add_flux(const posing *m, const condition *c, int64_t row, double share) {
    cli_poisson_problem *p = m->p;
    double alpha = 0, beta = 0, value = 0;
    CLI_CHECK(value_at(m, c->alpha, row, &alpha));
    CLI_CHECK(value_at(m, c->beta, row, &beta));
    CLI_CHECK(value_at(m, c->value, row, &value));
    if (beta == 0) return cli_fail_at(m->job, p, row, "%s", "beta is 0; give a Dirichlet condition instead");
    if (p->kind[row] == PLU_INTERIOR) {
        p->kind[row] = PLU_NEUMANN;
        p->alpha[row] = 0;
    }
    if (alpha != 0) p->kind[row] = PLU_ROBIN;
    p->alpha[row] += share * alpha / beta;
    p->given[row] += share * value / beta;
    return PLU_OK;
}

static plu_status apply_flags(const posing *m) {
    for (int k = 0; k < m->fixed_count; k++) {
        CLI_CHECK(from_table(m, plu_table_group_points(m->p->table, m->fixed[k].group, m->member)));
        for (int64_t row = 0; row < m->n; row++)
            if (m->member[row]) CLI_CHECK(fix(m, &m->fixed[k], row));
    }
    for (int k = m->flux_count; k >= 0; k--)
        for (int64_t row = 0; row < m->n; row++) {
            const condition *c = &m->fluxes[k];
            if (m->share[k * m->n + row] == 0 || m->p->kind[row] == PLU_DIRICHLET) continue;
            CLI_CHECK(c->kind == PLU_DIRICHLET ? fix(m, c, row) : add_flux(m, c, row, m->share[k * m->n + row]));
        }
    return PLU_OK;
}

/* Normals that the file gives come with their own fluxes, which need no share. */
static plu_status apply_fields(const posing *m) {
    const cli_poisson_problem *p = m->p;
    const int *column = p->column;
    for (int64_t row = 0; row < m->n; row++) {
        int32_t kind = PLU_INTERIOR;
        double share = m->share[row];
        CLI_CHECK(cli_read_kind(m->job, p, row, &kind));
        const condition c = {.alpha = {kind == PLU_ROBIN ? column[CLI_ALPHA] : -1, kind == PLU_ROBIN},
                             .beta = {kind == PLU_ROBIN ? column[CLI_BETA] : -1, 1},
                             .value = {kind == PLU_INTERIOR ? -1 : column[CLI_VALUE], 0}};
        for (int a = 0; a < p->points.dimension && kind >= PLU_NEUMANN && column[CLI_NORMAL + p->axis[a]] >= 0; a++) {
            CLI_CHECK(
                value_at(m, (quantity){column[CLI_NORMAL + p->axis[a]], 0}, row, &m->normal[p->axis[a] * m->n + row]));
            share = 1;
        }
        if (kind >= PLU_NEUMANN && share == 0)
            return cli_fail_at(m->job, p, row, "%s", "a flux is given, and the point is not on the boundary");
        if (kind == PLU_DIRICHLET || share > 0)
            CLI_CHECK(kind == PLU_DIRICHLET ? fix(m, &c, row) : add_flux(m, &c, row, share));
    }
    return PLU_OK;
}

static plu_status finish_point(const posing *m, quantity source, int64_t row) {
    cli_poisson_problem *p = m->p;
    double length = 0;
    if (p->kind[row] != PLU_DIRICHLET) CLI_CHECK(value_at(m, source, row, &p->source[row]));
    if (p->kind[row] == PLU_INTERIOR) p->given[row] = p->source[row];
    if (p->kind[row] < PLU_NEUMANN) return PLU_OK;
    for (int a = 0; a < p->points.dimension; a++) length = hypot(length, m->normal[p->axis[a] * m->n + row]);
    if (length == 0) return cli_fail_at(m->job, p, row, "%s", "the boundary has no normal here, which a flux needs");
    for (int a = 0; a < p->points.dimension; a++)
        p->normal[a * m->n + row] = m->normal[p->axis[a] * m->n + row] / length;
    return PLU_OK;
}

static plu_status ask_for_conditions(const posing *m) {
    char names[CLI_MESSAGE_MAX / 2] = "";
    const char *name = NULL;
    for (int g = 0; (name = plu_table_group(m->p->table, g)); g++)
        (void)snprintf(names + strlen(names), sizeof names - strlen(names), "%s%s", g > 0 ? ", " : "", name);
    return cli_fail(m->job, PLU_ERR_ARG,
                    "%s: give conditions such as --dirichlet %s0, or the point fields boundary and value; %s%s",
                    m->p->path, *names ? "GROUP=" : "", *names ? "the groups are " : "there are no groups", names);
}

static plu_status pose(posing *m) {
    cli_poisson_problem *p = m->p;
    const char *given = cli_value(m->job, "source");
    quantity source = {p->column[CLI_SOURCE], 0};
    if (!has_conditions(m->job) && (p->column[CLI_KIND] < 0 || p->column[CLI_VALUE] < 0)) return ask_for_conditions(m);
    if (given) CLI_CHECK(parse_quantity(m, given, strlen(given), &source));
    CLI_CHECK(parse_conditions(m));
    CLI_CHECK(CLI_NEW(m->job, &m->member, m->n));
    CLI_CHECK(CLI_NEW(m->job, &m->normal, 3 * m->n));
    CLI_CHECK(CLI_NEW(m->job, &m->share, (m->flux_count + 1) * m->n));
    CLI_CHECK(from_table(m, plu_table_boundary(p->table, m->flux_count, m->groups, m->normal, m->share)));
    CLI_CHECK(has_conditions(m->job) ? apply_flags(m) : apply_fields(m));
    for (int64_t row = 0; row < m->n; row++) CLI_CHECK(finish_point(m, source, row));
    p->elements = plu_table_elements(p->table)->points;
    return PLU_OK;
}

plu_status cli_pose_on_mesh(cli_job *job, cli_poisson_problem *problem) {
    posing m = {job, problem, .n = problem->points.count};
    plu_status status = pose(&m);
    void *arrays[] = {m.fluxes, m.fixed, (void *)m.groups, m.normal, m.share, m.member};
    for (size_t k = 0; k < sizeof arrays / sizeof *arrays; k++) free(arrays[k]);
    return status;
}
