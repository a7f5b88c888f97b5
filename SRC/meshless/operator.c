/* operator.c: the operator's handle, and its definition: terms and boundaries become summands. */
#include "meshless/operator.h"

#include <strings.h>

#define FIELD(name) offsetof(plu_operator_settings, name)
static const plu_option options[] = {
    {"method", PLU_OPTION_WORD, FIELD(method), "dcpse|rbffd|auto", 0, 0, "auto",
     "how the weights are found; auto is RBF-FD on stencils of its own for an operator with a boundary"},
    {"order", PLU_OPTION_INTEGER, FIELD(order), "auto", 1, PLU_MOST_ORDER, "auto",
     "DC-PSE's order of accuracy; RBF-FD's polynomial degree for derivatives up to the second"},
    {"neighbors", PLU_OPTION_INTEGER, FIELD(neighbors), "auto", 1, PLU_MOST_GROWN, "auto",
     "the points in a stencil that the operator finds itself"},
    {"ghost_points", PLU_OPTION_WORD, FIELD(no_ghosts), "on|off", 0, 0, "on",
     "whether RBF-FD's system has an unknown outside each Neumann or Robin point"},
    {"upwind", PLU_OPTION_WORD, FIELD(no_upwind), "on|off", 0, 0, "on",
     "whether method=auto takes advection upwind where the cell Peclet number is above 1"},
    {"error_tolerance", PLU_OPTION_REAL, FIELD(tolerance), "off", 0, 1e300, "0.1",
     "the estimated discretization error, as a share of the largest |u|, above which a solve is inaccurate"},
    {"form", PLU_OPTION_WORD, FIELD(classic), "difference|classic", 0, 0, "difference",
     "classic DC-PSE adds f_p to f_q in odd derivatives; it is unfit for Neumann rows"},
    {"width", PLU_OPTION_REAL, FIELD(width), NULL, 0.05, 100, "1",
     "the width of DC-PSE's window over the mean 1-norm of the offsets"},
    {"dirichlet", PLU_OPTION_WORD, FIELD(identity_rows), "eliminate|identity", 0, 0, "eliminate",
     "whether the columns of Dirichlet unknowns move to the right side, or only their rows are replaced"},
    {0}};

plu_status plu_operator_on(plu_cloud *cloud, plu_support *support, plu_operator **op) {
    PLU_CHECK(PLU_NEW(&cloud->exec.handle.context, op, 1));
    **op = (plu_operator){
        .cloud = cloud, .support = support, .arena = {.exec = &cloud->exec}, .estimate = NAN, .worst_point = -1};
    plu_options_reset(options, &(*op)->settings);
    cloud->holders++;
    support->holders++;
    return PLU_OK;
}

plu_status plu_operator_create(plu_cloud *cloud, plu_operator **op) {
    if (op) *op = NULL;
    if (!cloud) return PLU_ERR_ARG;
    plu_executor *exec = plu_cloud_begin(cloud);
    if (!op) return plu_refuse(exec, "the place for the operator is NULL");
    if (!cloud->version) return plu_refuse(exec, "the cloud has no points yet");
    if (!cloud->support) {
        plu_support *none = NULL;
        PLU_CHECK(plu_support_create(cloud, &none));
        none->origin = PLU_UNLISTED;
        plu_status status = plu_operator_on(cloud, none, op);
        plu_support_release(none);
        return status;
    }
    if (cloud->support->search.half)
        return plu_refuse(exec, "an operator needs full lists, and the last search made half ones");
    return plu_operator_on(cloud, cloud->support, op);
}

void plu_operator_destroy(plu_operator *op) {
    if (!op) return;
    plu_cloud *cloud = op->cloud;
    plu_arena_free(&op->arena);
    plu_support_release(op->support);
    plu_free(&cloud->exec.handle.context, op);
    plu_cloud_destroy(cloud);
}

const char *plu_operator_message(const plu_operator *op) {
    return op ? plu_cloud_message(op->cloud) : "there is no operator";
}

const char *plu_operator_option_at(int index, const char **default_value, const char **help) {
    return plu_options_at(options, index, default_value, help);
}

plu_status plu_operator_set(plu_operator *op, const char *option, const char *value) {
    if (!op) return PLU_ERR_ARG;
    PLU_CHECK(plu_options_set(&plu_cloud_begin(op->cloud)->handle.context, options, &op->settings, option, value));
    if (strcasecmp(option, "error_tolerance") != 0) op->version = 0;
    return PLU_OK;
}

plu_status plu_operator_get(plu_operator *op, const char *key, double *value) {
    if (!op) return PLU_ERR_ARG;
    bool built = op->version == op->cloud->version, assembled = built && op->assembled;
    const plu_figure figures[] = {{"built", built},
                                  {"rows", (double)plu_rows_now(op)},
                                  {"inputs", built ? op->set.inputs : 0},
                                  {"outputs", built ? op->set.outputs : 0},
                                  {"pairs", built ? (double)op->set.pairs : 0},
                                  {"equations", assembled ? (double)op->pattern.rows : 0},
                                  {"nnz", assembled ? (double)op->pattern.pairs : 0},
                                  {"by_rbffd", built && op->plan.method == PLU_RBFFD},
                                  {"order", built ? op->plan.order : 0},
                                  {"most_neighbors", built ? (double)op->lists->longest : 0},
                                  {"ghost_points", assembled ? (double)op->closure.ghosts : 0},
                                  {"repaired", built && op->effort > 0},
                                  {"error_estimate", op->estimate},
                                  {"worst_point", (double)op->worst_point},
                                  {NULL, 0}};
    return plu_find_figure(&plu_executor_of(op)->handle, figures, key, value);
}

void plu_operator_clear(plu_operator *op) {
    if (!op) return;
    op->dimension = 0;
    op->summand_count = 0;
    op->coefficient_count = 0;
    op->kind_count = 0;
    op->means = 0;
    op->fluxes = 0;
    op->surface_column = 0;
    op->version = 0;
    op->fault_rows = 0;
    op->source_columns = 0;
    memset(op->boundary_column, 0, sizeof op->boundary_column);
}

plu_status plu_operator_begin_change(plu_operator *op, int summands, int columns) {
    plu_executor *exec = plu_cloud_begin(op->cloud);
    int dimension = op->cloud->grid.points.dimension;
    if (op->summand_count + op->surface_column == 0) {
        op->dimension = dimension;
        op->rows = plu_rows_now(op);
    }
    if (op->coefficient_count + op->kind_count == 0) op->rows = plu_rows_now(op);
    if (op->dimension != dimension || op->rows != plu_rows_now(op))
        return plu_refuse(
            exec,
            "the number or dimension of the points has changed; call plu_operator_clear and define the operator anew");
    PLU_CHECK(plu_arena_reserve(&op->arena, PLU_HOST, &op->summands, op->summand_count + summands, op->summand_count,
                                sizeof *op->summands));
    return plu_arena_reserve(&op->arena, PLU_DEVICE, &op->coefficients, (op->coefficient_count + columns) * op->rows,
                             op->coefficient_count * op->rows, sizeof *op->coefficients);
}

/* Appends `model`, differentiated along up to two more axes; -1 is none. */
static void append(plu_operator *op, plu_summand model, int output, int input, int a, int b) {
    model.output += output;
    model.input += input;
    if (a >= 0) {
        model.derivative[a]++;
        model.order++;
    }
    if (b >= 0) {
        model.derivative[b]++;
        model.order++;
    }
    op->summands[op->summand_count++] = model;
    op->version = 0;
}

static void append_curl(plu_operator *op, plu_summand model) {
    plu_summand negated = model;
    negated.factor = -model.factor;
    for (int axis = op->dimension == 2 ? 2 : 0, output = 0; axis < 3; axis++, output++) {
        int a = (axis + 1) % 3, b = (axis + 2) % 3;
        append(op, model, output, b, a, -1);
        append(op, negated, output, a, b, -1);
    }
}

static void append_term(plu_operator *op, plu_term_kind kind, plu_summand model) {
    if (kind == PLU_DERIVATIVE) append(op, model, 0, 0, -1, -1);
    if (kind == PLU_CURL) append_curl(op, model);
    for (int a = 0, output = 0; a < op->dimension; a++) {
        if (kind == PLU_LAPLACIAN) append(op, model, 0, 0, a, a);
        if (kind == PLU_GRADIENT) append(op, model, a, 0, a, -1);
        if (kind == PLU_DIVERGENCE) append(op, model, 0, a, a, -1);
        if (kind == PLU_ADVECTION) {
            append(op, model, 0, 0, a, -1);
            model.coefficient[0]++;
        }
        for (int b = a; kind == PLU_HESSIAN && b < op->dimension; b++) append(op, model, output++, 0, a, b);
    }
}

static plu_status check_component(plu_executor *exec, int first, int count) {
    if (first >= 0 && first <= PLU_MAX_COMPONENTS - count) return PLU_OK;
    return plu_refuse(exec, "%d components from number %d on do not fit among the %d that an operator can have", count,
                      first, PLU_MAX_COMPONENTS);
}

static plu_status check_term(plu_executor *exec, int d, double factor, const plu_term *term) {
    int curl = d == 2 ? 1 : 3, order = 0;
    const int outputs[] = {1, 1, d, 1, curl, 1, d * (d + 1) / 2}, inputs[] = {1, 1, 1, d, d, 1, 1};
    if ((unsigned)term->kind > PLU_HESSIAN) return plu_refuse(exec, "%d is no kind of term", (int)term->kind);
    if (!isfinite(factor)) return plu_refuse(exec, "the term's factor is %g", factor);
    if (term->kind == PLU_CURL && d != 2 && d != 3)
        return plu_refuse(exec, "a curl needs 2 or 3 dimensions, not %d", d);
    if (term->kind == PLU_ADVECTION && !term->coefficient)
        return plu_refuse(exec, "advection needs the velocity as its coefficient");
    for (int a = 0; a < PLU_MAX_DIMENSION; a++) {
        int count = term->derivative[a];
        if (count != 0 && (a >= d || term->kind != PLU_DERIVATIVE))
            return plu_refuse(exec, "the term has a count for axis %d; only PLU_DERIVATIVE takes counts, for %d axes",
                              a, d);
        if (count < 0 || count > PLU_MOST_DERIVATIVES - order)
            return plu_refuse(exec, "the term's counts must not be negative, nor add up to more than %d",
                              PLU_MOST_DERIVATIVES);
        order += count;
    }
    PLU_CHECK(check_component(exec, term->output, outputs[term->kind]));
    return check_component(exec, term->input, inputs[term->kind]);
}

static plu_status read_coefficient(const plu_operator *op, const char *name, const plu_dense *field, int columns,
                                   double *to) {
    PLU_CHECK(plu_check_field(plu_executor_of(op), name, field, op->rows, columns));
    return plu_field_read(plu_executor_of(op), name, field, to, op->rows);
}

plu_status plu_operator_append(plu_operator *op, double factor, const plu_term *term, int kind) {
    if (!term) return plu_refuse(plu_executor_of(op), "the term is NULL");
    int d = op->cloud->grid.points.dimension, columns = !term->coefficient ? 0 : term->kind == PLU_ADVECTION ? d : 1;
    PLU_CHECK(check_term(plu_executor_of(op), d, factor, term));
    PLU_CHECK(plu_operator_begin_change(op, d * (d + 1) / 2, columns));
    if (columns)
        PLU_CHECK(read_coefficient(op, "the coefficient", term->coefficient, columns,
                                   op->coefficients + op->coefficient_count * op->rows));
    plu_summand model = {factor, term->output, term->input, kind, {columns ? op->coefficient_count : -1, -1}, 0, {0}};
    for (int a = 0; a < d; a++) model.order += model.derivative[a] = (uint8_t)term->derivative[a];
    op->coefficient_count += columns;
    append_term(op, term->kind, model);
    return PLU_OK;
}

plu_status plu_operator_add(plu_operator *op, double factor, const plu_term *term) {
    return op ? plu_operator_append(op, factor, term, PLU_INTERIOR) : PLU_ERR_ARG;
}

plu_status plu_operator_set_surface(plu_operator *op, const plu_dense *normal) {
    if (!op) return PLU_ERR_ARG;
    plu_executor *exec = plu_executor_of(op);
    int d = op->cloud->grid.points.dimension;
    uint64_t words[PLU_TALLY_WORDS];
    double *read = NULL;
    int32_t *kinds = NULL;
    if (d != 2 && d != 3) return plu_refuse(exec, "a surface needs points in 2 or 3 dimensions, not %d", d);
    PLU_CHECK(plu_operator_begin_change(op, 0, op->surface_column ? 0 : d));
    PLU_CHECK(PLU_BORROW(exec, &read, d * op->rows));
    PLU_CHECK(read_coefficient(op, "the surface's normal", normal, d, read));
    PLU_CHECK(PLU_BORROW(exec, &kinds, op->rows));
    PLU_CHECK(plu_run_fill(exec, &(plu_fill_job){kinds, PLU_NEUMANN}, op->rows)); /* a kind that needs a normal */
    plu_check_boundary_job job = {kinds, read, op->rows, d, NULL};
    PLU_CHECK(plu_tally_start(exec, &job.tally));
    PLU_CHECK(plu_run_check_boundary(exec, &job, op->rows));
    PLU_CHECK(plu_tally_read(exec, job.tally, words));
    if (words[1])
        return plu_refuse(exec, "the surface's normal at point %" PRId64 " is zero", plu_tallied_first(words[1]));
    if (!op->surface_column) {
        op->surface_column = op->coefficient_count + 1;
        op->coefficient_count += d;
    }
    op->version = 0;
    return PLU_COPY(exec, op->coefficients + (op->surface_column - 1) * op->rows, read, d * op->rows);
}

plu_status plu_operator_extend_kinds(plu_operator *op, int components) {
    if (components <= op->kind_count) return PLU_OK;
    int64_t kept = op->kind_count * op->rows, count = components * op->rows;
    PLU_CHECK(plu_arena_reserve(&op->arena, PLU_DEVICE, &op->kinds, count, kept, sizeof *op->kinds));
    PLU_CHECK(PLU_ZERO(plu_executor_of(op), op->kinds + kept, count - kept));
    op->kind_count = components;
    return PLU_OK;
}

/* Into borrowed arrays: the kinds, and columns for the normal, alpha and beta. */
static plu_status read_boundary(plu_operator *op, const plu_boundary *boundary, int32_t **kinds, double **columns) {
    plu_executor *exec = plu_executor_of(op);
    int64_t n = op->rows, d = op->dimension;
    uint64_t words[PLU_TALLY_WORDS];
    if (boundary->count != n)
        return plu_refuse(exec, "the boundary has %" PRId64 " kinds, and the operator %" PRId64 " rows",
                          boundary->count, n);
    if ((n > 0 && !boundary->kind) || (unsigned)boundary->memory > PLU_DEVICE)
        return plu_refuse(exec, "the boundary's kinds are NULL, or in no known kind of memory");
    PLU_CHECK(PLU_BORROW(exec, kinds, n));
    PLU_CHECK(PLU_BORROW(exec, columns, (d + 2) * n));
    PLU_CHECK(PLU_ZERO(exec, *columns, (d + 2) * n));
    PLU_CHECK(PLU_MOVE(exec, *kinds, exec->space->memory, boundary->kind, boundary->memory, n));
    if (boundary->normal) PLU_CHECK(read_coefficient(op, "the normal", boundary->normal, op->dimension, *columns));
    if (boundary->alpha) PLU_CHECK(read_coefficient(op, "alpha", boundary->alpha, 1, *columns + d * n));
    if (boundary->beta) PLU_CHECK(read_coefficient(op, "beta", boundary->beta, 1, *columns + (d + 1) * n));

    plu_check_boundary_job job = {*kinds, *columns, n, op->dimension, NULL};
    PLU_CHECK(plu_tally_start(exec, &job.tally));
    PLU_CHECK(plu_run_check_boundary(exec, &job, n));
    PLU_CHECK(plu_tally_read(exec, job.tally, words));
    if (words[0])
        return plu_refuse(exec, "the kind of point %" PRId64 " is no plu_boundary_kind", plu_tallied_first(words[0]));
    if (words[1])
        return plu_refuse(exec, "point %" PRId64 " has a Neumann or Robin condition, and no normal",
                          plu_tallied_first(words[1]));
    return PLU_OK;
}

static void replace_boundary_summands(plu_operator *op, const plu_boundary *boundary, int column) {
    int c = boundary->component, d = op->dimension, kept = 0;
    int alpha = boundary->alpha ? column + d : -1, beta = boundary->beta ? column + d + 1 : -1;
    for (int s = 0; s < op->summand_count; s++)
        if (op->summands[s].output != c || op->summands[s].kind == PLU_INTERIOR) op->summands[kept++] = op->summands[s];
    op->summand_count = kept;
    op->fluxes &= ~(1U << c);
    append(op, (plu_summand){1, c, c, PLU_DIRICHLET, {-1, -1}, 0, {0}}, 0, 0, -1, -1);
    if (!boundary->normal) return;
    append(op, (plu_summand){1, c, c, PLU_ROBIN, {alpha, -1}, 0, {0}}, 0, 0, -1, -1);
    append_term(op, PLU_ADVECTION, (plu_summand){1, c, c, PLU_NEUMANN, {column, -1}, 0, {0}});
    append_term(op, PLU_ADVECTION, (plu_summand){1, c, c, PLU_ROBIN, {column, beta}, 0, {0}});
}

plu_status plu_operator_set_boundary(plu_operator *op, const plu_boundary *boundary) {
    if (!op) return PLU_ERR_ARG;
    plu_executor *exec = plu_executor_of(op);
    if (!boundary) return plu_refuse(exec, "the boundary is NULL");
    int c = boundary->component, d = op->cloud->grid.points.dimension;
    int32_t *kinds = NULL;
    double *columns = NULL;
    PLU_CHECK(check_component(exec, c, 1));
    bool new_columns = boundary->normal && !op->boundary_column[c];
    PLU_CHECK(plu_operator_begin_change(op, 2 * d + 2, new_columns ? d + 2 : 0));
    PLU_CHECK(read_boundary(op, boundary, &kinds, &columns));
    PLU_CHECK(plu_operator_extend_kinds(op, c + 1));
    if (new_columns) {
        op->boundary_column[c] = op->coefficient_count + 1;
        op->coefficient_count += d + 2;
    }
    int column = op->boundary_column[c] - 1;
    replace_boundary_summands(op, boundary, column);
    if (boundary->normal) PLU_CHECK(PLU_COPY(exec, op->coefficients + column * op->rows, columns, (d + 2) * op->rows));
    return PLU_COPY(exec, op->kinds + c * op->rows, kinds, op->rows);
}

plu_status plu_operator_fix_mean(plu_operator *op, int component) {
    if (!op) return PLU_ERR_ARG;
    PLU_CHECK(check_component(plu_cloud_begin(op->cloud), component, 1));
    op->means |= 1U << component;
    op->assembled = false;
    op->factored = 0;
    return PLU_OK;
}
