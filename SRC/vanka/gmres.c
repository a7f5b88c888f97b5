/* gmres.c: the public handle around converge.h, which gives it an operator, a preconditioner and a space. */
#include "matrix/view.h"
#include "vanka/converge.h"
#include "vanka/vanka.h"

#include <math.h>

enum { START_ZERO, START_X };
enum { AUTO = -1 };

typedef struct {
    double tolerance, error_tolerance; /* negative for a word */
    int restart, max_iterations, start, device, scaling;
} gmres_settings;

typedef struct {
    plu_callback *function;
    void *data;
} callback;

struct plu_gmres {
    plu_handle handle;
    gmres_settings settings;
    void *stream; /* for solves without a Vanka handle */
    plu_vanka *vanka;
    callback multiply, precondition;

    plu_operand operand;
    const plu_store *a; /* during a solve: the operand's, Vanka's, or NULL for the callback */
    plu_vectors vectors;
    plu_workspace columns; /* those for weighing, then b and x */
    plu_space *callers;    /* where callbacks get their vectors: PANELLU_OPTIONS moves the work, but not them */
    void *staged[2];       /* their input and output, if that is another space */
    plu_row_weights weights;
    plu_fgmres_workspace workspace;
    plu_iteration iteration;
    plu_gain_probe probe;
    int64_t analyses; /* of the Vanka handle at the last solve: new constraints make another */
    plu_convergence worst;
};

#define FIELD(name) offsetof(gmres_settings, name)

static const plu_option OPTIONS[] = {
    {"tolerance", PLU_OPTION_REAL, FIELD(tolerance), "auto", 0, 1, "auto",
     "the goal for |D (b - Ax)| / |D b| in the 2-norm; auto is 1e-8, or 1e-4 in single precision"},
    {"error_tolerance", PLU_OPTION_REAL, FIELD(error_tolerance), "auto|off", 1e-16, 1, "auto",
     "the goal for x's estimated relative error; auto is 1e-5, or 0.01 in single precision, and grows with tolerance"},
    {"scaling", PLU_OPTION_WORD, FIELD(scaling), "off|on", 0, 0, "on",
     "on has D divide each row by its size; off makes D the identity"},
    {"restart", PLU_OPTION_INTEGER, FIELD(restart), NULL, 1, 4096, "50",
     "iterations between restarts; each holds two vectors"},
    {"max_iterations", PLU_OPTION_INTEGER, FIELD(max_iterations), NULL, 0, 1e9, "1000", "for each column"},
    {"start", PLU_OPTION_WORD, FIELD(start), "zero|x", 0, 0, "zero", "the first iterate"},
    {"device", PLU_OPTION_WORD, FIELD(device), PLU_DEVICE_WORDS, 0, 0, "auto",
     "where to work without a Vanka handle; auto is what PANELLU_OPTIONS says, or else where A or B is"},
    {0}};

const char *plu_gmres_option_at(int index, const char **default_value, const char **help) {
    return plu_options_at(OPTIONS, index, default_value, help);
}

plu_status plu_gmres_create_on(const plu_heap *heap, plu_gmres **gmres) {
    if (!gmres) return PLU_ERR_ARG;
    *gmres = plu_handle_new(heap, sizeof **gmres);
    if (!*gmres) return PLU_ERR_NOMEM;
    plu_options_reset(OPTIONS, &(*gmres)->settings);
    return PLU_OK;
}

plu_status plu_gmres_create(plu_gmres **gmres) { return plu_gmres_create_on(NULL, gmres); }

static void free_vectors(plu_gmres *gmres) {
    for (int k = 0; k < 2; k++) {
        plu_space_free(gmres->callers, gmres->staged[k]);
        gmres->staged[k] = NULL;
    }
    plu_workspace_free(&gmres->columns);
    plu_row_weights_free(&gmres->weights);
    plu_probe_free(&gmres->probe);
    plu_fgmres_workspace_free(&gmres->handle.context, &gmres->workspace);
}

void plu_gmres_destroy(plu_gmres *gmres) {
    if (!gmres) return;
    free_vectors(gmres);
    plu_operand_free(&gmres->operand);
    plu_handle_delete(&gmres->handle);
}

const char *plu_gmres_message(const plu_gmres *gmres) {
    return gmres ? gmres->handle.context.message : "the handle is NULL";
}

plu_status plu_gmres_set_stream(plu_gmres *gmres, void *stream) {
    if (!gmres) return PLU_ERR_ARG;
    gmres->stream = stream;
    return plu_handle_set_stream(&gmres->handle, stream);
}

plu_status plu_gmres_set(plu_gmres *gmres, const char *option, const char *value) {
    return gmres ? plu_options_set(&gmres->handle.context, OPTIONS, &gmres->settings, option, value) : PLU_ERR_ARG;
}

/* Another preconditioner may change other unknowns, or finish a probe that this one could not. */
static plu_status set_preconditioner(plu_gmres *gmres, plu_vanka *vanka, callback user) {
    if (!gmres) return PLU_ERR_ARG;
    if (vanka != gmres->vanka || user.function != gmres->precondition.function || user.data != gmres->precondition.data)
        gmres->probe.started = false;
    gmres->vanka = vanka;
    gmres->precondition = user;
    return PLU_OK;
}

plu_status plu_gmres_set_vanka(plu_gmres *gmres, plu_vanka *vanka) {
    return set_preconditioner(gmres, vanka, (callback){0});
}

plu_status plu_gmres_set_preconditioner(plu_gmres *gmres, plu_callback *apply, void *data) {
    return set_preconditioner(gmres, NULL, (callback){apply, data});
}

plu_status plu_gmres_set_operator(plu_gmres *gmres, plu_callback *multiply, void *data) {
    if (!gmres) return PLU_ERR_ARG;
    gmres->multiply = (callback){multiply, data};
    return PLU_OK;
}

plu_status plu_gmres_get(plu_gmres *gmres, const char *key, double *value) {
    if (!gmres) return PLU_ERR_ARG;
    const plu_figure figures[] = {{"iterations", gmres->worst.steps},
                                  {"probe_iterations", gmres->worst.probe_steps},
                                  {"residual", gmres->worst.reduction},
                                  {"error_estimate", gmres->worst.error},
                                  {"device_bytes", (double)gmres->handle.gpu.bytes},
                                  {NULL, 0}};
    return plu_find_figure(&gmres->handle, figures, key, value);
}

static plu_status call_directly(plu_gmres *gmres, const char *name, callback user, void *x, void *y) {
    const plu_vectors *v = &gmres->vectors;
    const plu_dense in = {v->rows, 1, x, v->rows, v->type, gmres->callers->memory};
    const plu_dense out = {v->rows, 1, y, v->rows, v->type, gmres->callers->memory};
    plu_status status = user.function(user.data, &in, &out);
    if ((unsigned)status <= PLU_INACCURATE) return PLU_OK;
    return plu_fail(&gmres->handle.context, status, "the %s returned %s", name, plu_status_name(status));
}

static plu_status call(plu_gmres *gmres, const char *name, callback user, const plu_block *x, const plu_block *y) {
    const plu_memory ours = gmres->vectors.space->memory, theirs = gmres->callers->memory;
    const size_t size = plu_type_size(gmres->vectors.type), bytes = (size_t)x->rows * size;
    if (ours == theirs) return call_directly(gmres, name, user, x->values, y->values);
    for (int k = 0; k < 2; k++)
        if (!gmres->staged[k]) PLU_CHECK(plu_space_new(gmres->callers, &gmres->staged[k], x->rows, size));
    PLU_CHECK(plu_copy_bytes(&gmres->handle, gmres->staged[0], theirs, x->values, ours, bytes));
    PLU_CHECK(call_directly(gmres, name, user, gmres->staged[0], gmres->staged[1]));
    return plu_copy_bytes(&gmres->handle, y->values, ours, gmres->staged[1], theirs, bytes);
}

static plu_status from_vanka(plu_gmres *gmres, plu_status status) {
    return status == PLU_OK ? status : plu_fail(&gmres->handle.context, status, "%s", plu_vanka_message(gmres->vanka));
}

static plu_status multiply_vector(void *self, const plu_block *x, const plu_block *y) {
    plu_gmres *gmres = self;
    if (!gmres->a) return call(gmres, "operator", gmres->multiply, x, y);
    return gmres->vectors.kernels->multiply(gmres->vectors.space, &gmres->a->scaled.a, false, 1, x->values, 0,
                                            y->values);
}

static plu_status precondition_vector(void *self, const plu_block *r, const plu_block *z) {
    plu_gmres *gmres = self;
    if (gmres->vanka) return from_vanka(gmres, plu_vanka_cycle(gmres->vanka, r->values, true, z->values));
    if (gmres->precondition.function) return call(gmres, "preconditioner", gmres->precondition, r, z);
    const double *weight = gmres->iteration.system.weight;
    if (weight) return plu_vectors_scale(&gmres->vectors, weight, false, r, z);
    return plu_vectors_copy(&gmres->vectors, r, z);
}

/* Checks B and X against the Vanka handle, and takes up its stream. */
static plu_status follow_vanka(plu_gmres *gmres, const plu_dense *b, const plu_dense *x) {
    const plu_store *k = &gmres->vanka->k.store;
    PLU_CHECK(from_vanka(gmres, plu_vanka_check_ready(gmres->vanka)));
    PLU_CHECK(plu_blame(&gmres->handle.context, "the Vanka handle does not fit",
                        plu_check_columns(&gmres->handle.context, k->scaled.a.rows, k->scaled.a.type, b, x)));
    if (gmres->analyses != gmres->vanka->analyses) gmres->probe.started = false;
    gmres->analyses = gmres->vanka->analyses;
    return plu_handle_set_stream(&gmres->handle, gmres->vanka->handle.stream);
}

static plu_status open_vectors(plu_gmres *gmres, const plu_dense *b, const plu_dense *x, plu_memory data) {
    const plu_vanka *vanka = gmres->vanka;
    plu_handle *handle = &gmres->handle;
    plu_vectors *v = &gmres->vectors;
    plu_space *space = NULL, *callers = NULL;
    PLU_CHECK(vanka ? follow_vanka(gmres, b, x) : plu_handle_set_stream(handle, gmres->stream));
    PLU_CHECK(plu_reach(handle,
                        vanka ? vanka->k.store.space->memory : plu_working_memory(handle, gmres->settings.device, data),
                        &space));
    PLU_CHECK(plu_reach(handle,
                        vanka ? plu_chosen_memory(vanka->settings.device, vanka->k.shape.memory)
                              : plu_chosen_memory(gmres->settings.device, data),
                        &callers));
    if (space != v->space || callers != gmres->callers || b->type != v->type || b->rows != v->rows) free_vectors(gmres);
    *v = (plu_vectors){.space = space, .kernels = plu_kernels_in(space, b->type), .type = b->type, .rows = b->rows};
    gmres->callers = callers;
    return PLU_OK;
}

static plu_status open_system(plu_gmres *gmres, const plu_sparse *a, const plu_dense *b, const plu_dense *x) {
    plu_context *context = &gmres->handle.context;
    plu_tiled block;
    plu_block_shape shape;
    bool fresh = false;
    if (a) PLU_CHECK(plu_measure_plain(context, "A", a, &block, &shape));
    if (a && a->rows != a->cols)
        return plu_fail(context, PLU_ERR_ARG, "A is %" PRId64 " x %" PRId64 ", not square", a->rows, a->cols);
    if (!a && !gmres->multiply.function && !gmres->vanka)
        return plu_fail(context, PLU_ERR_ARG, "A is NULL, and there is neither an operator nor a Vanka handle");
    PLU_CHECK(plu_check_dense(context, "B", b));
    PLU_CHECK(plu_check_columns(context, a ? a->rows : b->rows, a ? a->type : b->type, b, x));
    PLU_CHECK(open_vectors(gmres, b, x, a ? a->memory : b->memory));
    gmres->a = a ? &gmres->operand.store : gmres->multiply.function ? NULL : &gmres->vanka->k.store;
    return a ? plu_operand_load(&gmres->handle, gmres->vectors.space, "A", &shape, &block, &gmres->operand, &fresh)
             : PLU_OK;
}

/* A Vanka handle knows the pressures, and its K has the units of an operator that it preconditions. */
static plu_status open_iteration(plu_gmres *gmres, plu_block *columns) {
    const plu_vectors *v = &gmres->vectors;
    const plu_vanka *vanka = gmres->vanka;
    const plu_store *a = gmres->a || !vanka ? gmres->a : &vanka->k.store;
    plu_iteration *it = &gmres->iteration;
    PLU_CHECK(plu_workspace_reserve(v, &gmres->columns, PLU_WEIGHING_COLUMNS + 2, columns));
    *it =
        (plu_iteration){{.vectors = v, .self = gmres, .multiply = multiply_vector, .precondition = precondition_vector},
                        a ? &a->scaled.a : NULL,
                        &gmres->weights,
                        &gmres->probe,
                        &gmres->workspace,
                        plu_columns(v, columns, 0, PLU_WEIGHING_COLUMNS)};
    *columns = plu_columns(v, columns, PLU_WEIGHING_COLUMNS, 2);
    if (!gmres->settings.scaling || v->rows == 0) return PLU_OK;
    PLU_CHECK(a ? plu_weigh_matrix(v, it->a, vanka ? vanka->inverses.first_pressure : INT32_MAX, it->weights)
                : plu_weigh_operator(&it->system, &it->work, it->weights));
    it->system.weight = gmres->weights.weight;
    return PLU_OK;
}

static plu_status check_column(plu_gmres *gmres, const char *name, const plu_dense *view, int64_t j) {
    plu_block copy = {NULL, view->rows, 1, view->rows};
    int base = gmres->a ? gmres->a->signature.view.base : 0;
    PLU_CHECK(plu_space_new(&gmres->handle.host, &copy.values, view->rows, plu_type_size(view->type)));
    plu_status status = plu_take_column(&gmres->handle, view, j, PLU_HOST, copy.values);
    if (status == PLU_OK) status = plu_check_finite(&gmres->handle.context, name, &copy, view->type, base, j + base);
    plu_free(&gmres->handle.context, copy.values);
    return status;
}

static plu_status check_matrix(plu_gmres *gmres) {
    plu_scaled host;
    const plu_csr *a = &host.a;
    int base = gmres->a->signature.view.base;
    plu_status status = plu_store_borrow(gmres->a, &host);
    if (status != PLU_OK && gmres->a != &gmres->operand.store) status = from_vanka(gmres, status);
    for (int32_t i = 0; i < a->rows && status == PLU_OK; i++)
        for (int64_t p = a->start[i]; p < a->start[i + 1] && status == PLU_OK; p++) {
            const plu_block entry = {(char *)a->values + (size_t)p * plu_type_size(a->type), 1, 1, 1};
            status = plu_check_finite(&gmres->handle.context, "A", &entry, a->type, i + base, a->col[p] + base);
        }
    plu_store_give_back(gmres->a, &host);
    return status;
}

/* Input that is not finite lets no step gain anything, and is looked for only then. */
static plu_status solve_column(plu_gmres *gmres, const plu_fgmres_goal *goal, const plu_dense *b, const plu_dense *x,
                               int64_t j, const plu_block *pair) {
    const plu_vectors *v = &gmres->vectors;
    const plu_block own_b = plu_column(v, pair, 0), own_x = plu_column(v, pair, 1);
    plu_convergence outcome;
    PLU_CHECK(plu_take_column(&gmres->handle, b, j, v->space->memory, own_b.values));
    if (goal->has_guess) PLU_CHECK(plu_take_column(&gmres->handle, x, j, v->space->memory, own_x.values));
    PLU_CHECK(plu_converge(&gmres->iteration, goal, &own_b, &own_x, &outcome));
    if (!(outcome.reduction < 1)) {
        PLU_CHECK(check_column(gmres, "B", b, j));
        if (goal->has_guess) PLU_CHECK(check_column(gmres, "X", x, j));
        if (gmres->a) PLU_CHECK(check_matrix(gmres));
    }
    gmres->worst.steps = PLU_MAX(gmres->worst.steps, outcome.steps);
    gmres->worst.probe_steps += outcome.probe_steps;
    gmres->worst.doubt = PLU_MAX(gmres->worst.doubt, outcome.doubt);
    gmres->worst.error = goal->error > 0 ? fmax(gmres->worst.error, outcome.error) : (double)NAN;
    gmres->worst.reduction =
        fmax(gmres->worst.reduction, isnan(outcome.reduction) ? (double)INFINITY : outcome.reduction);
    return plu_give_column(&gmres->handle, v->space->memory, own_x.values, x, j);
}

/* A caller who allows a larger residual than usual allows so much more error. */
static double allowed_error(const gmres_settings *s, bool single) {
    const double error = s->error_tolerance != AUTO ? s->error_tolerance
                         : single                   ? fmax(1e-2, 1e2 * s->tolerance)
                                                    : fmax(1e-5, 1e3 * s->tolerance);
    return error > 0 && error < 1 ? error : 0;
}

static plu_fgmres_goal goal_of(const plu_gmres *gmres) {
    const gmres_settings *s = &gmres->settings;
    const bool single = plu_is_single(gmres->vectors.type);
    const double reduction = s->tolerance != AUTO ? s->tolerance
                             : single             ? 1e-4
                                                  : 1e-8,
                 error = allowed_error(s, single);
    return (plu_fgmres_goal){.reduction = reduction,
                             .restart = (int)PLU_MIN(s->restart, gmres->vectors.rows + 1),
                             .max_steps = s->max_iterations,
                             .has_guess = s->start == START_X,
                             .error = error};
}

static plu_status judge(plu_gmres *gmres, const plu_fgmres_goal *goal) {
    plu_context *context = &gmres->handle.context;
    const plu_convergence *worst = &gmres->worst;
    const char *type = plu_type_name(gmres->vectors.type);
    if (!(worst->reduction <= goal->reduction))
        return plu_fail(
            context, PLU_INACCURATE,
            "GMRES did not converge: after %d iterations the relative residual is %.3g, above the tolerance %.3g",
            worst->steps, worst->reduction, goal->reduction);
    switch (worst->doubt) {
    case PLU_NO_DOUBT: break;
    case PLU_ONE_OF_MANY:
        return plu_fail(
            context, PLU_NEAR_SINGULAR,
            "A is singular to the precision of %s, and not just by a free constant; x is one of many solutions", type);
    case PLU_UNFINISHED:
        return plu_fail(context, PLU_INACCURATE,
                        "A is ill conditioned: after %d iterations the relative residual is %.3g, but the error of x "
                        "may be %.3g of it, above the error_tolerance %.3g",
                        worst->steps, worst->reduction, worst->error, goal->error);
    case PLU_UNVERIFIED:
        return plu_fail(context, PLU_INACCURATE,
                        "x meets the tolerance, but its error is unknown: GMRES did not solve a test problem with this "
                        "A in %d iterations. It needs a better preconditioner, or a larger restart or max_iterations",
                        gmres->probe.steps);
    case PLU_OUT_OF_DIGITS:
        return plu_fail(context, PLU_INACCURATE,
                        "A is too ill conditioned for %s: the relative residual is %.3g, but the error of x may be "
                        "%.3g of it, above the error_tolerance %.3g",
                        type, worst->reduction, worst->error, goal->error);
    case PLU_OUT_OF_RANGE:
        return plu_fail(context, PLU_INACCURATE,
                        "A is singular to the precision of %s, and the residual is small only beside A's largest rows",
                        type);
    }
    return PLU_OK;
}

plu_status plu_gmres_solve(plu_gmres *gmres, const plu_sparse *a, const plu_dense *b, const plu_dense *x) {
    if (!gmres) return PLU_ERR_ARG;
    plu_block pair;
    gmres->worst = (plu_convergence){0};
    PLU_CHECK(open_system(gmres, a, b, x));
    PLU_CHECK(open_iteration(gmres, &pair));
    const plu_fgmres_goal goal = goal_of(gmres);
    for (int64_t j = 0; j < b->cols; j++) PLU_CHECK(solve_column(gmres, &goal, b, x, j, &pair));
    return judge(gmres, &goal);
}
