/* poisson_table.c: reads a problem from a file: its points, and the conditions that are columns of a table. */
#include "poisson.h"

#include <stdlib.h>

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
} problem_reader;

#define fail_at(r, row, ...) cli_fail_at((r)->job, (r)->problem, (row), __VA_ARGS__)

static void find_roles(cli_poisson_problem *p) {
    for (int role = 0; role < CLI_ROLES; role++) {
        p->column[role] = -1;
        for (int k = 0; k < 3 && p->column[role] < 0; k++)
            p->column[role] = plu_table_find(p->table, ROLE_NAMES[role][k]);
    }
}

static plu_status check_roles(const problem_reader *r) {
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

/* A plane problem often comes with a column of equal z, or with the rounding errors of a quarter turn in it. */
static int find_axes(const plu_points *points, int axis[3]) {
    const double *x = points->coordinates;
    double reach[3] = {0};
    int d = 0;
    for (int64_t k = 0; k < points->count; k++)
        for (int a = 0; a < points->dimension; a++)
            reach[a] = fmax(reach[a], fabs(x[k * points->dimension + a] - x[a]));
    for (int a = 0; a < points->dimension; a++)
        if (reach[a] > 1e-13 * fmax(reach[0], fmax(reach[1], reach[2]))) axis[d++] = a;
    return d;
}

static plu_status read_number(const problem_reader *r, int64_t row, int role, double *value) {
    plu_table *table = r->problem->table;
    if (r->problem->column[role] < 0) return fail_at(r, row, "this point needs a column \"%s\"", ROLE_NAMES[role][0]);
    return cli_relay(r->job, plu_table_number(table, row, r->problem->column[role], value), plu_table_message(table));
}

static plu_status read_normal(const problem_reader *r, int64_t row) {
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

static plu_status read_row(const problem_reader *r, int64_t row) {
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
static plu_status read_conditions(const problem_reader *r) {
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
    if (!complete || (differs && !varies)) {
        free(p->source);
        p->source = NULL;
    }
}

plu_status cli_read_poisson(cli_job *job, cli_poisson_problem *p) {
    const problem_reader r = {.job = job, .problem = p};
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
    CLI_CHECK(cli_allocate_poisson(job, n, d, p));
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
