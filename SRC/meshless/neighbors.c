/* neighbors.c: the plan of an operator, and the stencils that it asks for: the cloud's lists as they are, those without
 * what a boundary hides, or stencils grown along links. */
#include "meshless/operator.h"

static void number_blocks(plu_operator *op) {
    plu_stencil_set *set = &op->set;
    memset(set->block, -1, sizeof set->block);
    set->outputs = 0;
    set->inputs = 0;
    op->blocks = 0;
    for (const plu_summand *s = op->summands; s < op->summands + op->summand_count; s++) {
        if (set->block[s->output][s->input] < 0) set->block[s->output][s->input] = (int16_t)op->blocks++;
        set->outputs = PLU_MAX(set->outputs, s->output + 1);
        set->inputs = PLU_MAX(set->inputs, s->input + 1);
    }
}

/* Whether every point has a row, in a space that geometry.h knows. */
static bool is_whole(const plu_operator *op) {
    const plu_grid *grid = &op->cloud->grid;
    return !op->support->search.queries.x && op->dimension <= 3 && grid->owned == grid->points.count &&
           grid->end - grid->first == grid->points.count;
}

/* DC-PSE is stable within 3.1 spacings at order 2, and 4.6 at order 4. RBF-FD takes 2 or 2.5 points for each monomial.
 */
static double usual_neighbors(const plu_operator *op) {
    static const double ball_volume[] = {2, 3.14, 4};
    int axes = PLU_MIN(plu_axes_of(op), 3), degree = op->plan.order + PLU_MAX(plu_highest_order(op) - 2, 0);
    if (op->plan.method == PLU_DCPSE) return round(ball_volume[axes - 1] * pow(1.6 + 0.75 * degree, axes));
    return floor((degree > 3 ? 2 : 2.5) * plu_monomials_to(axes, degree));
}

void plu_operator_make_plan(plu_operator *op) {
    const plu_operator_settings *s = &op->settings;
    plu_operator_plan *plan = &op->plan;
    plu_list_origin origin = op->support->origin;
    bool dcpse = s->method == PLU_DCPSE || (s->method == PLU_AUTO_METHOD && (s->classic || s->width != 1));
    number_blocks(op);
    plan->fittable = is_whole(op) && plu_highest_order(op) <= 2;
    plan->automatic = plan->fittable && s->method == PLU_AUTO_METHOD && !dcpse && !s->no_ghosts &&
                      (origin != PLU_FOUND || op->kind_count > 0 || op->surface_column);
    plan->method =
        !dcpse && (s->method == PLU_RBFFD || plan->automatic || origin == PLU_UNLISTED) ? PLU_RBFFD : PLU_DCPSE;
    plan->fitted = plan->fittable && plan->method == PLU_RBFFD &&
                   (plan->automatic || (origin == PLU_UNLISTED && !s->no_ghosts) || op->surface_column);
    plan->order = s->order > 0 ? s->order : plan->automatic ? (plu_axes_of(op) == 3 ? 3 : 4) : 2;
    if (plan->fitted) plan->order = PLU_MAX(plan->order, 2);
    plan->neighbors = 0;
    op->facing = -1;
    if (origin == PLU_UNLISTED || (origin == PLU_FOUND && plan->automatic))
        plan->neighbors =
            s->neighbors > 0
                ? s->neighbors
                : (int)fmin((op->effort == 1 || op->effort == 2 ? 1.5 : 1) * usual_neighbors(op), PLU_MOST_GROWN);
    /* The repairs: wider stencils of degree 4, the same of degree 3, and the first stencils with a degree less. */
    if (op->effort > 0 && s->order < 0 && plan->automatic)
        plan->order = op->effort < 3 ? 5 - op->effort : plan->order - 1;
}

plu_status plu_operator_survey(plu_operator *op) {
    plu_executor *exec = plu_executor_of(op);
    plu_geometry *g = &op->geometry;
    uint64_t words[PLU_TALLY_WORDS];
    if (op->facing >= 0) return PLU_OK;
    g->points = op->cloud->grid.points;
    g->surface = op->surface_column ? op->coefficients + (op->surface_column - 1) * op->rows : NULL;
    memcpy(g->period, plu_grid_periods(&op->cloud->grid).period, sizeof g->period);
    PLU_CHECK(PLU_RESERVE(&op->arena, &g->role, g->points.count));
    PLU_CHECK(PLU_RESERVE(&op->arena, &g->normal, g->points.count));
    if (op->kind_count > 0) PLU_CHECK(plu_operator_extend_kinds(op, op->set.outputs));
    plu_survey_job job = {*g, op->kind_count > 0 ? op->kinds : NULL, op->rows, op->set.outputs, {NULL}, NULL};
    for (int c = 0; c < op->set.outputs; c++)
        if (op->boundary_column[c]) job.normals[c] = op->coefficients + (op->boundary_column[c] - 1) * op->rows;
    PLU_CHECK(plu_tally_start(exec, &job.facing));
    PLU_CHECK(plu_run_survey(exec, &job, g->points.count));
    PLU_CHECK(plu_tally_read(exec, job.facing, words));
    op->facing = (int64_t)words[0];
    return PLU_OK;
}

static plu_status keep_visible(plu_operator *op) {
    plu_executor *exec = plu_executor_of(op);
    plu_search *own = &op->own_lists;
    PLU_CHECK(plu_operator_survey(op));
    if (op->facing == 0) return PLU_OK;
    own->rows = op->rows;
    PLU_CHECK(PLU_RESERVE(&op->arena, &own->start, own->rows + 1));
    plu_keep_visible_job job = {op->geometry, plu_lists_of(op->lists), own->start, NULL};
    PLU_CHECK(plu_run_keep_visible(exec, &job, own->rows));
    PLU_CHECK(plu_lengths_to_starts(exec, own->start, own->rows, &own->pairs, &own->longest));
    if (own->pairs == op->lists->pairs) return PLU_OK;
    PLU_CHECK(PLU_RESERVE(&op->arena, &own->neighbor, own->pairs));
    job.neighbor = own->neighbor;
    op->lists = own;
    return plu_run_keep_visible(exec, &job, own->rows);
}

/* Into borrowed arrays. */
static plu_status find_links(plu_operator *op, plu_lists *links) {
    plu_executor *exec = plu_executor_of(op);
    plu_grid *grid = &op->cloud->grid;
    int32_t *packed = NULL;
    plu_find_links_job job = {
        op->geometry, grid->cells, grid->nearest_radius, {NULL, NULL, PLU_MOST_LINKS * op->dimension / 3}};
    PLU_CHECK(PLU_BORROW(exec, &job.links.length, op->rows + 1));
    PLU_CHECK(PLU_BORROW(exec, &job.links.entry, op->rows * job.links.capacity));
    PLU_CHECK(plu_run_find_links(exec, &job, op->rows));
    PLU_CHECK(plu_lengths_to_starts(exec, job.links.length, op->rows, &links->pairs, NULL));
    PLU_CHECK(PLU_BORROW(exec, &packed, links->pairs));
    links->rows = op->rows;
    links->start = job.links.length;
    links->neighbor = packed;
    return plu_run_pack(exec, &(plu_pack_job){job.links, packed}, op->rows);
}

static plu_status check_normals(plu_operator *op) {
    plu_executor *exec = plu_executor_of(op);
    const plu_grid *grid = &op->cloud->grid;
    plu_check_normal_job job = {op->geometry, grid->cells, grid->nearest_radius, NULL};
    uint64_t words[PLU_TALLY_WORDS];
    char place[PLU_PLACE_MAX];
    PLU_CHECK(plu_tally_start(exec, &job.first_fault));
    PLU_CHECK(plu_run_check_normal(exec, &job, op->rows));
    PLU_CHECK(plu_tally_read(exec, job.first_fault, words));
    if (!words[0]) return PLU_OK;
    PLU_CHECK(plu_describe_place(exec, &grid->points, plu_tallied_first(words[0]), place));
    return plu_refuse(exec, "the normal of point %" PRId64 " at %s points into the domain; normals point outward",
                      plu_tallied_first(words[0]), place);
}

static plu_status grow(plu_operator *op) {
    plu_executor *exec = plu_executor_of(op);
    plu_search *own = &op->own_lists;
    PLU_CHECK(plu_operator_survey(op));
    PLU_CHECK(plu_operator_sort_cells(op));
    if (op->facing > 0) PLU_CHECK(check_normals(op));
    PLU_CHECK(PLU_RESERVE(&op->arena, &own->start, op->rows + 1));
    plu_grow_stencil_job job = {op->geometry,
                                plu_lists_of(&op->cloud->mesh),
                                {NULL, own->start, op->plan.neighbors},
                                op->cloud->mesh.rows == op->rows};
    if (!job.meshed) PLU_CHECK(find_links(op, &job.links));
    PLU_CHECK(PLU_BORROW(exec, &job.stencils.entry, op->rows * job.stencils.capacity));
    PLU_CHECK(
        plu_run_grow_stencil(exec, &job, op->rows, job.stencils.capacity, plu_grow_scratch(job.stencils.capacity)));
    PLU_CHECK(plu_lengths_to_starts(exec, own->start, op->rows, &own->pairs, &own->longest));
    PLU_CHECK(PLU_RESERVE(&op->arena, &own->neighbor, own->pairs));
    own->rows = op->rows;
    PLU_CHECK(plu_run_pack(exec, &(plu_pack_job){job.stencils, own->neighbor}, op->rows));
    return plu_run_sort_list(exec, &(plu_sort_list_job){own->start, own->neighbor}, op->rows, job.stencils.capacity,
                             PLU_SHORT_LIST / 2);
}

/* Without a boundary nothing tells where the cloud ends, and links would cross its holes. */
static plu_status find_own_lists(plu_operator *op) {
    op->lists = &op->own_lists;
    if (!is_whole(op))
        return plu_refuse(plu_executor_of(op),
                          "an operator in more than 3 dimensions, or on a cloud with ghosts or a range, needs "
                          "neighbours; call plu_cloud_find_within or plu_cloud_find_nearest first");
    if (op->rows > 1 && (op->kind_count > 0 || op->surface_column || op->cloud->mesh.rows > 0)) return grow(op);
    op->own_lists.nearest = (int)PLU_MAX(PLU_MIN(op->plan.neighbors, op->rows - 1), 1);
    return plu_grid_search(&op->cloud->grid, &op->arena, &op->own_lists);
}

plu_status plu_operator_find_lists(plu_operator *op) {
    plu_executor *exec = plu_executor_of(op);
    int64_t tickets = exec->tickets;
    if (op->surface_column && !op->plan.fitted)
        return plu_refuse(exec,
                          "a surface needs RBF-FD, derivatives up to the second, and no queries, ghosts or range");
    if (op->plan.neighbors > 0) {
        PLU_CHECK(find_own_lists(op));
        plu_return_since(exec, tickets);
        return PLU_OK;
    }
    PLU_CHECK(plu_support_refresh(op->cloud, op->support));
    op->lists = &op->support->search;
    bool bounded = op->kind_count > 0 && op->dimension <= 3 && !op->lists->queries.x;
    return bounded && op->support->origin == PLU_FOUND ? keep_visible(op) : PLU_OK;
}
