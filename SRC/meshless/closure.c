/* closure.c: adds the ghost points of meshless/kernels/ghosts.h to the rows and to the data of a system. */
#include "meshless/operator.h"

/* The operator's summands, and for each component one that marks where a ghost continues it. */
static plu_status list_summands(plu_operator *op, int continued) {
    plu_closure *closure = &op->closure;
    PLU_CHECK(PLU_RESERVE_HOST(&op->arena, &closure->summands, op->summand_count + continued));
    memcpy(closure->summands, op->summands, (size_t)op->summand_count * sizeof *op->summands);
    closure->summand_count = op->summand_count;
    closure->blocks = op->blocks;
    for (int c = 0; c < continued; c++) {
        closure->summands[closure->summand_count++] = (plu_summand){1, c, c, PLU_CONTINUED, {-1, -1}, 1, {1}};
        if (closure->set.block[c][c] < 0) closure->set.block[c][c] = (int16_t)closure->blocks++;
    }
    return PLU_OK;
}

static plu_status place_ghosts(plu_operator *op) {
    plu_executor *exec = plu_executor_of(op);
    plu_closure *closure = &op->closure;
    plu_closure_job *job = &closure->job;
    plu_stencil_set *set = &closure->set;
    set->rows = op->rows + closure->ghosts;
    set->points.count = set->rows;
    PLU_CHECK(PLU_RESERVE(&op->arena, &closure->x, 3 * set->rows));
    PLU_CHECK(PLU_RESERVE(&op->arena, &job->kind, set->outputs * set->rows));
    PLU_CHECK(PLU_RESERVE(&op->arena, &job->rank, op->rows + 1));
    PLU_CHECK(PLU_RESERVE(&op->arena, &job->ghost_of, closure->ghosts));
    set->points.x = closure->x;
    set->centers = set->points;
    set->kind = job->kind;
    PLU_CHECK(plu_operator_sort_cells(op));
    job->cells = op->cloud->grid.cells;
    job->geometry = op->geometry;
    job->open = op->set;
    job->closed = *set;
    job->blocks = op->blocks;
    PLU_CHECK(plu_run_mark_facing(exec, job, op->rows));
    PLU_CHECK(plu_lengths_to_starts(exec, job->rank, op->rows, NULL, NULL));
    return plu_run_place_ghost(exec, job, op->rows);
}

static plu_status list_ghosts(plu_operator *op) {
    plu_executor *exec = plu_executor_of(op);
    plu_closure *closure = &op->closure;
    plu_stencil_set *set = &closure->set;
    PLU_CHECK(PLU_RESERVE(&op->arena, &closure->job.start, set->rows + 1));
    plu_closure_job counting = closure->job;
    counting.neighbor = NULL;
    PLU_CHECK(plu_run_list_ghosts(exec, &counting, set->rows));
    PLU_CHECK(plu_lengths_to_starts(exec, counting.start, set->rows, &set->pairs, &closure->longest));
    PLU_CHECK(PLU_RESERVE(&op->arena, &closure->job.neighbor, set->pairs));
    set->start = closure->job.start;
    set->neighbor = closure->job.neighbor;
    PLU_CHECK(plu_run_list_ghosts(exec, &closure->job, set->rows));
    return plu_run_sort_list(exec, &(plu_sort_list_job){set->start, closure->job.neighbor}, set->rows,
                             plu_typical_length(op), PLU_SHORT_LIST / 2);
}

static plu_status find_weights(plu_operator *op) {
    plu_executor *exec = plu_executor_of(op);
    plu_closure *closure = &op->closure;
    plu_closure_job *job = &closure->job;
    plu_stencil_set *set = &closure->set;
    plu_fitted_job fitted;
    uint64_t words[PLU_TALLY_WORDS];
    PLU_CHECK(PLU_RESERVE(&op->arena, &closure->weight, closure->blocks * set->pairs));
    PLU_CHECK(PLU_RESERVE(&op->arena, &closure->diagonal, closure->blocks * set->rows));
    PLU_CHECK(PLU_ZERO(exec, closure->weight, closure->blocks * set->pairs));
    PLU_CHECK(PLU_ZERO(exec, closure->diagonal, closure->blocks * set->rows));
    set->weight = closure->weight;
    set->diagonal = closure->diagonal;
    job->closed = *set;
    PLU_CHECK(PLU_BORROW(exec, &job->touched, set->rows));
    PLU_CHECK(plu_tally_start(exec, &job->touched_count));
    PLU_CHECK(plu_run_copy_row(exec, job, set->rows));
    PLU_CHECK(plu_tally_read(exec, job->touched_count, words));
    PLU_CHECK(plu_fitted_prepare(op, set, closure->summands, closure->summand_count, op->plan.order, &fitted));
    fitted.chosen = job->touched;
    PLU_CHECK(plu_fitted_run(op, &fitted, (int64_t)words[0], closure->longest));
    return plu_closure_extrapolate(op, &fitted);
}

static bool has_plain_terms(const plu_operator *op) {
    for (int s = 0; s < op->summand_count; s++)
        if (op->summands[s].kind == PLU_INTERIOR && op->summands[s].order == 0) return true;
    return false;
}

/* In a time step the extrapolation hands the boundary's mass to the interior, where none may come out negative. */
static double extrapolation_gain(const plu_operator *op) { return op->closure.extrapolates ? 4 : 30; }

plu_status plu_closure_extrapolate(plu_operator *op, const plu_fitted_job *job) {
    if (!op->closure.extrapolates) return PLU_OK;
    return plu_run_extrapolate_terms(
        plu_executor_of(op), &(plu_extrapolate_terms_job){*job, op->set, extrapolation_gain(op)}, op->closure.ghosts,
        plu_typical_length(op), plu_fit_scratch(op->lists->longest + 1, plu_monomials_to(plu_axes_of(op), 2)));
}

plu_status plu_operator_close(plu_operator *op) {
    plu_closure *closure = &op->closure;
    bool wanted = op->plan.fittable && op->plan.method == PLU_RBFFD && op->set.kind && !op->settings.no_ghosts;
    if (wanted) PLU_CHECK(plu_operator_survey(op));
    closure->set = op->set;
    closure->longest = op->lists->longest;
    closure->ghosts = wanted ? op->facing : 0;
    closure->extrapolates = closure->ghosts && !op->source_columns && has_plain_terms(op);
    PLU_CHECK(list_summands(op, closure->ghosts ? op->set.outputs : 0));
    if (!closure->ghosts) return PLU_OK;
    PLU_CHECK(place_ghosts(op));
    PLU_CHECK(list_ghosts(op));
    return find_weights(op);
}

plu_status plu_operator_set_source(plu_operator *op, const plu_dense *source) {
    if (!op) return PLU_ERR_ARG;
    plu_executor *exec = plu_cloud_begin(op->cloud);
    double *read = NULL;
    int64_t cols = source ? source->cols : 0;
    if (source) {
        PLU_CHECK(plu_check_field(exec, "the source", source, plu_rows_now(op), PLU_ANY));
        PLU_CHECK(PLU_BORROW(exec, &read, source->rows * cols));
        PLU_CHECK(plu_field_read(exec, "the source", source, read, source->rows));
        PLU_CHECK(PLU_RESERVE(&op->arena, &op->source, source->rows * cols));
        PLU_CHECK(PLU_COPY(exec, op->source, read, source->rows * cols));
    }
    if (!cols != !op->source_columns && op->closure.ghosts && has_plain_terms(op)) {
        op->assembled = false;
        op->factored = 0;
    }
    op->source_rows = plu_rows_now(op);
    op->source_columns = cols;
    return PLU_OK;
}

plu_status plu_closure_give(plu_operator *op, double *given, int64_t cols) {
    plu_executor *exec = plu_executor_of(op);
    plu_closure *closure = &op->closure;
    uint64_t words[PLU_TALLY_WORDS];
    char place[PLU_PLACE_MAX];
    closure->doubted = closure->ghosts && !op->source_columns && !closure->extrapolates;
    if (!closure->ghosts) return PLU_OK;
    if (op->source_columns && (op->source_columns != cols || op->source_rows != op->rows))
        return plu_refuse(exec, "the source is %" PRId64 " by %" PRId64 ", and the given field %" PRId64 " by %" PRId64,
                          op->source_rows, op->source_columns, op->rows, cols);
    plu_give_ghost_job job = {
        op->geometry,      op->set, closure->job.ghost_of,  NULL, op->source_columns ? op->source : NULL, given, NULL,
        closure->set.rows, cols,    extrapolation_gain(op), NULL};
    if (closure->doubted) {
        PLU_CHECK(PLU_RESERVE(&op->arena, &closure->doubt, job.rows * cols));
        job.doubt = closure->doubt;
        PLU_CHECK(PLU_ZERO(exec, job.doubt, job.rows * cols));
    }
    PLU_CHECK(plu_upload_monomials(exec, plu_axes_of(op), 3, &job.monomials));
    PLU_CHECK(plu_tally_start(exec, &job.first_fault));
    PLU_CHECK(plu_run_give_ghost(exec, &job, closure->ghosts, plu_typical_length(op),
                                 plu_fit_scratch(op->lists->longest + 1, plu_monomials_to(plu_axes_of(op), 3))));
    PLU_CHECK(plu_tally_read(exec, job.first_fault, words));
    if (!words[0]) return PLU_OK;
    PLU_CHECK(plu_describe_place(exec, &op->set.points, plu_tallied_first(words[0]), place));
    return plu_refuse(exec,
                      "point %" PRId64
                      " at %s has no interior neighbour to take the source term from; give it at the boundary too",
                      plu_tallied_first(words[0]), place);
}
