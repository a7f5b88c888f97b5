/* fluxes.c: fluxes other than du/dn, which may join components; and linear elasticity, whose flux is the traction. */
#include "meshless/operator.h"

static plu_status check_has_normals(plu_operator *op, int component) {
    if (component >= 0 && component < PLU_MAX_COMPONENTS && op->boundary_column[component]) return PLU_OK;
    return plu_refuse(plu_executor_of(op),
                      "component %d has no boundary with normals; call plu_operator_set_boundary first", component);
}

static bool is_in_flux(const plu_summand *s, int component) { return s->output == component && s->kind == PLU_NEUMANN; }

/* The column of a component's beta, or -1. */
static int beta_of(const plu_operator *op, int component) {
    for (const plu_summand *s = op->summands; s < op->summands + op->summand_count; s++)
        if (s->output == component && s->kind == PLU_ROBIN && s->coefficient[1] >= 0) return s->coefficient[1];
    return -1;
}

/* Drops a component's flux from among the first `end` summands. Of its Robin rows only alpha u stays, the first. */
static void drop_flux(plu_operator *op, int component, int end) {
    int kept = 0, robin = 0;
    for (int k = 0; k < op->summand_count; k++) {
        const plu_summand *s = op->summands + k;
        bool dropped = is_in_flux(s, component) || (s->output == component && s->kind == PLU_ROBIN && robin++ > 0);
        if (k >= end || !dropped) op->summands[kept++] = *s;
    }
    op->summand_count = kept;
    op->fluxes |= 1U << component;
}

/* Gives Robin rows the Neumann summands from `first` on, times beta. There is room for them. */
static void repeat_for_robin(plu_operator *op, int first, int beta) {
    for (int k = first, end = op->summand_count; k < end; k++) {
        plu_summand *s = op->summands + op->summand_count++;
        *s = op->summands[k];
        s->kind = PLU_ROBIN;
        s->coefficient[1] = beta;
    }
    op->version = 0;
}

plu_status plu_operator_add_flux(plu_operator *op, double factor, const plu_term *term) {
    if (!op) return PLU_ERR_ARG;
    int first = op->summand_count, columns = op->coefficient_count, d = op->cloud->grid.points.dimension;
    PLU_CHECK(plu_operator_begin_change(op, d * (d + 1), 0));
    PLU_CHECK(plu_operator_append(op, factor, term, PLU_NEUMANN));
    plu_status status = check_has_normals(op, term->output);
    for (int k = first; k < op->summand_count && status == PLU_OK; k++)
        if (op->summands[k].order > 1 || op->summands[k].output != term->output)
            status = plu_refuse(plu_executor_of(op),
                                "a flux takes terms with one output, and with first derivatives at most");
    if (status != PLU_OK) {
        op->summand_count = first;
        op->coefficient_count = columns;
        return status;
    }
    repeat_for_robin(op, first, beta_of(op, term->output));
    if (!(op->fluxes >> term->output & 1)) drop_flux(op, term->output, first);
    return PLU_OK;
}

static plu_status begin_elasticity(plu_operator *op, double lambda, double mu) {
    int d = op->cloud->grid.points.dimension;
    if (!(mu > 0 && d * lambda + 2 * mu > 0 && isfinite(lambda + mu)))
        return plu_refuse(plu_executor_of(op),
                          "lambda = %g and mu = %g are no elastic solid's: mu and %d lambda + 2 mu must be positive",
                          lambda, mu, d);
    return plu_operator_begin_change(op, 6 * d * d, 0);
}

/* Of sigma_ij = lambda delta_ij div u + mu (d_j u_i + d_i u_j), the three summands; each differentiated along j, or
 * times the coefficient `normal` + j. */
static void append_stress(plu_operator *op, double lambda, double mu, int i, int normal) {
    for (int j = 0; j < op->dimension; j++) {
        const int input[3] = {j, i, j}, axis[3] = {j, j, i}, outer[3] = {i, j, j};
        for (int k = 0; k < 3; k++) {
            plu_summand s = {k ? mu : lambda, i, input[k], PLU_NEUMANN, {normal + outer[k], -1}, 1, {0}};
            s.derivative[axis[k]]++;
            if (normal < 0) {
                s.factor = -s.factor;
                s.kind = PLU_INTERIOR;
                s.coefficient[0] = -1;
                s.order++;
                s.derivative[outer[k]]++;
            }
            op->summands[op->summand_count++] = s;
        }
    }
    op->version = 0;
}

plu_status plu_operator_add_elasticity(plu_operator *op, double lambda, double mu) {
    if (!op) return PLU_ERR_ARG;
    PLU_CHECK(begin_elasticity(op, lambda, mu));
    for (int i = 0; i < op->dimension; i++) append_stress(op, lambda, mu, i, -1);
    return PLU_OK;
}

plu_status plu_operator_set_traction(plu_operator *op, double lambda, double mu) {
    if (!op) return PLU_ERR_ARG;
    PLU_CHECK(begin_elasticity(op, lambda, mu));
    int changed = 0;
    for (int i = 0; i < op->dimension; i++) {
        if (!op->boundary_column[i]) continue;
        int first = op->summand_count;
        append_stress(op, lambda, mu, i, op->boundary_column[i] - 1);
        repeat_for_robin(op, first, beta_of(op, i));
        drop_flux(op, i, first);
        changed++;
    }
    return changed ? PLU_OK : check_has_normals(op, 0);
}
