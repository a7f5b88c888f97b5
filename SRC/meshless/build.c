/* build.c: computes an operator's weights, in passes that each factor one small matrix for every row. */
#include "meshless/operator.h"

#include <stdio.h>

enum { MOST_MONOMIALS = 2000, MOST_STENCIL = 20000 };

/* The monomials with degrees from `lowest`, 0 or 1, to `highest`, by degree. */
typedef struct {
    int count;
    plu_monomial *recipe;
    uint8_t (*power)[PLU_MAX_DIMENSION];
} monomial_list;

static plu_status list_monomials(plu_executor *exec, int d, int lowest, int highest, monomial_list *list) {
    int64_t count = 1;
    for (int a = 1; a <= d; a++) count = count * (highest + a) / a;
    if (count > MOST_MONOMIALS)
        return plu_refuse(
            exec, "degree %d in %d dimensions has %" PRId64 " monomials, and at most %d can be used; lower the order",
            highest, d, count, MOST_MONOMIALS);
    PLU_CHECK(PLU_BORROW_HOST(exec, &list->recipe, count));
    PLU_CHECK(PLU_BORROW_HOST(exec, &list->power, count));
    memset(list->power, 0, (size_t)count * sizeof *list->power);
    list->recipe[0] = (plu_monomial){-1, -1};
    /* Each is an earlier one times an axis no lower than that one's last. */
    for (int parent = 0, made = 1; made < count; parent++)
        for (int a = PLU_MAX(list->recipe[parent].axis, 0); a < d; a++, made++) {
            list->recipe[made] = (plu_monomial){parent - lowest, a};
            memcpy(list->power[made], list->power[parent], sizeof *list->power);
            list->power[made][a]++;
        }
    list->recipe += lowest;
    list->power += lowest;
    list->count = (int)count - lowest;
    return PLU_OK;
}

/* The output whose normal derivative the summand is a part of, or -1. */
static int flux_of(const plu_summand *s) { return plu_is_flux(s->kind) && s->order == 1 ? s->output : -1; }

static bool serves(const plu_pass_job *job, int least, int most, const plu_summand *s) {
    return s->order >= least && s->order <= most && flux_of(s) == job->flux;
}

/* Gives the job the summands of its flux with orders from `least` to `most`, block by block. */
static plu_status list_terms(plu_operator *op, int least, int most, const monomial_list *monomials, plu_pass_job *job) {
    plu_executor *exec = plu_executor_of(op);
    plu_pass_term *terms = NULL, *uploaded = NULL;
    PLU_CHECK(PLU_BORROW_HOST(exec, &terms, op->summand_count));
    for (int block = 0; block < op->blocks; block++) {
        int before = job->term_count;
        for (const plu_summand *s = op->summands; s < op->summands + op->summand_count; s++) {
            if (op->set.block[s->output][s->input] != block || !serves(job, least, most, s)) continue;
            int m = 0;
            while (m < monomials->count && memcmp(monomials->power[m], s->derivative, sizeof s->derivative) != 0) m++;
            terms[job->term_count++] = (plu_pass_term){*s, block, job->sides, m};
        }
        job->sides += job->term_count > before;
    }
    PLU_CHECK(PLU_BORROW(exec, &uploaded, job->term_count));
    job->terms = uploaded;
    return PLU_UPLOAD(exec, uploaded, terms, job->term_count);
}

plu_status plu_upload_monomials(plu_executor *exec, int axes, int degree, const plu_monomial **monomials) {
    monomial_list list;
    plu_monomial *uploaded = NULL;
    PLU_CHECK(list_monomials(exec, axes, 0, degree, &list));
    PLU_CHECK(PLU_BORROW(exec, &uploaded, list.count));
    *monomials = uploaded;
    return PLU_UPLOAD(exec, uploaded, list.recipe, list.count);
}

static plu_status prepare_pass(plu_operator *op, int least, int most, int lowest_degree, int degree,
                               plu_pass_job *job) {
    plu_executor *exec = plu_executor_of(op);
    monomial_list monomials;
    plu_monomial *uploaded = NULL;
    PLU_CHECK(list_monomials(exec, op->dimension, lowest_degree, degree, &monomials));
    PLU_CHECK(list_terms(op, least, most, &monomials, job));
    PLU_CHECK(PLU_BORROW(exec, &uploaded, monomials.count));
    job->monomials = uploaded;
    job->monomial_count = monomials.count;
    return PLU_UPLOAD(exec, uploaded, monomials.recipe, monomials.count);
}

static plu_status identity_pass(plu_operator *op, plu_pass_job job) {
    PLU_CHECK(prepare_pass(op, 0, 0, 0, 0, &job));
    return plu_run_identity(plu_executor_of(op), &job, plu_rows_in_range(op));
}

static plu_status dcpse_pass(plu_operator *op, int order, plu_pass_job job, int *needed) {
    bool classic = op->settings.classic && order % 2 == 1;
    int64_t longest = op->lists->longest;
    PLU_CHECK(prepare_pass(op, order, order, op->set.own && !classic, order + op->plan.order - 1, &job));
    job.order = order;
    job.sign = !op->set.own ? 0 : classic ? 1 : -1;
    job.width = op->settings.width;
    job.tolerance = op->cloud->type == PLU_FLOAT ? 1e-5 : 1e-8;
    *needed = job.monomial_count;
    return (job.flux >= 0 ? plu_run_dcpse_fluxes
                          : plu_run_dcpse)(plu_executor_of(op), &job, plu_rows_in_range(op), plu_typical_length(op),
                                           plu_dcpse_scratch(longest, op->dimension, job.monomial_count, job.sides));
}

/* The power of r is the least odd one, from 3 on, that can be differentiated often enough at 0. */
static plu_status rbffd_pass(plu_operator *op, int highest, plu_pass_job job, int *needed) {
    int degree = PLU_MAX(op->plan.order + PLU_MAX(highest - 2, 0), highest);
    PLU_CHECK(prepare_pass(op, op->set.own, highest, 0, degree, &job));
    job.order = PLU_MAX(3, (highest + 1) | 1);
    job.sign = op->set.own ? -1 : 0;
    job.tolerance = op->cloud->type == PLU_FLOAT ? 1e-11 : 1e-14;
    *needed = job.monomial_count - op->set.own;
    return plu_run_rbffd(plu_executor_of(op), &job, plu_rows_in_range(op), plu_typical_length(op) + job.monomial_count,
                         plu_rbffd_scratch(op->lists->longest + 1, op->dimension, job.monomial_count));
}

/* The passes for the summands with orders from `least` to `most`: one for each output's flux, and one for the rest. */
static plu_status stencil_passes(plu_operator *op, int least, int most, plu_pass_job job, int *needed) {
    for (job.flux = -1; job.flux < op->set.outputs; job.flux++) {
        bool wanted = false;
        for (int s = 0; s < op->summand_count; s++) wanted |= serves(&job, least, most, op->summands + s);
        if (wanted) PLU_CHECK((op->plan.method == PLU_RBFFD ? rbffd_pass : dcpse_pass)(op, most, job, needed));
    }
    return PLU_OK;
}

static plu_status run_passes(plu_operator *op, const plu_pass_job *job, int *needed) {
    unsigned orders = 0;
    for (int s = 0; s < op->summand_count; s++) orders |= 1U << op->summands[s].order;
    if (op->set.own && orders & 1) {
        PLU_CHECK(identity_pass(op, *job));
        orders--;
    }
    if (orders && op->plan.method == PLU_RBFFD)
        return stencil_passes(op, op->set.own, 31 - __builtin_clz(orders), *job, needed);
    for (int order = 0; orders >> order; order++)
        if (orders >> order & 1) PLU_CHECK(stencil_passes(op, order, order, *job, needed));
    return PLU_OK;
}

static plu_status refuse_row(plu_operator *op, int64_t row, int needed) {
    plu_executor *exec = plu_executor_of(op);
    const char *cure =
        op->support->search.radius > 0 && !op->plan.neighbors ? "widen the radius" : "take more neighbours";
    char place[PLU_PLACE_MAX], name[PLU_PLACE_MAX + 40];
    int64_t start[2];
    int32_t fault;
    op->fault_rows = op->set.rows;
    PLU_CHECK(plu_describe_place(exec, &op->set.centers, row, place));
    PLU_CHECK(PLU_DOWNLOAD(exec, start, op->set.start + row, 2));
    PLU_CHECK(PLU_DOWNLOAD(exec, &fault, op->fault + row, 1));
    (void)snprintf(name, sizeof name, "%s %" PRId64 " at %s", op->set.own ? "point" : "query", row, place);
    if (fault == PLU_STENCIL_NOT_FINITE)
        return plu_refuse(exec, "the weights of %s overflow; rescale the points or the coefficients", name);
    if (fault == PLU_STENCIL_TOO_FEW)
        return plu_fail(&exec->handle.context, PLU_SINGULAR,
                        "%s has %" PRId64 " neighbours, and needs at least %d; %s or lower the order", name,
                        start[1] - start[0], needed, cure);
    return plu_fail(&exec->handle.context, PLU_SINGULAR,
                    "the %" PRId64 " neighbours of %s lie on too few lines or planes%s; %s or lower the order",
                    start[1] - start[0], name, op->plan.method == PLU_RBFFD ? ", or two of them coincide" : "", cure);
}

plu_status plu_fitted_prepare(plu_operator *op, const plu_stencil_set *set, const plu_summand *summands, int count,
                              int degree, plu_fitted_job *job) {
    plu_executor *exec = plu_executor_of(op);
    plu_pass_term *terms = NULL, *uploaded = NULL;
    PLU_CHECK(plu_operator_survey(op));
    *job = (plu_fitted_job){.geometry = op->geometry,
                            .set = *set,
                            .ghost_of = op->closure.job.ghost_of,
                            .coefficients = op->coefficients,
                            .degree = PLU_MAX(degree, 2),
                            .upwind = op->plan.automatic && set->kind && !op->settings.no_upwind};
    PLU_CHECK(PLU_BORROW_HOST(exec, &terms, count));
    for (int block = 0; job->term_count < count; block++)
        for (const plu_summand *s = summands; s < summands + count; s++)
            if (set->block[s->output][s->input] == block) terms[job->term_count++] = (plu_pass_term){*s, block, 0, 0};
    PLU_CHECK(PLU_BORROW(exec, &uploaded, count));
    job->terms = uploaded;
    PLU_CHECK(PLU_UPLOAD(exec, uploaded, terms, count));
    return plu_upload_monomials(exec, plu_axes_of(op), job->degree, &job->monomials);
}

plu_status plu_fitted_run(plu_operator *op, plu_fitted_job *job, int64_t items, int64_t longest) {
    plu_executor *exec = plu_executor_of(op);
    uint64_t words[PLU_TALLY_WORDS];
    int monomials = plu_monomials_to(plu_axes_of(op), job->degree);
    job->fault = op->fault;
    PLU_CHECK(PLU_ZERO(exec, op->fault, op->rows));
    PLU_CHECK(plu_tally_start(exec, &job->first_fault));
    PLU_CHECK(plu_run_spline_row(exec, job, items, plu_typical_length(op) + monomials,
                                 plu_spline_scratch(longest + 1, monomials)));
    PLU_CHECK(plu_tally_read(exec, job->first_fault, words));
    return words[0] ? refuse_row(op, plu_tallied_first(words[0]),
                                 plu_monomials_to(plu_axes_of(op), plu_highest_order(op)) - 1)
                    : PLU_OK;
}

plu_status plu_operator_lay_out(plu_operator *op) {
    const plu_search *search = op->lists;
    plu_stencil_set *set = &op->set;
    if (op->kind_count > 0) PLU_CHECK(plu_operator_extend_kinds(op, set->outputs));
    set->own = !search->queries.x;
    set->points = op->cloud->grid.points;
    set->centers = set->own ? set->points : search->queries;
    memcpy(set->period, plu_grid_periods(&op->cloud->grid).period, sizeof set->period);
    set->rows = search->rows;
    set->pairs = search->pairs;
    set->start = search->start;
    set->neighbor = search->neighbor;
    set->kind = op->kind_count > 0 ? op->kinds : NULL;
    PLU_CHECK(PLU_RESERVE(&op->arena, &set->weight, op->blocks * set->pairs));
    PLU_CHECK(PLU_RESERVE(&op->arena, &set->diagonal, op->blocks * set->rows));
    PLU_CHECK(PLU_RESERVE(&op->arena, &op->scale, set->rows));
    return PLU_RESERVE(&op->arena, &op->fault, set->rows);
}

static plu_status check_definition(plu_operator *op) {
    plu_executor *exec = plu_executor_of(op);
    bool has_columns = op->coefficient_count + op->kind_count > 0;
    if (op->summand_count == 0) return plu_refuse(exec, "the operator has no terms; call plu_operator_add");
    if (op->dimension != op->cloud->grid.points.dimension || (has_columns && op->rows != plu_rows_now(op)))
        return plu_refuse(
            exec,
            "the number or dimension of the points has changed; call plu_operator_clear and define the operator anew");
    op->rows = plu_rows_now(op);
    plu_operator_make_plan(op);
    PLU_CHECK(plu_operator_find_lists(op));
    if (op->lists->longest <= MOST_STENCIL) return PLU_OK;
    return plu_refuse(exec, "a point has %" PRId64 " neighbours, and a stencil can have %d; narrow the search",
                      op->lists->longest, MOST_STENCIL);
}

static plu_status fit_weights(plu_operator *op) {
    plu_fitted_job job;
    PLU_CHECK(plu_fitted_prepare(op, &op->set, op->summands, op->summand_count, op->plan.order, &job));
    job.scale = op->scale;
    return plu_fitted_run(op, &job, op->rows, op->lists->longest);
}

static plu_status pass_weights(plu_operator *op) {
    plu_executor *exec = plu_executor_of(op);
    uint64_t words[PLU_TALLY_WORDS];
    int needed = 0;
    PLU_CHECK(PLU_ZERO(exec, op->set.weight, op->blocks * op->set.pairs));
    PLU_CHECK(PLU_ZERO(exec, op->set.diagonal, op->blocks * op->rows));
    PLU_CHECK(PLU_ZERO(exec, op->scale, op->rows));
    PLU_CHECK(PLU_ZERO(exec, op->fault, op->rows));
    plu_pass_job job = {.set = op->set,
                        .first = plu_first_row(op),
                        .coefficients = op->coefficients,
                        .flux = -1,
                        .scale = op->scale,
                        .fault = op->fault};
    PLU_CHECK(plu_tally_start(exec, &job.first_fault));
    PLU_CHECK(run_passes(op, &job, &needed));
    PLU_CHECK(plu_tally_read(exec, job.first_fault, words));
    return words[0] ? refuse_row(op, plu_tallied_first(words[0]), needed) : PLU_OK;
}

plu_status plu_operator_build_with(plu_operator *op, int effort) {
    plu_cloud_begin(op->cloud);
    op->version = 0;
    op->fault_rows = 0;
    op->assembled = false;
    op->factored = 0;
    op->effort = effort;
    PLU_CHECK(check_definition(op));
    PLU_CHECK(plu_operator_lay_out(op));
    PLU_CHECK(op->plan.fitted ? fit_weights(op) : pass_weights(op));
    op->version = op->cloud->version;
    return PLU_OK;
}

plu_status plu_operator_build(plu_operator *op) {
    if (!op) return PLU_ERR_ARG;
    plu_status status = plu_operator_build_with(op, 0);
    bool can_widen = op->plan.neighbors > 0 && op->settings.neighbors < 0;
    return status == PLU_SINGULAR && can_widen ? plu_operator_build_with(op, 1) : status;
}

plu_status plu_operator_failures(plu_operator *op, int64_t capacity, int32_t *rows, int64_t *count) {
    if (!op) return PLU_ERR_ARG;
    plu_executor *exec = plu_executor_of(op); /* the build's message stays */
    const int32_t *fault = NULL;
    int64_t tickets = exec->tickets;
    if (!count || (capacity > 0 && !rows))
        return plu_refuse(exec, "the place for the %s is NULL", count ? "rows" : "count");
    *count = 0;
    PLU_CHECK(PLU_ON_HOST(exec, &fault, op->fault, op->fault_rows));
    for (int32_t row = 0; row < op->fault_rows; row++)
        if (fault[row] != PLU_STENCIL_FOUND && (*count)++ < capacity) rows[*count - 1] = row;
    plu_return_since(exec, tickets);
    return PLU_OK;
}
