/* poisson_problem.c: poses the test problem on a jittered lattice, or reads the user's own from a table. */
#include "poisson.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static plu_status allocate(cli_job *job, int64_t n, int d, cli_poisson_problem *p) {
    CLI_CHECK(CLI_NEW(job, &p->coordinates, n * d));
    CLI_CHECK(CLI_NEW(job, &p->normal, n * d));
    CLI_CHECK(CLI_NEW(job, &p->kind, n));
    CLI_CHECK(CLI_NEW(job, &p->alpha, n));
    CLI_CHECK(CLI_NEW(job, &p->beta, n));
    p->points = (plu_points){.count = n, .dimension = d, .coordinates = p->coordinates};
    CLI_CHECK(CLI_NEW(job, &p->source, n));
    for (int64_t k = 0; k < n; k++) p->alpha[k] = p->beta[k] = 1;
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

/* ---- A jittered lattice in the unit box ---- */

static double radical_inverse(int64_t k, int base) {
    double value = 0, scale = 1;
    for (; k > 0; k /= base) scale /= base, value += scale * (double)(k % base);
    return value;
}

static void pose_lattice_point(cli_poisson_problem *p, int64_t k, int64_t n, plu_boundary_kind sides) {
    static const int bases[] = {2, 3, 5};
    int d = p->points.dimension;
    int64_t index[3] = {k % n, k / n % n, k / n / n};
    for (int a = 0; a < d && a < 3; a++)
        if (index[a] == 0 || index[a] == n - 1) p->kind[k] = a == 0 ? (int32_t)sides : PLU_DIRICHLET;
    for (int a = 0; a < d && a < 3; a++) {
        double jitter = p->kind[k] == PLU_INTERIOR ? 0.2 * (2 * radical_inverse(k + 1, bases[a]) - 1) : 0;
        p->coordinates[k * d + a] = ((double)index[a] + jitter) / (double)(n - 1);
    }
    /* u = sin(2x + 1) cos(3y) exp(z) */
    double x[3] = {0};
    memcpy(x, p->coordinates + k * d, (size_t)d * sizeof *x);
    double across = cos(3 * x[1]) * exp(x[2]), u = p->exact[k] = sin(2 * x[0] + 1) * across;
    p->normal[k] = index[0] == 0 ? -1 : 1, p->source[k] = (d == 1 ? 4 : d == 2 ? 13 : 12) * u;
    double flux = p->normal[k] * 2 * cos(2 * x[0] + 1) * across;
    p->given[k] = (const double[]){p->source[k], u, flux, u + flux}[p->kind[k]];
}

static plu_status pose_lattice(cli_job *job, cli_poisson_problem *p) {
    const char *boundary = cli_value(job, "boundary") ? cli_value(job, "boundary") : "dirichlet";
    plu_boundary_kind sides = !strcmp(boundary, "mixed")   ? PLU_NEUMANN
                              : !strcmp(boundary, "robin") ? PLU_ROBIN
                                                           : PLU_DIRICHLET;
    double n = 0, d = 2;
    if (sides == PLU_DIRICHLET && strcmp(boundary, "dirichlet") != 0)
        return cli_fail(job, PLU_ERR_ARG, "--boundary takes dirichlet, mixed or robin, not '%.60s'", boundary);
    CLI_CHECK(cli_number_flag(job, "dim", 1, 3, true, &d));
    CLI_CHECK(cli_number_flag(job, "lattice", 3, floor(pow(1e9 + 1, 1 / d)), true, &n));
    if (d == 1 && sides == PLU_NEUMANN)
        return cli_fail(job, PLU_ERR_ARG,
                        "in one dimension a mixed boundary has no Dirichlet point; take dirichlet or robin");
    CLI_CHECK(allocate(job, (int64_t)pow(n, d), (int)d, p));
    CLI_CHECK(CLI_NEW(job, &p->exact, p->points.count));
    for (int64_t k = 0; k < p->points.count; k++) pose_lattice_point(p, k, (int64_t)n, sides);
    p->spacing = 1 / (n - 1);
    return PLU_OK;
}

/* ---- A table ---- */

static const char *const ROLE_NAMES[CLI_ROLES][3] = {{"f", "source", "rhs"},
                                                     {"boundary", "kind", "bc"},
                                                     {"value", "g"},
                                                     {"nx", "normal_x"},
                                                     {"ny", "normal_y"},
                                                     {"nz", "normal_z"},
                                                     {"alpha"},
                                                     {"beta"},
                                                     {"exact"}};

typedef struct {
    cli_job *job;
    cli_poisson_problem *problem;
} reader;

const char *cli_place_of(const cli_poisson_problem *p, int64_t row) {
    static char place[CLI_MESSAGE_MAX / 2];
    const double *x = plu_table_points(p->table)->coordinates;
    if (plu_table_line(p->table, row) > 0)
        (void)snprintf(place, sizeof place, "%s:%" PRId64, p->path, plu_table_line(p->table, row));
    else
        (void)snprintf(place, sizeof place, "%s: at (%g, %g, %g)", p->path, x[3 * row], x[3 * row + 1], x[3 * row + 2]);
    return place;
}

#define fail_at(r, row, ...) cli_fail_at((r)->job, (r)->problem, (row), __VA_ARGS__)

static void find_roles(cli_poisson_problem *p) {
    for (int role = 0; role < CLI_ROLES; role++) {
        p->column[role] = -1;
        for (int k = 0; k < 3 && p->column[role] < 0; k++)
            p->column[role] = plu_table_find(p->table, ROLE_NAMES[role][k]);
    }
}

static plu_status check_roles(const reader *r) {
    const plu_table *table = r->problem->table;
    for (int role = 0; role <= CLI_VALUE; role++) {
        if (r->problem->column[role] < 0)
            return cli_fail(
                r->job, PLU_ERR_FILE,
                "%s: there is no column \"%s\"; a problem needs f, boundary and value beside the coordinates",
                r->problem->path, ROLE_NAMES[role][0]);
    }
    for (int column = 0; plu_table_name(table, column); column++) {
        bool used = cli_is_coordinate(table, column) || !*plu_table_name(table, column);
        for (int role = 0; role < CLI_ROLES; role++) used |= r->problem->column[role] == column;
        if (!used)
            cli_warn(r->job, "warning: %s: column \"%.60s\" is not used", r->problem->path,
                     plu_table_name(table, column));
    }
    return PLU_OK;
}

/* A plane problem often comes with a column of equal z. */
static int find_axes(const plu_points *points, int axis[3]) {
    const double *x = points->coordinates;
    int d = 0;
    for (int a = 0; a < points->dimension; a++) {
        int64_t k = 0;
        while (k < points->count && x[k * points->dimension + a] == x[a]) k++;
        if (k < points->count) axis[d++] = a;
    }
    return d;
}

static plu_status read_number(const reader *r, int64_t row, int role, double *value) {
    plu_table *table = r->problem->table;
    if (r->problem->column[role] < 0) return fail_at(r, row, "this point needs a column \"%s\"", ROLE_NAMES[role][0]);
    return cli_relay(r->job, plu_table_number(table, row, r->problem->column[role], value), plu_table_message(table));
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

static plu_status read_normal(const reader *r, int64_t row) {
    const cli_poisson_problem *p = r->problem;
    double length = 0;
    for (int a = 0; a < p->points.dimension; a++) {
        CLI_CHECK(read_number(r, row, CLI_NORMAL + p->axis[a], &p->normal[a * p->points.count + row]));
        length = hypot(length, p->normal[a * p->points.count + row]);
    }
    if (length == 0) return fail_at(r, row, "%s", "a Neumann or Robin point needs a normal that is not zero");
    for (int a = 0; a < p->points.dimension; a++) p->normal[a * p->points.count + row] /= length;
    return PLU_OK;
}

static plu_status read_row(const reader *r, int64_t row) {
    cli_poisson_problem *p = r->problem;
    CLI_CHECK(cli_read_kind(r->job, p, row, &p->kind[row]));
    CLI_CHECK(read_number(r, row, p->kind[row] == PLU_INTERIOR ? CLI_SOURCE : CLI_VALUE, &p->given[row]));
    if (p->kind[row] >= PLU_NEUMANN) CLI_CHECK(read_normal(r, row));
    if (p->kind[row] == PLU_ROBIN && r->problem->column[CLI_ALPHA] >= 0)
        CLI_CHECK(read_number(r, row, CLI_ALPHA, &p->alpha[row]));
    if (p->kind[row] == PLU_ROBIN && r->problem->column[CLI_BETA] >= 0)
        CLI_CHECK(read_number(r, row, CLI_BETA, &p->beta[row]));
    return PLU_OK;
}

/* Gmsh saves only the elements of physical groups, if there are any. */
static plu_status read_conditions(const reader *r) {
    cli_poisson_problem *p = r->problem;
    const int cells = plu_table_elements(p->table)->dimension, d = p->points.dimension;
    if (cells == d) return cli_pose_on_mesh(r->job, p);
    if (cells > 0 && (p->column[CLI_KIND] < 0 || cli_has_mesh_flags(r->job)))
        return cli_fail(r->job, PLU_ERR_FILE,
                        "%s: the cells have dimension %d, and the points vary along %d axes; in Gmsh, mesh with -%d "
                        "and give the domain a physical group",
                        p->path, cells, d, d);
    if (cli_has_mesh_flags(r->job)) { /* the table knows why it has no boundary */
        plu_status status = plu_table_boundary(p->table, 0, NULL, NULL, NULL);
        return cli_fail(r->job, status, "%s; without cells, the conditions have to be columns or point fields",
                        plu_table_message(p->table));
    }
    CLI_CHECK(check_roles(r));
    for (int64_t row = 0; row < p->points.count; row++) CLI_CHECK(read_row(r, row));
    return PLU_OK;
}

/* At a flux point f is optional. One number at all of them, which is not that of the interior, only fills the cells. */
static void read_source(cli_poisson_problem *p) {
    bool complete = true, varies = false, differs = false;
    const double *first = NULL;
    for (int64_t row = 0; row < p->points.count && complete; row++) {
        if (p->kind[row] < PLU_NEUMANN) continue;
        complete = plu_table_number(p->table, row, p->column[CLI_SOURCE], &p->source[row]) == PLU_OK;
        first = first ? first : &p->source[row];
        varies |= p->source[row] != *first;
    }
    for (int64_t row = 0; row < p->points.count && first; row++)
        differs |= p->kind[row] == PLU_INTERIOR && p->given[row] != *first;
    if (!complete || (differs && !varies)) free(p->source), p->source = NULL;
}

static plu_status read_problem(cli_job *job, cli_poisson_problem *p) {
    const reader r = {.job = job, .problem = p};
    bool bounded = false;
    CLI_CHECK(cli_read_table(job, p->path, &p->table));
    const plu_points *all = plu_table_points(p->table);
    if (plu_table_elements(p->table)->dimension == find_axes(all, p->axis))
        CLI_CHECK(cli_relay(job, plu_table_prune(p->table), plu_table_message(p->table)));
    find_roles(p);
    cli_compare_units(job, p->table, NULL);
    const int64_t n = all->count;
    const int d = find_axes(all, p->axis);
    if (d == 0) return cli_fail(job, PLU_ERR_FILE, "%s: there are fewer than two different points", p->path);
    CLI_CHECK(allocate(job, n, d, p));
    for (int64_t k = 0; k < n * d; k++)
        p->coordinates[k] = ((const double *)all->coordinates)[k / d * all->dimension + p->axis[k % d]];
    CLI_CHECK(read_conditions(&r));
    if (p->column[CLI_EXACT] >= 0) CLI_CHECK(CLI_NEW(job, &p->exact, n));
    for (int64_t row = 0; row < n; row++) {
        if (p->exact) CLI_CHECK(read_number(&r, row, CLI_EXACT, &p->exact[row]));
        bounded |= p->kind[row] != PLU_INTERIOR;
    }
    read_source(p);
    if (!bounded)
        return cli_fail(
            job, PLU_SINGULAR,
            "%s: every point is interior, so the problem has no unique solution; mark the boundary's points", p->path);
    return PLU_OK;
}

plu_status cli_pose_poisson(cli_job *job, cli_poisson_problem *problem) {
    bool lattice = cli_value(job, "lattice");
    *problem = (cli_poisson_problem){.path = cli_operand(job, 0)};
    if (lattice == (problem->path != NULL))
        return cli_fail(job, PLU_ERR_ARG, "poisson needs either a table of points or --lattice N");
    if (lattice && cli_has_mesh_flags(job))
        return cli_fail(job, PLU_ERR_ARG, "--dirichlet, --neumann, --robin and --source go with a mesh");
    if (lattice) return pose_lattice(job, problem);
    if (cli_value(job, "dim") || cli_value(job, "boundary"))
        return cli_fail(job, PLU_ERR_ARG, "--dim and --boundary go with --lattice; a table has its own");
    return read_problem(job, problem);
}
